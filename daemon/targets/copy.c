#include "daemon/targets/copy.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/copy.h"
#include "daemon/dialect/history.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/history.h"
#include "daemon/looks/parts.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/source.h"
#include "daemon/looks/target.h"
#include "daemon/looks/waive.h"
#include "daemon/plan/markers.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

/* ---- Is it Hoist's own? ---- */

bool copy_shows_replace(const Task *task)
{
    const char *build = task->object->proof.replacing;
    return build && text_equal(json_text(made_facts(task)->properties, PROPERTY_BUILD), build);
}

/* A replace may change the id. One whose end was never seen is known by its build id. */
static Verdict absorb_own(Task *task, const Outcome *outcome)
{
    Proof *proof = &task->object->proof;
    const Facts *made = made_facts(task);
    if (absorb_identify(task, outcome).kind == VERDICT_FAIL || !phase_agrees_with_target(task))
        return FAIL;
    if (copy_shows_replace(task))
        text_set(&proof->target_id, made->delta_id);
    if (text_equal(made->delta_id, proof->target_id))
        return target_is_recognised(task);
    return target_is_not_own(task, "has the id %s, but the table that Hoist made had %s",
                             made->delta_id ?: "of no Delta table", proof->target_id);
}

static const Step step_check_owner = {
    .name = "check_owner",
    .effect = EFFECT_READ,
    .plan = plan_identify,
    .absorb = absorb_own,
    .absorbs_failure = true,
};

static bool is_staged(const Task *task)
{
    return !task->object->proof.published;
}

/* Nobody else knows a staging name. */
const Sequence recognise_copy = {
    .name = "recognise_copy",
    .lines = LINES({.step = &step_identify, .when = is_staged},
                   {.step = &step_check_owner, .when = target_is_hoists}),
};

/* ---- Has it been written? ---- */

typedef struct {
    bool used;
    int64_t from; /* the proof's version before the waived writes, while they are still there */
    char *writes;
} Discard;

static const RecordType discard_type = {
    .name = "discard",
    .size = sizeof(Discard),
    .fields =
        FIELDS(FIELD(Discard, used, FLAG), FIELD(Discard, from, INT), FIELD(Discard, writes, TEXT)),
    .outlives_pass = true,
};

/* --discard-target-writes covers what the task's first look finds, and nothing later. */
static bool waive_writes(Task *task, const char *writes)
{
    Discard *discard = task_record(task, &discard_type);
    bool covers =
        writes && task->order->discard_target_writes && !task->order->dry_run && !discard->used;
    discard->used = true;
    if (!covers)
        return false;
    g_autofree char *words = g_strconcat("--discard-target-writes, for ", writes, NULL);
    task_waive_saying(task, CODE_TARGET_WRITTEN, writes, words, task->order->user,
                      task->row.request_id);
    discard->from = task->object->proof.target_version;
    discard->writes = g_strdup(writes);
    return true;
}

void copy_end_waiver(Task *task)
{
    Object *object = task->object;
    const Discard *discard = task_record(task, &discard_type);
    if (discard->from < 0 || !object->proof.published || object->proof.checksum)
        return;
    g_autofree char *target = table_name_text(&object->target);
    object->proof.target_version = discard->from;
    object_set_error(object, "target_history", CODE_TARGET_WRITTEN, "%s was written by others: %s",
                     target, discard->writes);
    json_set(object->notes.findings, code_name(CODE_TARGET_WRITTEN),
             record_to_json(failure_fields, &object->error));
}

/* Moves the proof on to Hoist's own replace, and says what that replaced unawares. */
static void take_replace(Task *task, const Rows *history)
{
    Object *object = task->object;
    Proof *proof = &object->proof;
    const char *user = warehouse_user(engine_warehouse(task->engine));
    int64_t version = history_replace_after(history, proof->target_version, user);
    if (version < 0)
        return;
    g_autofree char *lost = history_writes(history, proof->target_version, version);
    if (lost)
        object_warn(object, CODE_TARGET_OVERWRITTEN, "a refresh replaced %s", lost);
    ((Discard *)task_record(task, &discard_type))->from = -1;
    proof->target_version = version;
    proof->built = true;
    text_set(&proof->replacing, NULL);
    text_set(&proof->checksum, NULL);
}

typedef struct {
    int64_t version; /* the proof's, when the history was asked for */
    char *head;      /* of the answer, if that showed no write */
} Asked;

static const RecordType asked_type = {
    .name = "target_history",
    .size = sizeof(Asked),
    .fields = FIELDS(FIELD(Asked, version, INT), FIELD(Asked, head, TEXT))};

/* Parts read the history side by side, and an older answer may come after a newer one. */
static bool is_overtaken(const Task *task, const Rows *history)
{
    int64_t version = task->object->proof.target_version;
    return version != ((Asked *)task_record(task, &asked_type))->version &&
           history_latest(history) < version;
}

/* Moves the proof past Hoist's own part writes and appends. An object's own task looks only while
 * no part runs, so any that it does not find have had no effect. */
static void take_parts(Task *task, const Rows *history)
{
    Proof *proof = &task->object->proof;
    const char *user = warehouse_user(engine_warehouse(task->engine));
    proof->target_version =
        history_past_parts(history, proof->target_version, user, &proof->part_writes);
    if (proof->appending)
        proof->target_version =
            history_past_append(history, proof->target_version, user, proof->appending);
    if (!task->row.helper)
        proof->part_writes = proof->appending = 0;
}

