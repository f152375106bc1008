/* `reconcile`: makes a store that is behind follow the warehouse. It writes nothing there. */
#include "daemon/base/findings.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/operation.h"
#include "daemon/engine/step.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/freeze.h"
#include "daemon/flows/cutover/watch.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/granted.h"
#include "daemon/targets/phase.h"

/* ---- The name that the source has now ---- */

static char *prefixed_name(const Task *task)
{
    const Object *object = task->object;
    g_autofree char *name =
        g_strconcat(task->settings->rename_prefix ?: "", object->source.name, NULL);
    return object->proof.renamed ? g_strdup(object->proof.renamed) : g_utf8_strdown(name, -1);
}

static bool may_be_renamed(const Task *task)
{
    return task->object->kind == KIND_TABLE &&
           (task->object->proof.renamed || !text_empty(task->settings->rename_prefix));
}

static Verdict plan_find_name(Task *task, Action *action)
{
    g_autofree char *renamed = prefixed_name(task);
    TableName name = task->object->source;
    name.name = renamed;
    return run_about_source(task, action, sql_format("SHOW TBLPROPERTIES %T", &name));
}

typedef struct {
    char *renamed; /* as the warehouse has it */
    bool is_behind;
} Finding;

static const RecordType finding_type = {
    .name = "reconcile",
    .size = sizeof(Finding),
    .fields = FIELDS(FIELD(Finding, renamed, TEXT), FIELD(Finding, is_behind, FLAG)),
};

static Finding *finding_of(const Task *task)
{
    return task_record(task, &finding_type);
}

/* A renamed source that the store did not know of is looked at under that name from here on. */
static Verdict absorb_find_name(Task *task, const Outcome *outcome)
{
    Object *object = task->object;
    if (outcome->status != OUTCOME_SUCCEEDED)
        return outcome_is_missing(outcome) ? NEXT : task_fail_outcome(task, outcome);
    g_autoptr(cJSON) properties = properties_parse(outcome->rows);
    g_autofree char *target = table_name_text(&object->target);
    if (object->proof.renamed ||
        text_equal_ignoring_case(json_text(properties, PROPERTY_UPGRADED_TO), target)) {
        text_take(&finding_of(task)->renamed, prefixed_name(task));
        text_set(&object->proof.renamed, finding_of(task)->renamed);
    }
    return NEXT;
}

static const Step step_find_name = {
    .name = "find_renamed",
    .effect = EFFECT_READ,
    .plan = plan_find_name,
    .absorb = absorb_find_name,
    .absorbs_failure = true,
};

/* ---- What each side holds ---- */

static Verdict note_disagreement(Task *task)
{
    finding_of(task)->is_behind = task_failure_code(task) == CODE_STORE_BEHIND;
    return finding_of(task)->is_behind ? RETURN : FAIL;
}

static const Sequence compare_phases = {
    .name = "compare_phases",
    .lines = LINES({.look = &evidence_phase}),
    .rescue = note_disagreement,
};

/* ---- Following the warehouse ---- */

/* False while its coordinator is at work. The last member to go ends the cutover. */
static bool leave_cutover(Task *task)
{
    Object *object = task->object;
    g_autoptr(Cutover) cutover =
        store_cutover(task->store, store_cutover_of_object(task->store, object->id));
    if (!cutover)
        return true;
    g_autoptr(Task) coordinator =
        cutover->task_id < 0 ? NULL : task_load(task->engine, cutover->task_id);
    if (coordinator && (coordinator->row.status != TASK_PARKED ||
                        store_task_has_children(task->store, cutover->task_id)))
        return false;

    store_member_remove(task->store, cutover->id, object->id);
    object->cutover = CUTOVER_NONE;
    text_set(&object->purge_after, NULL);
    if (store_member_count(task->store, cutover->id) > 0)
        return true;
    store_task_delete(task->store, cutover->task_id);
    cutover->task_id = -1;
    cutover->course = COURSE_UNDONE;
    text_set(&cutover->token, NULL);
    text_set(&cutover->trouble, NULL);
    freeze_end(task, cutover);
    store_cutover_save(task->store, cutover);
    return true;
}

