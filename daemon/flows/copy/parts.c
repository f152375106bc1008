#include "daemon/flows/copy/parts.h"

#include "daemon/dialect/part_copy.h"
#include "daemon/engine/pace.h"
#include "daemon/flows/copy/review.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/part.h"
#include "daemon/looks/parts.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/target.h"
#include "daemon/plan/parts.h"
#include "daemon/store/pieces.h"
#include "daemon/targets/kind.h"

/* ---- One part ---- */

static bool is_to_be_copied(const Task *task)
{
    g_auto(OpenPieces) open = part_open_pieces(task);
    return open.keys->child && !open.unsure;
}

static void count_write(Task *task, int change)
{
    Proof *proof = &task->object->proof;
    store_part_count_write(task->store, task->row.id, change);
    if (proof->published)
        proof->part_writes = MAX(proof->part_writes + change, 0);
}

/* Readers of a published copy see the rows at once, so the part goes on to its proof even if it is
 * cancelled. */
static Verdict plan_replace(Task *task, Action *action)
{
    Object *object = task->object;
    g_auto(OpenPieces) open = part_open_pieces(task);
    TableName source = object_source(object), made = made_name(object);
    Copy copy = {&source, &made, &object->facts, .relaxed = copy_is_relaxed(object)};
    char *sql = part_replace_sql(&(PartCopy){&copy, open.slice, open.digest});
    if (!sql)
        return task_fail(task, CODE_NOT_BY_PARTS,
                         "a partition's value is one that Delta cannot name");
    comparison_of(task)->target_version = -1; /* the gate's look has pinned the one before */
    if (!task_was_never_sent(task))
        count_write(task, 1);
    if (object->proof.published) {
        object->proof.is_patched |= object->proof.checksum != NULL;
        text_set(&object->proof.checksum, NULL);
        text_set(&object->proof.listing, NULL);
        task_bind(task);
    }
    Verdict verdict = run_sql(action, sql);
    action->slow = pace_is_slow(task->engine, open.bytes);
    return verdict;
}

static Verdict replace_failed(Task *task, const Outcome *outcome)
{
    Refusal refusal = part_refusal(outcome->message);
    count_write(task, -1);
    part_of(task)->has_moved = refusal == REFUSAL_FILES_CHANGED || outcome_lost_a_file(outcome);
    if (part_has_moved(task))
        return NEXT;
    if (refusal == REFUSAL_TIME_ZONE)
        return task_fail(task, CODE_NOT_BY_PARTS,
                         "a partition lies in an hour that the time zone repeats");
    if (task->object->proof.published && says_text_is_too_long(outcome->message))
        return task_fail(task, CODE_NOT_BY_PARTS, "some values are longer than their type allows");
    return task_fail_outcome(task, outcome);
}

static Verdict absorb_replace(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return replace_failed(task, outcome);
    g_auto(OpenPieces) open = part_open_pieces(task);
    rate_learn(&task->object->notes.pace.copying, open.bytes, call_time(task));
    part_of(task)->may_copy = false;
    return NEXT;
}

/* A twin that ran after a later refresh, or after the cutover, would put back older rows. Rows that
 * match do not show that it has run: they may have matched before. */
static Verdict plan_find_replace(Task *task, Action *action)
{
    if (task->row.doubt == DOUBT_UNTRACED && target_is_hoists(task))
        return task_fail(
            task, CODE_OUTCOME_UNKNOWN,
            "the reply to a part's write was lost, and nothing shows that it has ended");
    return plan_compare_part(task, action);
}

static Verdict absorb_find_replace(Task *task, const Outcome *outcome)
{
    Verdict verdict = absorb_compare_part(task, outcome);
    return verdict.kind == VERDICT_NEXT && part_is_to_be_compared(task) ? AGAIN : verdict;
}

static const Step probe_replace = {
    .name = "find_part",
    .effect = EFFECT_SCAN,
    .plan = plan_find_replace,
    .absorb = absorb_find_replace,
    .absorbs_failure = true,
};

/* It is repeated beside a twin only in a staging table, whose name ends with its publication. */
static const Step step_replace = {
    .name = "replace_part",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_replace,
    .absorb = absorb_replace,
    .absorbs_failure = true,
    .probe = &probe_replace,
    .needs = EVIDENCE(&evidence_own_target, &evidence_unwritten_target),
};

static Verdict plan_next_round(Task *task, Action *action)
{
    part_of(task)->may_copy = true;
    task_forget(task, &evidence_own_target); /* a scan has passed since */
    return NEXT;
}

static const Step step_next_round = {
    .name = "reopen_part", .effect = EFFECT_NONE, .plan = plan_next_round};

static const Sequence copy_listed_files = {
    .name = "copy_listed_files",
    .lines = LINES({.step = &step_relist_part, .when = part_has_moved},
                   {.step = &step_replace, .when = is_to_be_copied},
                   {.step = &step_compare_part, .when = part_is_to_be_compared},
                   {.step = &step_next_round, .when = part_is_open}),
};

const Flow flow_copy_part = {
    .name = "copy_part",
    .is_part = true,
    .lines =
        LINES({.step = &step_begin_part}, {.call = &copy_listed_files, .as_long_as = part_is_open}),
    .finish = finish_part,
    .quiet = true,
};

/* ---- All of them ---- */

static Verdict plan_copy(Task *task, Action *action)
{
    Verdict verdict = deal_parts(task, &flow_copy_part);
    if (verdict.kind == VERDICT_NEXT && target_is_hoists(task) && !task->object->proof.checksum)
        note_refreshed(task);
    task_forget(task, &evidence_own_target);
    return verdict;
}

static const Step step_copy = {.name = "copy_parts", .effect = EFFECT_NONE, .plan = plan_copy};

static bool is_staged(const Task *task)
{
    return !target_is_hoists(task);
}

static bool parts_match(const Task *task)
{
    return comparison_of(task)->match;
}

/* Each part answers only for its own partitions, and only as they were when it ended. So the whole
 * is counted at the end. */
const Sequence copy_in_parts = {
    .name = "copy_in_parts",
    .cursor = &dealing_type,
    .lines = LINES({.step = &step_read_zone}, {.call = &list_source_pieces},
                   {.call = &list_target_pieces, .when = pieces_are_unknown}, {.step = &step_copy},
                   {.step = &step_add_up_parts}, {.step = &step_pin_copy, .when = is_staged},
                   {.look = &evidence_own_target, .when = target_is_hoists},
                   {.look = &evidence_unwritten_target, .when = target_is_hoists},
                   {.step = &step_count_target, .when = parts_match}),
    .rescue = stop_parts,
};
