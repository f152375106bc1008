/* The coordinator after its commit or its failure, and when it is recalled. The first two cannot
 * fail: they insist. */
#include "daemon/engine/cutover/cutover.h"
#include "daemon/store/objects.h"

static bool has_recorded(const Task *task, const Object *object, const char *key)
{
    g_autoptr(cJSON) record = store_member_record(task->store, cutover_id_of(task), object->id);
    return json_get(record, key);
}

/* A hook that keeps being lost is the only failure that reaches here. */
static Verdict pass_hook(Task *task, const Step *next)
{
    task_note(task, "HOOK_FAILED: %s", task->row.failure.message);
    task_forgive(task);
    return GOTO(next);
}

/* ---- Forward, from the commit ---- */

static const Flow *choose_handover(Task *task, const Cutover *cutover, Object *object)
{
    return has_recorded(task, object, "handed_over") ? NULL : &flow_hand_over;
}

static const Stage committed;

static Verdict thaw(Task *task, Cutover *cutover)
{
    cutover_thaw(task, cutover);
    /* After a refused rollback there is nothing new to tell the hook. */
    return json_flag(task->vars, "was_finished") ? GOTO(&committed.step) : NEXT;
}

static Verdict end_committed(Task *task, Cutover *cutover)
{
    cutover_end(task, cutover);
    record_reset(failure_fields, &cutover->failure);
    watch_start(task->engine);
    return DONE;
}

static const Stage settle = STAGE("settle_commit", "commit", stage_halt);
static const Stage hand_over = FAN_OUT("hand_over", .choose = choose_handover, .insists = true);
static const Stage resume_writers =
    FAN_OUT("resume_writers", .flow = &flow_resume_job, .jobs = JOBS_WRITERS, .insists = true);
static const Stage thawing = STAGE("thaw", .decide = thaw);
static const Stage commit_hook = HOOK("hook_commit", .insists = true);
static const Stage committed = STAGE("committed", .decide = end_committed);

/* `rollback` need not wait for a handover that cannot finish. */
static Verdict rescue_forward(Task *task)
{
    if (code_parse(task->row.failure.code) != CODE_CANCELLED)
        return pass_hook(task, &committed.step);
    task_forgive(task);
    json_set_flag(task->vars, "interrupted", true);
    return SWITCH(&flow_cutover_recall, NULL);
}

const Flow flow_cutover_forward = {
    "cutover_forward",
    STEPS(&settle.step, &hand_over.step, &resume_writers.step, &thawing.step, &commit_hook.step,
          &committed.step),
    .rescue = rescue_forward,
};

/* ---- The undo ---- */

static Verdict halt(Task *task, Cutover *cutover)
{
    if (!json_flag(cutover->options, "dry_run"))
        store_cutover_mark(task->store, cutover->id, CUTOVER_RUNNING, NULL);
    if (cutover->locked_at >= 0)
        task->row.holds_slot = true;
    return stage_halt(task, cutover);
}

static const Flow *choose_reclaim(Task *task, const Cutover *cutover, Object *object)
{
    bool was_given = object->proof.published && has_recorded(task, object, "base_version");
    return was_given ? &flow_reclaim_target : NULL;
}

static void fail_if_cut_short(Store *store, Object *object)
{
    if (object->state != STATE_DONE || store_task_of(store, object->id) >= 0 ||
        !(object_is_unverified(object) || object->proof.disproved))
        return;
    object_set_state(object, STATE_FAILED);
    if (!object->error.code)
        object_set_error(object, "rollback", CODE_CANCELLED,
                         "its refresh was cut short before the target was verified");
    store_object_save(store, object);
}

static const Flow *choose_restore(Task *task, const Cutover *cutover, Object *object)
{
    fail_if_cut_short(task->store, object);
    return has_recorded(task, object, "grants") ? &flow_restore_table : NULL;
}

static Verdict end_undone(Task *task, Cutover *cutover)
{
    cutover->course = COURSE_UNDONE;
    if (!json_flag(cutover->options, "dry_run"))
        store_cutover_mark(task->store, cutover->id, CUTOVER_NONE, NULL);
    cutover_end(task, cutover);
    return DONE;
}

static const Stage halting = STAGE("halt", "rollback", halt);
static const Stage reclaim = FAN_OUT("reclaim_targets", .choose = choose_reclaim, .insists = true);
static const Stage restore_tables =
    FAN_OUT("restore_tables", .choose = choose_restore, .insists = true);
static const Stage restore_jobs =
    FAN_OUT("restore_jobs", .flow = &flow_restore_job, .jobs = JOBS_ALL, .insists = true);
/* Before the jobs resume, so that it can take back the code that it deployed. */
static const Stage rollback_hook = HOOK("hook_rollback", .insists = true);
static const Stage release_writers =
    FAN_OUT("release_writers", .flow = &flow_resume_job, .jobs = JOBS_WRITERS, .insists = true);
static const Stage undone = STAGE("undone", .decide = end_undone);

static Verdict rescue_undo(Task *task)
{
    return pass_hook(task, &release_writers.step);
}

static bool always(const Task *task)
{
    return true;
}

const Flow flow_cutover_undo = {
    "cutover_undo",
    STEPS(&halting.step, &reclaim.step, &restore_tables.step, &restore_jobs.step,
          &rollback_hook.step, &release_writers.step, &undone.step),
    .rescue = rescue_undo,
    .must_go_on = always,
};

/* ---- A rollback after the commit, up to the point where it can no longer be refused ---- */

static Verdict open_recall(Task *task, Cutover *cutover)
{
    json_set_flag(task->vars, "was_finished", !json_flag(task->vars, "interrupted"));
    json_set_flag(task->vars, "hooked", true);
    return stage_halt(task, cutover);
}

static Verdict decide_recall(Task *task, Cutover *cutover)
{
    cutover->course = COURSE_UNDOING;
    cutover->deadline = -1;
    failure_set(&cutover->failure, "rollback", CODE_ROLLED_BACK,
                "it was rolled back after its commit");
    return SWITCH(&flow_cutover_undo, NULL);
}

static const Stage recall = STAGE("open_recall", "rollback", open_recall);
static const Stage refreeze = STAGE("refreeze", .decide = stage_freeze);
static const Stage repause =
    FAN_OUT("pause_for_recall", .flow = &flow_pause_job, .jobs = JOBS_WRITERS);
static const Stage check_targets = FAN_OUT("check_targets", .flow = &flow_check_target);
static const Stage recalled = STAGE("recalled", .decide = decide_recall);

static Verdict rescue_recall(Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    cutover_take_failure(task, cutover);
    cutover->course = COURSE_COMMITTED;
    cutover->deadline = -1;
    store_cutover_save(task->store, cutover);
    return SWITCH(&flow_cutover_forward, NULL);
}

const Flow flow_cutover_recall = {
    "cutover_recall",
    STEPS(&recall.step, &refreeze.step, &repause.step, &check_targets.step, &recalled.step),
    .rescue = rescue_recall,
    .must_go_on = always,
};
