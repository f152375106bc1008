#include "daemon/targets/phase.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/access.h"
#include "daemon/dialect/sql.h"
#include "daemon/looks/request.h"
#include "daemon/looks/source.h"
#include "daemon/looks/target.h"
#include "daemon/plan/fence.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"
#include "daemon/targets/kind.h"

static const RecordType seen_type = {
    .name = "phase",
    .size = sizeof(PhaseSeen),
    .fields = FIELDS(FIELD(PhaseSeen, source_missing, FLAG), FIELD(PhaseSeen, source_broken, FLAG),
                     FIELD(PhaseSeen, original_name_taken, FLAG),
                     FIELD(PhaseSeen, target_read, FLAG), FIELD(PhaseSeen, lock_stands, FLAG)),
};

static PhaseSeen *seen_of(const Task *task)
{
    return task_record(task, &seen_type);
}

const PhaseSeen *phase_seen(const Task *task)
{
    return seen_of(task);
}

static bool source_was_read(const Task *task)
{
    return !seen_of(task)->source_missing && !seen_of(task)->source_broken;
}

CutoverMark phase_on_source(const Task *task)
{
    return cutover_mark_read(source_was_read(task) ? task->object->facts.properties : NULL,
                             task->object);
}

/* A clone that was made in the freeze has its source's `locked`, which says nothing of it. */
static CutoverMark mark_on_target(const Task *task)
{
    CutoverMark mark = cutover_mark_read(made_facts(task)->properties, task->object);
    return mark.phase == MARK_COMMITTED ? mark : (CutoverMark){MARK_NONE};
}

CutoverMark phase_on_target(const Task *task)
{
    return seen_of(task)->target_read ? mark_on_target(task) : (CutoverMark){MARK_NONE};
}

bool target_takes_marker(const Task *task)
{
    const Object *object = task->object;
    return object->proof.published && (target_has_own_rows(task) || !object_is_delta(object));
}

bool source_is_another(const Task *task, const Member *member)
{
    const Facts *facts = &task->object->facts;
    const char *created = facts_created(facts);
    return facts_are_of_view(facts) != (task->object->kind == KIND_VIEW) ||
           (member->delta_id && !text_equal(facts->delta_id, member->delta_id)) ||
           (member->created && created && !text_equal(created, member->created));
}

/* ---- The store's side ---- */

/* NULL if the object is in none. */
static Cutover *cutover_in_store(const Task *task)
{
    return task->object->cutover
               ? store_cutover(task->store, store_cutover_of_object(task->store, task->object->id))
               : NULL;
}

static bool is_committed(const Cutover *cutover)
{
    return cutover && (cutover->course == COURSE_COMMITTED || cutover->course == COURSE_RECALLING);
}

static bool fail_as_behind(Task *task, const Cutover *cutover, const char *warehouse_says)
{
    g_autofree char *store_says =
        cutover ? g_strdup_printf("its cutover %" G_GINT64_FORMAT " is %s", cutover->id,
                                  cutover->course == COURSE_FORWARD
                                      ? "under way"
                                      : course_names.names[cutover->course])
                : g_strdup("it is not cut over");
    task_fail(task, CODE_STORE_BEHIND, "the store says that %s, but in the warehouse %s",
              store_says, warehouse_says);
    object_record_failure(task->object, &task->row.failure);
    return false;
}

static bool agrees_with_mark(Task *task, const Cutover *cutover, CutoverMark mark, const char *side)
{
    bool is_ours = cutover && (mark.phase == MARK_HIDDEN || text_equal(mark.token, cutover->token));
    if (mark.phase == MARK_NONE ||
        (is_ours && (mark.phase != MARK_COMMITTED || cutover->was_committed)))
        return true;
    g_autofree char *says =
        mark.phase == MARK_HIDDEN
            ? g_strdup_printf("its %s has the property " PROPERTY_CUTOVER, side)
            : g_strdup_printf("its %s is marked as %s by %scutover %s", side,
                              mark.phase == MARK_COMMITTED ? "committed" : "locked",
                              cutover && !is_ours ? "another " : "",
                              cutover_token_number(mark.token));
    return fail_as_behind(task, cutover, says);
}

/* An undo leaves the marker on a target that it may no longer change. */
static bool is_left_over(const Task *task, CutoverMark mark)
{
    g_autoptr(Cutover) cutover =
        store_cutover(task->store, store_cutover_with_token(task->store, mark.token));
    return cutover && cutover->course == COURSE_UNDONE && cutover->was_committed;
}

bool phase_target_is_sealed(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_in_store(task);
    CutoverMark mark = mark_on_target(task);
    return cutover && mark.phase == MARK_COMMITTED && text_equal(mark.token, cutover->token);
}

