/* Bringing a published copy up to date. */
#include "daemon/dialect/copy.h"
#include "daemon/dialect/definition.h"
#include "daemon/engine/step.h"
#include "daemon/flows/copy/append.h"
#include "daemon/flows/copy/copy.h"
#include "daemon/flows/copy/owed_proof.h"
#include "daemon/flows/copy/review.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/pinned.h"
#include "daemon/looks/source_change.h"
#include "daemon/looks/target.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/warnings.h"
#include "daemon/targets/copy.h"
#include "daemon/targets/kind.h"

/* With other files it is cheaper to copy than to find out whether the rows are the same. */
static bool has_other_files(const Task *task)
{
    const Object *object = task->object;
    return object->facts.listing && (object->proof.listing || goes_by_parts(task)) &&
           !text_equal(object->facts.listing, object->proof.listing);
}

static bool rows_may_stand(const Task *task)
{
    return task->object->proof.checksum && !has_other_files(task);
}

static bool rows_are_in_doubt(const Task *task)
{
    return !rows_may_stand(task);
}

typedef struct {
    bool replaces;
    bool compares_parts;
} Decision;

static const RecordType decision_type = {
    .name = "replace",
    .size = sizeof(Decision),
    .fields = FIELDS(FIELD(Decision, replaces, FLAG), FIELD(Decision, compares_parts, FLAG))};

static bool is_to_be_appended(const Task *task)
{
    return added_files_of(task)->is_all;
}

static bool is_to_be_replaced(const Task *task)
{
    return ((Decision *)task_record(task, &decision_type))->replaces;
}

/* NULL if parts, or an append, can bring it level. Pieces that are known are of the target's
 * columns. */
static char *why_parts_will_not_do(const Task *task)
{
    const Object *object = task->object;
    if (is_pinned(task))
        return added_files_of(task)->is_all
                   ? NULL
                   : g_strdup("it has no partitions, and has not only gained files");
    if (!is_copied_by_parts(task))
        return g_strdup(why_not_by_parts(object) ?: "a part could not be done alone");
    if (object->proof.replacing)
        return g_strdup("an earlier replace has no known end");
    if (pieces_are_known(task))
        return NULL;
    return copy_column_differences(&object->facts, made_facts(task))
               ?: copy_layout_differences(&object->facts, made_facts(task));
}

/* A clone takes only the new files as it is. */
static void prefer_parts(Task *task, Decision *decision)
{
    const Object *object = task->object;
    decision->compares_parts =
        goes_by_parts(task) && (decision->replaces || !pieces_are_known(task));
    if (!decision->replaces || object_is_delta(object) ||
        object->size_bytes <= task->settings->part_size)
        return;
    g_autofree char *why = why_parts_will_not_do(task);
    decision->replaces = why;
    if (why)
        task_event(task, "whole", why);
}

/* One that an earlier task replaced, and did not get to compare, is compared first. */
static Verdict plan_decide(Task *task, Action *action)
{
    Object *object = task->object;
    const Proof *proof = &object->proof;
    Decision *decision = task_record(task, &decision_type);
    copy_check_of(task)->is_earlier = proof->built && !proof->replacing;
    decision->replaces = !copy_check_of(task)->is_earlier &&
                         (rows_are_in_doubt(task) || proof->replacing || has_known_mismatch(task) ||
                          source_change_of(task)->how);
    if (decision->replaces)
        warnings_review(object);
    prefer_parts(task, decision);
    if (text_equal(object->facts.listing, proof->listing)) /* an earlier release did not note it */
        object->proof.newest = object->facts.newest;
    if (decision->replaces && source_change_of(task)->sum) /* a scan has passed since */
        task_forget(task, &evidence_own_target);
    return NEXT;
}

static const Step step_decide_whether_to_replace = {
    .name = "weigh",
    .effect = EFFECT_NONE,
    .plan = plan_decide,
};

static Verdict plan_replace(Task *task, Action *action)
{
    Object *object = task->object;
    if (!object->proof.replacing)
        text_take(&object->proof.replacing, g_uuid_string_random());
    if (!object_is_delta(object))
        pieces_distrust(object);
    return run_on_source(task, action,
                         copy_statement(task->engine, object, &object->target,
                                        comparison_of(task)->source_version, true));
}

static Verdict replaced(Task *task)
{
    text_set(&task->object->proof.checksum, NULL);
    task_forget(task, &evidence_own_target);
    note_refreshed(task);
    task_bind(task);
    return NEXT;
}