/* `token` is NULL for the commit of a release that wrote no markers. */
static void join_committed(Task *task, const char *token)
{
    Object *object = task->object;
    g_autoptr(Cutover) known =
        store_cutover(task->store, store_cutover_with_token(task->store, token));
    g_autoptr(Cutover) cutover =
        known && known->reconciled ? g_steal_pointer(&known) : cutover_new();
    cutover->request_id = task->row.request_id;
    cutover->course = COURSE_COMMITTED;
    cutover->reconciled = cutover->was_committed = cutover->announced = true;
    text_set(&cutover->token, token);
    text_set(&cutover->user, task->order->user);
    text_set(&cutover->phase, "commit");
    store_cutover_save(task->store, cutover);

    g_autoptr(Member) member = store_member(task->store, cutover->id, object->id);
    member->marked = member->marked_committed = token != NULL;
    member->based = member->handed_over = true;
    store_member_add(task->store, cutover->id, object->id);
    store_member_save(task->store, cutover->id, object->id, member);

    object->gone = phase_seen(task)->source_missing;
    object->cutover = object->gone ? CUTOVER_PURGED : CUTOVER_COMMITTED;
    text_take(&object->purge_after, cutover_purge_after(task));
    finding_clear(object, CODE_TARGET_WRITTEN);
    finding_clear(object, CODE_SOURCE_CHANGED);
    watch_start(task->engine);
}

static Verdict refuse_locked(Task *task, CutoverMark mark)
{
    task_fail(task, CODE_STORE_BEHIND,
              "its source is locked by a cutover that this store cannot finish or undo");
    g_autofree char *hint =
        g_strdup_printf("Restore the newest store. Or run the undo script %s/undo/cutover-%s.sql, "
                        "and then `hoistctl reconcile DB.TABLE --wait` again.",
                        task->settings->state_dir,
                        mark.phase == MARK_LOCKED ? cutover_token_number(mark.token) : "N");
    return task_advise(task, hint);
}

static Verdict plan_follow(Task *task, Action *action)
{
    Object *object = task->object;
    if (!finding_of(task)->is_behind)
        return NEXT;
    CutoverMark mark = phase_on_target(task).phase ? phase_on_target(task) : phase_on_source(task);
    bool is_purged = phase_seen(task)->source_missing && !phase_seen(task)->original_name_taken;
    bool is_committed =
        mark.phase == MARK_COMMITTED || phase_shows_unmarked_commit(task) || is_purged;
    if (!is_committed && mark.phase != MARK_NONE)
        return refuse_locked(task, mark);
    const char *now = is_purged ? "purged" : is_committed ? "cut over" : "not cut over";
    json_set_text(task->row.answer, "reconciled", now);
    if (task->order->dry_run)
        return NEXT;

    if (!leave_cutover(task))
        return SLEEP(LOOK_AGAIN);
    if (is_committed) {
        join_committed(task, mark.phase == MARK_COMMITTED ? mark.token : NULL);
    } else {
        text_set(&object->proof.renamed, finding_of(task)->renamed);
        text_set(&object->notes.kept_rights, NULL);
        store_writes_unconfirm(task->store, object);
    }
    finding_clear(object, CODE_STORE_BEHIND);
    object_clear_error(object);
    store_event(task->store, &(Event){.database = object->source.schema,
                                      .name = object->source.name,
                                      .step = "reconcile",
                                      .outcome = "ok",
                                      .user = task->order->user,
                                      .detail = now,
                                      .act = "reconciled"});
    return NEXT;
}

static const Step step_follow = {
    .name = "follow_warehouse",
    .effect = EFFECT_NONE,
    .plan = plan_follow,
};

static Result finish(Task *task, const Failure *failure)
{
    if (failure)
        return RESULT_FAILED;
    return finding_of(task)->is_behind ? RESULT_OK : RESULT_PASSED_OVER;
}

const Flow flow_reconcile = {
    .name = "reconcile",
    .lines = LINES({.step = &step_find_name, .when = may_be_renamed}, {.call = &compare_phases},
                   {.step = &step_follow}),
    .finish = finish,
};

/* An object in a stopped cutover is not free, and is just what this is for. */
static Result admit(Engine *engine, Request *request, Object *object, GError **error)
{
    if ((!object->proof.published && object->state != STATE_ADOPTED && !object->cutover) ||
        object->cutover == CUTOVER_PURGED)
        return RESULT_PASSED_OVER;
    if (store_task_of(engine_store(engine), object->id) >= 0) {
        object_is_free(engine, object, error);
        return RESULT_FAILED;
    }
    Order order = {.user = request->user, .dry_run = json_flag(request->options, "dry_run")};
    task_add(engine, &(NewTask){.flow = &flow_reconcile,
                                .object = object,
                                .rank = RANK_LOOK,
                                .request_id = request->id,
                                .order = &order});
    return RESULT_PENDING;
}

const Operation operation_reconcile = {.name = "reconcile", .admit = admit};