static Verdict plan_history(Task *task, Action *action)
{
    ((Asked *)task_record(task, &asked_type))->version = task->object->proof.target_version;
    return run_history(task, action, &task->object->target);
}

static Verdict absorb_history(Task *task, const Outcome *outcome)
{
    Proof *proof = &task->object->proof;
    const Rows *history = outcome->rows;
    if (is_overtaken(task, history) || history_falls_short(task, history, proof->target_version))
        return AGAIN;
    if (copy_shows_replace(task))
        take_replace(task, history);
    if (proof->restating)
        proof->target_version = history_past_metadata(history, proof->target_version);
    proof->restating = false;
    take_parts(task, history);

    g_autofree char *writes = history_writes(history, proof->target_version, INT64_MAX);
    if (waive_writes(task, writes)) {
        text_set(&proof->checksum, NULL);
        proof->built = false;
        pieces_distrust(task->object);
        text_set(&writes, NULL);
    }
    if (!writes)
        comparison_of(task)->target_version = proof->target_version = history_latest(history);
    Asked *asked = task_record(task, &asked_type);
    text_take(&asked->head, writes ? NULL : history_head(history));
    if (!text_equal(asked->head, proof->target_head))
        text_set(&proof->target_head, NULL);
    return target_judge_writes(task, writes);
}

static const Step step_target_history = {
    .name = "target_history",
    .effect = EFFECT_READ,
    .plan = plan_history,
    .absorb = absorb_history,
};

const Sequence check_copy_unwritten = {
    .name = "check_copy_unwritten",
    .lines = LINES({.step = &step_target_history, .when = target_is_hoists}),
};

/* ---- Both, from the history alone ---- */

static Verdict plan_vouch(Task *task, Action *action)
{
    const Asked *asked = task_record(task, &asked_type);
    return asked->head ? plan_identify(task, action) : NEXT;
}

static Verdict absorb_vouch(Task *task, const Outcome *outcome)
{
    const Asked *asked = task_record(task, &asked_type);
    if (absorb_own(task, outcome).kind == VERDICT_FAIL)
        return FAIL;
    text_set(&task->object->proof.target_head, asked->head);
    return NEXT;
}

const Step step_vouch_for_head = {
    .name = "vouch_for_head",
    .effect = EFFECT_READ,
    .plan = plan_vouch,
    .absorb = absorb_vouch,
    .absorbs_failure = true,
};

static Verdict plan_glance(Task *task, Action *action)
{
    const Object *object = task->object;
    bool can_tell = object->proof.target_head && object->proof.checksum &&
                    proof_is_at_rest(&object->proof) && !object->proof.part_writes &&
                    !object->notes.findings->child;
    return can_tell ? run_history(task, action, &object->target) : NEXT;
}

/* Whatever has failed here, the whole looks will meet and name. */
static Verdict absorb_glance(Task *task, const Outcome *outcome)
{
    const Proof *proof = &task->object->proof;
    if (outcome->status != OUTCOME_SUCCEEDED)
        return NEXT;
    g_autofree char *head = history_head(outcome->rows);
    if (text_equal(head, proof->target_head) &&
        history_latest(outcome->rows) == proof->target_version) {
        task_learn(task, &evidence_own_target);
        task_learn(task, &evidence_unwritten_target);
    }
    return NEXT;
}

const Step step_glance_at_copy = {
    .name = "glance_at_copy",
    .effect = EFFECT_READ,
    .plan = plan_glance,
    .absorb = absorb_glance,
    .absorbs_failure = true,
};

/* ---- Does it match? ---- */

static Verdict plan_columns(Task *task, Action *action)
{
    const Object *object = task->object;
    g_autofree char *difference = copy_column_differences(&object->facts, made_facts(task));
    g_autofree char *shape = facts_shape(&object->facts);
    if (!difference)
        return NEXT;
    bool moved_on = object->proof.shape && !text_equal(shape, object->proof.shape);
    return task_fail(task, moved_on ? CODE_SOURCE_CHANGED : CODE_SCHEMA_MISMATCH, "%s", difference);
}

static const Step step_compare_columns = {
    .name = "compare_columns", .effect = EFFECT_NONE, .plan = plan_columns};

/* The proof stays as it is: it says which rows are Hoist's to replace. */
static Verdict plan_judge(Task *task, Action *action)
{
    Object *object = task->object;
    const Comparison *comparison = comparison_of(task);
    if (comparison->match)
        note_verified(task);
    if (comparison->match || !text_equal(comparison->target_sum, object->proof.checksum))
        return NEXT;
    finding_clear(object, CODE_VERIFY_MISMATCH);
    return task_fail(task, CODE_SOURCE_CHANGED,
                     "the target still holds what was verified at %s, but the source does not",
                     object->verified_at ?: "its cutover");
}

static const Step step_judge = {.name = "judge", .effect = EFFECT_NONE, .plan = plan_judge};

const Flow flow_verify_copy = {
    .name = "verify_copy",
    .lines = LINES({.call = &inspect_columns}, {.step = &step_compare_columns},
                   {.step = &step_pin_source, .when = source_is_delta},
                   {.step = &step_checksum, .when = goes_whole},
                   {.call = &verify_in_parts, .when = goes_by_parts}, {.step = &step_judge},
                   {.step = &step_find_differences, .when = rows_differ}),
};

const TargetKind target_copy = {
    .id = TARGET_COPY,
    .is_hoists = true,
    .has_own_rows = true,
    .recognise = &recognise_copy,
    .check_unwritten = &check_copy_unwritten,
    .compare = &flow_verify_copy,
};