bool phase_agrees_with_target(Task *task)
{
    CutoverMark mark = mark_on_target(task);
    if (mark.phase == MARK_NONE || is_left_over(task, mark))
        return true;
    g_autoptr(Cutover) cutover = cutover_in_store(task);
    return agrees_with_mark(task, cutover, mark, "target");
}

/* ---- Where the source bears no marker ---- */

static bool is_deprecated(const Task *task)
{
    return source_was_read(task) &&
           comment_is_deprecation(task->object, task->object->facts.comment);
}

bool phase_shows_unmarked_commit(const Task *task)
{
    return phase_on_source(task).phase == MARK_NONE && is_deprecated(task) &&
           seen_of(task)->lock_stands;
}

/* A release that wrote no markers shows a commit by the source's comment and its lock. Either alone
 * may be an admin's doing, so the lock is read where the comment is not what the store expects. */
static bool comment_is_unexpected(const Task *task)
{
    if (!source_was_read(task) || task->object->kind != KIND_TABLE ||
        phase_on_source(task).phase != MARK_NONE)
        return false;
    g_autoptr(Cutover) cutover = cutover_in_store(task);
    if (is_committed(cutover))
        return !cutover->token && !is_deprecated(task);
    g_autoptr(Member) member =
        store_member(task->store, cutover ? cutover->id : -1, task->object->id);
    return is_deprecated(task) && !member->commented;
}

static Verdict plan_lock(Task *task, Action *action)
{
    TableName source = object_source(task->object);
    return run_sql(action, sql_show_grants(LEVEL_TABLE, &source));
}

static bool view_is_shut(const Task *task, const cJSON *rows)
{
    g_autoptr(Member) member = store_member_of_object(task->store, task->object->id);
    /* What was granted during a hold is only among the hidden. */
    g_autoptr(cJSON) then = fence_see_through(
        &(Fence){.denied = member->denied, .hidden = member->hidden}, member->grants);
    TableName view = object_source(task->object);
    /* A reconciled cutover has no record of the fence, so anyone's right counts against it. */
    return fence_of_view_stands(&view, member->recorded ? then : rows, rows);
}

static Verdict absorb_lock(Task *task, const Outcome *outcome)
{
    g_autoptr(cJSON) rows = access_parse(outcome->rows);
    seen_of(task)->lock_stands =
        task->object->kind == KIND_VIEW ? view_is_shut(task, rows) : access_denies_writes(rows);
    return NEXT;
}

const Step step_find_lock = {
    .name = "find_lock",
    .effect = EFFECT_READ,
    .plan = plan_lock,
    .absorb = absorb_lock,
};

static bool agrees_with_missing_source(Task *task, const Cutover *cutover)
{
    if (is_committed(cutover) && seen_of(task)->original_name_taken &&
        phase_on_target(task).phase == MARK_NONE)
        return fail_as_behind(task, cutover, "its source has its old name back");
    /* An adopted target bears no marker, so nothing tells a purge from a drop by others. */
    bool may_be_purged = cutover && cutover->course == COURSE_UNDOING && !cutover->was_committed &&
                         target_is_adopted(task) && !cutover->rollback.keep_target;
    if (!may_be_purged)
        return true;
    fail_as_behind(task, cutover, "its source is gone, as after a purge");
    task_advise(task, "If it was purged, run `hoistctl reconcile DB.TABLE --wait`. If others "
                      "dropped it, run `hoistctl rollback DB.TABLE --keep-target --wait`.");
    object_record_failure(task->object, &task->row.failure);
    return false;
}

static bool agrees_with_unmarked_source(Task *task, const Cutover *cutover, const Member *member)
{
    if (seen_of(task)->source_missing)
        return agrees_with_missing_source(task, cutover);
    if (comment_is_unexpected(task) && seen_of(task)->lock_stands != is_committed(cutover))
        return fail_as_behind(task, cutover,
                              is_committed(cutover) ? "its source is open to writers"
                                                    : "its source is locked and deprecated");
    /* Whoever replaces a table takes its marker with it. That is a write, and is reported as one.
     */
    bool may_be_replaced = seen_of(task)->source_broken || source_is_another(task, member) ||
                           phase_on_target(task).phase == MARK_COMMITTED;
    if (!member->marked || may_be_replaced || cutover->course == COURSE_UNDOING)
        return true;
    return fail_as_behind(task, cutover, "its source does not bear that cutover's marker");
}

static Verdict plan_judge(Task *task, Action *action)
{
    g_autoptr(Cutover) cutover = cutover_in_store(task);
    g_autoptr(Member) member =
        store_member(task->store, cutover ? cutover->id : -1, task->object->id);
    CutoverMark mark = phase_on_source(task);
    if ((seen_of(task)->target_read && !phase_agrees_with_target(task)) ||
        !agrees_with_mark(task, cutover, mark, "source") ||
        (mark.phase == MARK_NONE && !agrees_with_unmarked_source(task, cutover, member)))
        return FAIL;
    finding_clear(task->object, CODE_STORE_BEHIND);

    /* The handover got further than this store knows, so its grants must not be made again. */
    if (mark.phase != MARK_COMMITTED || member->marked_committed)
        return NEXT;
    member->marked_committed = true;
    store_member_save(task->store, cutover->id, task->object->id, member);
    return START_OVER;
}

