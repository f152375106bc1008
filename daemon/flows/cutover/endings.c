#include "daemon/flows/cutover/endings.h"

#include "daemon/base/findings.h"
#include "daemon/flows/cutover/adopted_access.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/freeze.h"
#include "daemon/flows/cutover/hand_over.h"
#include "daemon/flows/cutover/hook.h"
#include "daemon/flows/cutover/jobs.h"
#include "daemon/flows/cutover/outcome.h"
#include "daemon/flows/cutover/recall.h"
#include "daemon/flows/cutover/source.h"
#include "daemon/flows/cutover/stage.h"
#include "daemon/flows/cutover/watch.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/objects.h"
#include "daemon/targets/kind.h"

static Member *member_in(const Task *task, const Object *object)
{
    return store_member(task->store, task->order->cutover_id, object->id);
}

/* Such a view reads the side that is no longer written. */
static void note_stale_views(Task *task, Cutover *cutover, bool cut_over)
{
    enum { MOST = 10 };
    g_autoptr(cJSON) views = store_views_beside(task->store, cutover->id, cut_over, MOST);
    for (const cJSON *row = views->child; row; row = row->next) {
        g_autofree char *note = g_strdup_printf(
            "the view %s still reads %s in %s, and will miss its new rows; %s too",
            json_text(row, "view"), json_text(row, "member"), cut_over ? "Unity Catalog" : "Hive",
            cut_over ? "roll it back" : "cut it over");
        if (!json_contains(cutover->notes, note))
            json_append_text(cutover->notes, note);
    }
}

static const Stage thawing = STAGE("thaw", .decide = stage_thaw);

/* ---- Forward, from the commit; and again after a rollback that was refused ---- */

static const Flow *choose_shut_before(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(Member) member = member_in(task, object);
    return member->shut_out->child || member->owner_taken ? &flow_reopen_target : NULL;
}

static const Flow *choose_unfinished(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(Member) member = member_in(task, object);
    if (!member_is_unfinished(member))
        return NULL;
    return member->handed_over ? &flow_mark_commit : &flow_hand_over;
}

static const Flow *choose_awaited(Task *task, const Cutover *cutover, Object *object)
{
    return hand_over_can_wait(task, object) ? NULL : choose_unfinished(task, cutover, object);
}

/* A job that cannot be resumed may put the thaw off for hours. What was left for it is tried once
 * meanwhile, and must not hold back the jobs' next try. */
static const Flow *choose_if_free(Task *task, const Cutover *cutover, Object *object)
{
    return store_task_of(task->store, object->id) < 0 ? choose_unfinished(task, cutover, object)
                                                      : NULL;
}

static bool commit_is_news(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    return has_hook(task) && !cutover->announced;
}

static Verdict end_committed(Task *task, Cutover *cutover)
{
    if (!cutover->announced && !cutover->options.each)
        note_stale_views(task, cutover, false);
    cutover->announced = true;
    cutover_end(task, cutover);
    record_reset(failure_fields, &cutover->failure);
    watch_start(task->engine);
    return DONE;
}

static const Stage settle = STAGE("settle_commit", .phase = "commit", .decide = stage_halt);
static const Stage reopen_targets = FAN_OUT("reopen_targets", .choose = choose_shut_before);
static const Stage hand_over = FAN_OUT("hand_over", .choose = choose_awaited);
static const Stage try_writers =
    FAN_OUT("try_writers", .flow = &flow_resume_job, .jobs = JOBS_WRITERS, .lenient = true);
static const Stage finish_early =
    FAN_OUT("finish_early", .choose = choose_if_free, .lenient = true);
static const Stage resume_writers =
    FAN_OUT("resume_writers", .flow = &flow_resume_job, .jobs = JOBS_WRITERS);
static const Stage finish_hand_over = FAN_OUT("finish_hand_over", .choose = choose_unfinished);
static const Step hook_commit = HOOK("hook_commit");
static const Stage committed = STAGE("committed", .decide = end_committed);

static const Sequence announce_commit = {
    .name = "announce_commit",
    .lines = LINES({.step = &hook_commit}),
    .rescue = pass_over_hook,
};

/* Only `rollback` can fail this flow. It has set the course, and need not wait for a handover that
 * cannot finish. */
static Verdict give_way_to_rollback(Task *task)
{
    return RETURN;
}

const Flow flow_cutover_forward = {
    .name = "cutover_forward",
    .lines =
        LINES({.step = &settle.step}, {.step = &reopen_targets.step}, {.step = &hand_over.step},
              {.step = &try_writers.step}, {.step = &finish_early.step, .when = some_job_is_paused},
              {.step = &resume_writers.step, .when = some_job_is_paused}, {.step = &thawing.step},
              {.step = &finish_hand_over.step}, {.call = &announce_commit, .when = commit_is_news},
              {.step = &committed.step}),
    .rescue = give_way_to_rollback,
};

/* ---- The undo ---- */

static Verdict halt(Task *task, Cutover *cutover)
{
    if (!cutover->options.dry_run)
        store_cutover_mark(task->store, cutover->id, CUTOVER_RUNNING, NULL);
    if (cutover->locked_at >= 0)
        task->row.holds_slot = true;
    return stage_halt(task, cutover);
}

static const Flow *choose_reclaim(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(Member) member = member_in(task, object);
    bool was_opened = member->carries_grants || (object->proof.published && cutover->was_committed);
    return was_opened ? &flow_reclaim_target : NULL;
}

static void fail_if_cut_short(Store *store, Object *object)
{
    if (object->state != STATE_DONE || store_task_of(store, object->id) >= 0 ||
        !(object_is_unverified(object) || object_target_is_wrong(object)))
        return;
    object_set_state(object, STATE_FAILED);
    if (!object->error.code)
        object_set_error(object, "rollback", CODE_CANCELLED,
                         "its refresh was cut short before the target was verified");
    store_object_save(store, object);
}