static Verdict absorb_replace(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED) {
        learn_from_clone(task, outcome);
        return replaced(task);
    }
    text_set(&task->object->proof.replacing, NULL);
    return task_fail_outcome(task, outcome);
}

static Verdict absorb_find_replace(Task *task, const Outcome *outcome)
{
    if (absorb_identify(task, outcome).kind == VERDICT_FAIL)
        return FAIL;
    if (copy_shows_replace(task))
        return replaced(task);
    if (task->row.doubt == DOUBT_ENDED)
        text_set(&task->object->proof.replacing, NULL);
    return AGAIN;
}

static const Step probe_replace = {
    .name = "find_replace",
    .effect = EFFECT_READ,
    .plan = plan_identify,
    .absorb = absorb_find_replace,
    .absorbs_failure = true,
};

static const Step step_replace = {
    .name = "replace",
    .effect = EFFECT_WRITE,
    .plan = plan_replace,
    .absorb = absorb_replace,
    .absorbs_failure = true,
    .probe = &probe_replace,
    .needs = EVIDENCE(&evidence_own_target, &evidence_unwritten_target),
};

/* A clone cannot replace a table that has another column mapping mode. */
static bool has_other_mapping(const Task *task)
{
    g_autofree char *sql =
        mapping_mode_sql(&task->object->target, &task->object->facts, made_facts(task));
    return object_is_delta(task->object) && sql;
}

static Verdict plan_mapping(Task *task, Action *action)
{
    Object *object = task->object;
    char *sql = mapping_mode_sql(&object->target, &object->facts, made_facts(task));
    object->proof.restating |= sql != NULL;
    return sql ? run_sql(action, sql) : NEXT;
}

static Verdict absorb_mapping(Task *task, const Outcome *outcome)
{
    task_forget(task, &evidence_own_target);
    task_forget(task, &evidence_unwritten_target);
    if (outcome->status == OUTCOME_SUCCEEDED)
        return NEXT;
    task_fail_outcome(task, outcome);
    return task_advise(
        task, "The target cannot take its source's new column mapping mode. Run "
              "`hoistctl revert DB.TABLE --wait`, then `hoistctl enqueue DB.TABLE --wait`.");
}

static const Step step_match_mapping = {
    .name = "match_column_mapping",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_mapping,
    .absorb = absorb_mapping,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_own_target, &evidence_unwritten_target),
};

static const Sequence replace_copy = {
    .name = "replace_copy",
    .lines =
        LINES({.step = &step_read_zone}, {.step = &step_note_standing_grants},
              {.step = &step_match_mapping, .when = has_other_mapping}, {.step = &step_replace}),
};

static bool is_unproven(const Task *task)
{
    return !task->object->proof.checksum ||
           ((Decision *)task_record(task, &decision_type))->compares_parts;
}

static bool only_metadata_changed(const Task *task)
{
    return !is_unproven(task) && metadata_needs_review(task->object);
}

static bool is_reviewed(const Task *task)
{
    return copy_check_of(task)->reviewed;
}

static Verdict plan_keep_rows(Task *task, Action *action)
{
    text_take(&task->object->proof.metadata, facts_metadata(&task->object->facts));
    return NEXT;
}

static const Step step_keep_rows = {
    .name = "keep_rows",
    .effect = EFFECT_NONE,
    .plan = plan_keep_rows,
};

static Verdict plan_record(Task *task, Action *action)
{
    proof_record(task);
    return NEXT;
}

static const Step step_record = {
    .name = "record",
    .effect = EFFECT_NONE,
    .plan = plan_record,
};

const Flow flow_refresh_copy = {
    .name = "refresh_copy",
    .lines = LINES(
        {.look = &evidence_own_target}, {.look = &evidence_unwritten_target},
        {.call = &find_source_commits, .when = rows_are_in_doubt},
        {.call = &find_source_change, .when = rows_may_stand},
        {.call = &inspect_columns, .when = pieces_are_unknown},
        {.step = &step_find_added_files, .when = may_have_added_files},
        {.step = &step_decide_whether_to_replace},
        {.step = &step_append, .when = is_to_be_appended},
        {.call = &replace_copy, .when = is_to_be_replaced},
        {.call = &review_copy, .when = only_metadata_changed},
        {.step = &step_keep_rows, .when = is_reviewed}, {.call = &prove_copy, .when = is_unproven},
        {.step = &step_record, .when = is_unproven},
        {.call = &flow_prove_owed, .when = proof_is_owed}, {.call = &mark_and_grant_copy}),
    .rescue = copy_again_if_that_may_help,
};
