#include "daemon/targets/view.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/view.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/target.h"
#include "daemon/looks/view_meaning.h"
#include "daemon/looks/waive.h"
#include "daemon/plan/markers.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

bool view_is_own(const Object *view, const cJSON *properties)
{
    return view->proof.target_id &&
           text_equal(json_text(properties, VIEW_ID_PROPERTY), view->proof.target_id);
}

char *view_definition_digest(const Object *view)
{
    g_autoptr(cJSON) properties = properties_portable(view->facts.properties);
    return view_digest(&view->facts, properties);
}

static Verdict plan_own(Task *task, Action *action)
{
    if (!phase_agrees_with_target(task))
        return FAIL;
    if (view_is_own(task->object, made_facts(task)->properties))
        return target_is_recognised(task);
    return target_is_not_own(task, "is not the view that Hoist made");
}

static const Step step_check_view = {.name = "check_view", .effect = EFFECT_NONE, .plan = plan_own};

const Sequence recognise_view = {
    .name = "recognise_view",
    .lines = LINES({.step = &step_target_properties}, {.step = &step_check_view}),
};

/* ---- Has it been altered? ALTER VIEW keeps its id. ---- */

char *view_text_digest(const char *text)
{
    g_autofree char *bare = g_strdup(text);
    return bare ? g_compute_checksum_for_string(G_CHECKSUM_SHA1, g_strstrip(bare), -1) : NULL;
}

static char *text_digest(const Task *task)
{
    return view_text_digest(json_text(made_facts(task)->details, "View Text"));
}

/* That of a view which 0.1.0 made is not known until it has been reviewed. */
static bool text_is_known(const Task *task)
{
    return task->object->proof.target_text || task->object->proof.sent_text;
}

typedef struct {
    bool used;
    char *digest; /* of the text that --discard-target-writes covers */
} Discard;

static const RecordType discard_type = {
    .name = "discard_view",
    .size = sizeof(Discard),
    .fields = FIELDS(FIELD(Discard, used, FLAG), FIELD(Discard, digest, TEXT)),
    .outlives_pass = true,
};

static Verdict plan_unaltered(Task *task, Action *action)
{
    static const char change[] = "its query was altered";
    Discard *discard = task_record(task, &discard_type);
    g_autofree char *digest = text_digest(task);
    Proof *proof = &task->object->proof;
    if (digest && text_equal(digest, proof->sent_text))
        text_set(&proof->target_text, digest);
    bool is_same = text_equal(digest, proof->target_text);
    if (!is_same && task->order->discard_target_writes && !discard->used) {
        task_waive(task, CODE_TARGET_WRITTEN, change, task->order->user, task->row.request_id);
        text_set(&discard->digest, digest);
    }
    discard->used = true;
    if (!is_same && text_equal(digest, discard->digest))
        return NEXT;
    return target_judge_writes(task, is_same ? NULL : change);
}

static const Step step_check_unaltered = {
    .name = "check_view_text", .effect = EFFECT_NONE, .plan = plan_unaltered};

const Evidence evidence_unaltered_view = {
    .look = {.name = "unaltered_view",
             .lines = LINES({.step = &step_inspect, .when = text_is_known},
                            {.step = &step_check_unaltered, .when = text_is_known})},
};

/* ---- Both, from one description ---- */

static Verdict absorb_glance(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return NEXT;
    absorb_inspect_with_properties(task, outcome);
    if (!view_is_own(task->object, made_facts(task)->properties))
        return NEXT;
    if (plan_own(task, NULL).kind == VERDICT_FAIL ||
        (text_is_known(task) && plan_unaltered(task, NULL).kind == VERDICT_FAIL))
        return FAIL;
    task_learn(task, &evidence_own_target);
    task_learn(task, &evidence_unaltered_view);
    return NEXT;
}

const Step step_glance_at_view = {
    .name = "glance_at_view",
    .effect = EFFECT_READ,
    .plan = plan_inspect,
    .absorb = absorb_glance,
    .absorbs_failure = true,
};

/* ---- Does it match? ---- */

static Verdict plan_review(Task *task, Action *action)
{
    Object *view = task->object;
    g_autofree char *digest = view_definition_digest(view);
    g_autofree char *shortfall =
        view_shortfall(&view->facts, made_facts(task), view->proof.published);
    const char *made_from = view->proof.shape ?: view->proof.made_from;
    if (text_equal(made_from, MADE_FROM_UNKNOWN))
        return task_fail(task, CODE_SOURCE_CHANGED, "the view's last refresh did not finish");
    if (made_from && !text_equal(digest, made_from))
        return task_fail(task, CODE_SOURCE_CHANGED, "the view's definition has changed");
    if (shortfall)
        return task_fail(task, CODE_SCHEMA_MISMATCH, "the new view does not match: %s", shortfall);
    if (view->proof.published)
        text_set(&view->proof.shape, digest);
    if (view->proof.published && !view->proof.target_text) {
        view->proof.target_text = text_digest(task);
        finding_clear(view, CODE_TARGET_WRITTEN);
    }
    view->proof.unproven = false;
    finding_clear(view, CODE_SCHEMA_MISMATCH);
    return NEXT;
}

static const Step step_review_view = {
    .name = "review_view", .effect = EFFECT_NONE, .plan = plan_review};

const Sequence review_view = {
    .name = "review_view",
    .lines = LINES({.call = &inspect_columns}, {.step = &step_review_view}),
};

static bool rows_are_wanted(const Task *task)
{
    return task->order->rows;
}

/* Columns that agree say nothing of rows that were seen to differ. */
static Verdict plan_verified(Task *task, Action *action)
{
    if (comparison_of(task)->match)
        finding_clear(task->object, CODE_VIEW_ROWS_DIFFER);
    if (!finding_stands(task->object, CODE_VIEW_ROWS_DIFFER) &&
        !finding_stands(task->object, CODE_VIEW_MEANING_DIFFERS))
        note_verified(task);
    return NEXT;
}

const Step step_view_verified = {
    .name = "view_verified", .effect = EFFECT_NONE, .plan = plan_verified};

static Verdict plan_report_meaning(Task *task, Action *action)
{
    const char *difference = view_meaning_difference(task);
    return difference && !task->order->cutover_id
               ? task_fail(task, CODE_VIEW_MEANING_DIFFERS, "%s", difference)
               : NEXT;
}

static const Step step_report_meaning = {
    .name = "report_meaning", .effect = EFFECT_NONE, .plan = plan_report_meaning};

/* The tables may have moved on, and that is no fault of the view's. */
static Verdict name_the_mismatch(Task *task)
{
    g_autofree char *message = g_strdup(task->row.failure.message);
    if (task_failure_code(task) == CODE_VERIFY_MISMATCH)
        return task_fail(task, CODE_VIEW_ROWS_DIFFER, "%s", message);
    return FAIL;
}

const Flow flow_verify_view = {
    .name = "verify_view",
    .lines =
        LINES({.call = &review_view}, {.call = &check_view_meaning}, {.step = &step_report_meaning},
              {.step = &step_checksum, .when = rows_are_wanted},
              {.step = &step_find_differences, .when = rows_differ}, {.step = &step_view_verified}),
    .rescue = name_the_mismatch,
};

const TargetKind target_view = {
    .id = TARGET_VIEW,
    .is_hoists = true,
    .recognise = &recognise_view,
    .compare = &flow_verify_view,
};