static const Flow *choose_restore(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(Member) member = member_in(task, object);
    if (!cutover->options.dry_run)
        fail_if_cut_short(task->store, object);
    return member->recorded ? &flow_restore_table : NULL;
}

static bool hook_has_run(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    return has_hook(task) && (cutover->hooked || cutover->was_committed);
}

/* Whoever could write to a target in spite of the undo has left rows there. */
static const Flow *choose_last_look(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(Member) member = member_in(task, object);
    bool was_in_use =
        member->based || (member->marked && object->proof.published && !object->error.code);
    return was_in_use && target_kind(object)->has_own_rows && !cutover->rollback.keep_target
               ? &flow_find_stranded
               : NULL;
}

/* A rollback that has left rows behind has not got what was asked for. */
static void report_stranded(Task *task, Cutover *cutover)
{
    g_autoptr(Object) object = store_object(
        task->store, store_member_with_error(task->store, cutover->id, CODE_TARGET_WRITTEN));
    if (object && code_parse(cutover->failure.code) == CODE_ROLLED_BACK &&
        !cutover->rollback.keep_target)
        failure_copy(&cutover->failure, &object->error);
}

static Verdict end_undone(Task *task, Cutover *cutover)
{
    report_stranded(task, cutover);
    if (cutover->was_committed)
        note_stale_views(task, cutover, true);
    cutover->course = COURSE_UNDONE;
    if (!cutover->options.dry_run)
        store_cutover_mark(task->store, cutover->id, CUTOVER_NONE, NULL);
    cutover_end(task, cutover);
    return DONE;
}

static const Stage halting = STAGE("halt", .phase = "rollback", .decide = halt);
static const Stage reclaim = FAN_OUT("reclaim_targets", .choose = choose_reclaim);
static const Stage restore_tables = FAN_OUT("restore_tables", .choose = choose_restore);
static const Stage restore_jobs =
    FAN_OUT("restore_jobs", .flow = &flow_restore_job, .jobs = JOBS_ALL);
static const Step hook_rollback = HOOK("hook_rollback");
static const Stage release_writers =
    FAN_OUT("release_writers", .flow = &flow_resume_job, .jobs = JOBS_WRITERS);
static const Stage last_look =
    FAN_OUT("find_stranded", .choose = choose_last_look, .lenient = true);
static const Stage undone = STAGE("undone", .decide = end_undone);

static const Sequence announce_rollback = {
    .name = "announce_rollback",
    .lines = LINES({.step = &hook_rollback}),
    .rescue = pass_over_hook,
};

/* The hook runs before the jobs resume, so that it can take back the code that it deployed. */
const Flow flow_cutover_undo = {
    .name = "cutover_undo",
    .lines = LINES({.step = &halting.step}, {.step = &reclaim.step}, {.step = &restore_tables.step},
                   {.step = &restore_jobs.step}, {.call = &announce_rollback, .when = hook_has_run},
                   {.step = &release_writers.step}, {.step = &thawing.step},
                   {.step = &last_look.step}, {.step = &undone.step}),
    .insists = true,
};

/* ---- A rollback after the commit, up to the point where it can no longer be refused ---- */

static const Flow *choose_shut(Task *task, const Cutover *cutover, Object *object)
{
    bool may_strand =
        cutover_grants_on(task->store, cutover->id, object) && target_kind(object)->has_own_rows;
    return may_strand && !cutover->rollback.keep_target ? &flow_shut_target : NULL;
}

static Verdict decide_recall(Task *task, Cutover *cutover)
{
    cutover->course = COURSE_UNDOING;
    freeze_lift_limit(cutover);
    failure_set(&cutover->failure, "rollback", CODE_ROLLED_BACK,
                "it was rolled back after its commit");
    return NEXT;
}

static const Stage recall = STAGE("open_recall", .phase = "rollback", .decide = stage_halt);
static const Stage forecast = FAN_OUT("forecast_targets", .flow = &flow_check_target);
static const Stage refreeze = STAGE("refreeze", .decide = stage_freeze);
static const Stage repause =
    FAN_OUT("pause_for_recall", .flow = &flow_pause_job, .jobs = JOBS_WRITERS);
static const Stage shut_targets = FAN_OUT("shut_targets", .choose = choose_shut);
static const Stage check_targets = FAN_OUT("check_targets", .flow = &flow_check_target);

static char *freeze_of(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    return g_strdup_printf("the freeze from %" G_GINT64_FORMAT, cutover->freeze.monotonic);
}

/* Fence, then look. */
static const Evidence evidence_nothing_stranded = {
    .look = {.name = "nothing_stranded",
             .lines = LINES({.step = &shut_targets.step}, {.step = &check_targets.step})},
    .subject = freeze_of,
    .ageless = true,
};

static const Stage recalled = {
    .step = {.name = "recalled",
             .effect = EFFECT_NONE,
             .plan = stage_plan,
             .needs = EVIDENCE(&evidence_nothing_stranded)},
    .decide = decide_recall,
};

static Verdict stay_committed(Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    cutover_take_failure(task, cutover);
    cutover->course = COURSE_COMMITTED;
    freeze_lift_limit(cutover);
    store_cutover_save(task->store, cutover);
    return RETURN;
}

/* The forecast spares the writers a freeze that would end in a refusal. */
const Flow flow_cutover_recall = {
    .name = "cutover_recall",
    .lines = LINES({.step = &recall.step}, {.step = &forecast.step}, {.step = &refreeze.step},
                   {.step = &repause.step}, {.step = &recalled.step}),
    .rescue = stay_committed,
    .insists = true,
};