static const Step step_judge_phase = {
    .name = "judge_phase", .effect = EFFECT_NONE, .plan = plan_judge};

const Sequence check_source_phase = {
    .name = "check_source_phase",
    .lines = LINES({.step = &step_find_lock, .when = comment_is_unexpected},
                   {.step = &step_judge_phase}),
};

/* ---- Reading both sides ---- */

static Verdict do_without_source(Task *task)
{
    PhaseSeen *seen = seen_of(task);
    seen->source_missing = task_failure_code(task) == CODE_SOURCE_MISSING;
    seen->source_broken = task_failure_code(task) == CODE_SOURCE_BROKEN;
    return source_was_read(task) ? FAIL : RETURN;
}

const Sequence read_source_if_there = {
    .name = "read_source_if_there",
    .cursor = &seen_type,
    .lines = LINES({.look = &evidence_source_definition}),
    .rescue = do_without_source,
};

static bool renamed_source_is_missing(const Task *task)
{
    return seen_of(task)->source_missing && task->object->proof.renamed;
}

static Verdict plan_original(Task *task, Action *action)
{
    return run_about_source(task, action,
                            sql_format("SHOW TBLPROPERTIES %T", &task->object->source));
}

static Verdict absorb_original(Task *task, const Outcome *outcome)
{
    seen_of(task)->original_name_taken = !outcome_is_missing(outcome);
    return NEXT;
}

static const Step step_find_original = {
    .name = "find_original",
    .effect = EFFECT_READ,
    .plan = plan_original,
    .absorb = absorb_original,
    .absorbs_failure = true,
};

static bool target_may_say_more(const Task *task)
{
    return target_takes_marker(task) && phase_on_source(task).phase != MARK_COMMITTED;
}

/* A cutover's check has recognised the target already, and has read its properties to do so. */
static Verdict plan_target_marker(Task *task, Action *action)
{
    if (!task->order->cutover_id || !target_is_hoists(task) ||
        !task_knows(task, &evidence_own_target))
        return plan_target_properties(task, action);
    seen_of(task)->target_read = true;
    return NEXT;
}

static Verdict absorb_target_marker(Task *task, const Outcome *outcome)
{
    if (absorb_target_properties(task, outcome).kind == VERDICT_NEXT)
        seen_of(task)->target_read = true;
    else if (task_failure_code(task) == CODE_TARGET_GONE)
        task_forgive(task);
    return task->row.failure.code ? FAIL : NEXT;
}

static const Step step_target_marker = {
    .name = "target_marker",
    .effect = EFFECT_READ,
    .plan = plan_target_marker,
    .absorb = absorb_target_marker,
    .absorbs_failure = true,
};

const Evidence evidence_phase = {
    .look = {.name = "phase",
             .lines = LINES({.call = &read_source_if_there},
                            {.step = &step_find_original, .when = renamed_source_is_missing},
                            {.step = &step_target_marker, .when = target_may_say_more},
                            {.call = &check_source_phase})},
};

/* ---- Once for all the tasks of a cutover ---- */

static int64_t confirmation(const Task *task, const Cutover *cutover)
{
    int turn = cutover->course == COURSE_RECALLING ? 1 : cutover->course == COURSE_UNDOING ? 2 : 0;
    return engine_run(task->engine) * 3 + turn;
}

bool cutover_is_confirmed(const Task *task, const Cutover *cutover, const Object *object)
{
    g_autoptr(Member) member = store_member(task->store, cutover->id, object->id);
    return member->confirmed_in == confirmation(task, cutover);
}

static bool is_unconfirmed(const Task *task)
{
    g_autoptr(Cutover) cutover = task_cutover(task);
    return cutover && (task->order->dry_run || !cutover_is_confirmed(task, cutover, task->object));
}

static Verdict plan_confirm(Task *task, Action *action)
{
    g_autoptr(Cutover) cutover = store_cutover(task->store, task->order->cutover_id);
    g_autoptr(Member) member = store_member(task->store, cutover->id, task->object->id);
    member->confirmed_in = confirmation(task, cutover);
    store_member_save(task->store, cutover->id, task->object->id, member);
    return NEXT;
}

static const Step step_confirm = {
    .name = "confirm_phase",
    .effect = EFFECT_NONE,
    .plan = plan_confirm,
};

const Evidence evidence_cutover_is_current = {
    .look = {.name = "cutover_is_current",
             .lines = LINES({.look = &evidence_phase, .when = is_unconfirmed},
                            {.step = &step_confirm, .when = is_unconfirmed})},
    .ageless = true,
};
