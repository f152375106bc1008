#include "daemon/flows/cutover/stage.h"

#include "daemon/base/log.h"
#include "daemon/engine/operation.h"
#include "daemon/flows/copy/copy.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/freeze.h"
#include "daemon/flows/cutover/outcome.h"
#include "daemon/flows/sync/sync.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/objects.h"

enum { LONGEST_RETRY = 5 * MINUTE };

/* A stage's way through its children. */
typedef struct {
    bool started;
    int64_t after; /* the last member that has its child */
    int64_t failures;
} Round;

static const RecordType round_type = {
    .name = "round",
    .size = sizeof(Round),
    .fields = FIELDS(FIELD(Round, started, FLAG), FIELD(Round, after, COUNT),
                     FIELD(Round, failures, COUNT)),
};

static Round *round_of(const Task *task)
{
    return task_record(task, &round_type);
}

static const Stage *stage_of(const Task *task)
{
    return (const Stage *)task->step;
}

/* Whether nothing can be refused any more: the cutover is committed, or is being undone. */
static bool cutover_must_finish(const Cutover *cutover)
{
    return cutover->course == COURSE_COMMITTED || cutover->course == COURSE_UNDOING;
}

bool fails_as_overdue(Task *task, const Cutover *cutover)
{
    if (!freeze_is_limited(cutover) || freeze_time_left(task, cutover) > 0)
        return false;
    g_autofree char *limit = duration_format(cutover->freeze.limit);
    task_fail(task, CODE_FREEZE_EXCEEDED, "the freeze passed %s during `%s`", limit,
              cutover->phase);
    return true;
}

static void enter_phase(Task *task, Cutover *cutover)
{
    const char *phase = stage_of(task)->phase;
    if (!phase || text_equal(phase, cutover->phase))
        return;
    text_set(&cutover->phase, phase);
    cutover_show(task, cutover, NULL);
    if (cutover->options.dry_run)
        return;
    g_autofree char *detail = g_strdup_printf("cutover %" G_GINT64_FORMAT, cutover->id);
    store_event(task->store, &(Event){.step = phase,
                                      .outcome = "begun",
                                      .user = cutover->user,
                                      .detail = detail,
                                      .cutover_id = cutover->id});
}

Verdict stage_plan(Task *task, Action *action)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    if (fails_as_overdue(task, cutover))
        return FAIL;
    enter_phase(task, cutover);
    Verdict verdict = stage_of(task)->decide(task, cutover);
    if (cutover->task_id < 0 && cutover->options.dry_run)
        store_cutover_delete(task->store, cutover->id);
    else
        store_cutover_save(task->store, cutover);
    return verdict;
}

/* Long copies before the lock must not take the slot that a frozen cutover keeps. */
static Rank rank_of_children(const Task *task, const Cutover *cutover)
{
    if (cutover->course != COURSE_FORWARD)
        return RANK_UNDO;
    if (task->row.holds_slot)
        return RANK_CUTOVER;
    return text_equal(cutover->phase, "check") ? RANK_LOOK : RANK_STARTED;
}

static NewTask child_of(const Task *task, const Cutover *cutover, const Flow *flow, Order *order)
{
    order->cutover_id = cutover->id;
    order->user = cutover_options(cutover)->user;
    order->dry_run = cutover->options.dry_run;
    order->defers_proof = text_equal(cutover->options.proof, "after") && cutover->locked_at >= 0;
    return (NewTask){.flow = flow,
                     .rank = rank_of_children(task, cutover),
                     .parent_id = task->row.id,
                     .order = order};
}

/* A job has no marker of its own, so its task helps a member, and goes by that one's. */
static Verdict start_jobs(Task *task, const Cutover *cutover)
{
    g_autoptr(GPtrArray) jobs = store_cutover_jobs(task->store, cutover->id);
    g_autoptr(Object) witness =
        store_object(task->store, store_member_witness(task->store, cutover->id));
    for (guint i = 0; i < jobs->len; i++) {
        const CutoverJob *job = jobs->pdata[i];
        if (!job->concerned ||
            !(stage_of(task)->jobs & (job->writes ? JOBS_WRITERS : JOBS_READERS)))
            continue;
        Order order = {.job = job->id};
        NewTask child = child_of(task, cutover, stage_of(task)->flow, &order);
        child.object = witness;
        child.helper = true;
        task_add(task->engine, &child);
    }
    return NEXT;
}

/* A rollback does not wait behind a verification or a purge. */
static bool clear_way(Task *task, const Cutover *cutover, const Object *object)
{
    int64_t other = store_task_of(task->store, object->id);
    if (other >= 0 && cutover->was_committed && cutover->course != COURSE_COMMITTED)
        task_halt(task->engine, other, false);
    return object_clear_way(task->engine, object);
}

/* All are started before any of them runs, so that a view finds its tables on their way. */
static Verdict start_tables(Task *task, const Cutover *cutover)
{
    const Stage *stage = stage_of(task);
    g_autoptr(GArray) ids = store_members(task->store, cutover->id, round_of(task)->after, SLICE);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Object) object = store_object(task->store, g_array_index(ids, int64_t, i));
        /* An ending does not wait for another task, on an object that it leaves alone. */
        bool is_spared = cutover_must_finish(cutover) && !stage->choose(task, cutover, object);
        if (!is_spared && !clear_way(task, cutover, object))
            return SLEEP(LOOK_AGAIN);
        Order order = {0};
        NewTask child =
            child_of(task, cutover,
                     stage->choose ? stage->choose(task, cutover, object) : stage->flow, &order);
        child.object = object;
        if (child.flow)
            task_add(task->engine, &child);
        round_of(task)->after = object->id;
    }
    return ids->len < SLICE ? NEXT : AGAIN;
}

static void forget_child_failure(Task *task)
{
    record_reset(failure_fields, &task->row.runner.child_failure);
}

/* Makes the first failure among the children the task's own, and returns FAIL. */
static Verdict take_child_failure(Task *task)
{
    report_of(task)->culprit = task->row.runner.failed_child_object;
    failure_copy(&task->row.failure, &task->row.runner.child_failure);
    forget_child_failure(task);
    return FAIL;
}

static char *describe_child_failure(const Task *task)
{
    const Runner *runner = &task->row.runner;
    g_autoptr(Object) object = store_object(task->store, runner->failed_child_object);
    g_autofree char *name = object ? table_name_short(&object->source) : NULL;
    return g_strconcat(name ?: "", name ? ": " : "", runner->child_failure.message, NULL);
}

/* Another store has taken this cutover further, so nothing more is done unless a person asks. */
static Verdict stop_as_behind(Task *task, Cutover *cutover)
{
    g_autofree char *message = describe_child_failure(task);
    take_child_failure(task);
    text_set(&task->row.failure.message, message);
    log_error("cutover %" G_GINT64_FORMAT " is stopped: %s", cutover->id, message);
    cutover_show(task, cutover, message);
    cutover_answer(task, cutover, &task->row.failure);
    task_forgive(task);
    cutover_release_slot(task);
    return PARK(0);
}

static void wake_waiting_cutovers(Task *task)
{
    g_autoptr(GArray) ids = store_cutovers_waiting(task->store, engine_slots(task->engine));
    for (guint i = 0; i < ids->len; i++)
        if (g_array_index(ids, int64_t, i) != task->row.id)
            store_task_wake(task->store, g_array_index(ids, int64_t, i));
}

/* There is no other way out. Those who wait are told after a while, and the tries go on. */
static Verdict try_again(Task *task, Cutover *cutover)
{
    if (code_parse(task->row.runner.child_failure.code) == CODE_STORE_BEHIND)
        return stop_as_behind(task, cutover);
    g_autofree char *cause = describe_child_failure(task);
    g_autofree char *message = g_strdup_printf("`%s` cannot finish: %s", cutover->phase, cause);
    int64_t failures = ++round_of(task)->failures;
    forget_child_failure(task);
    cutover_show(task, cutover, message);
    wake_waiting_cutovers(task);
    if (failures >= task->settings->max_attempts) {
        task_fail(task, CODE_CUTOVER_STALLED, "%s", message);
        text_take(&task->row.failure.hint, cutover_stall_hint(task->store, cutover));
        cutover_answer(task, cutover, &task->row.failure);
        task_forgive(task);
    }
    return SLEEP(CLAMP(task->settings->retry_delay << MIN(failures - 1, 20), 1, LONGEST_RETRY));
}

Verdict stage_fan_out(Task *task, Cutover *cutover)
{
    const Stage *stage = stage_of(task);
    Round *round = round_of(task);
    if (!round->started) {
        Verdict verdict = stage->jobs ? start_jobs(task, cutover) : start_tables(task, cutover);
        if (verdict.kind != VERDICT_NEXT)
            return verdict;
        round->started = true;
    }
    bool failed = task->row.runner.child_failure.code && !stage->lenient;
    bool is_limited = freeze_is_limited(cutover);
    if (!(failed && is_limited) && store_task_has_children(task->store, task->row.id))
        return PARK(is_limited ? MAX(freeze_time_left(task, cutover), 1) : 0);

    round->started = false;
    round->after = 0;
    if (stage->lenient)
        forget_child_failure(task);
    if (failed)
        return cutover_must_finish(cutover) ? try_again(task, cutover) : take_child_failure(task);
    if (round->failures)
        cutover_show(task, cutover, NULL);
    round->failures = 0;
    return NEXT;
}

Verdict stage_halt(Task *task, Cutover *cutover)
{
    g_autoptr(GArray) ids = store_task_children(task->store, task->row.id);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Task) child = task_load(task->engine, g_array_index(ids, int64_t, i));
        /* The writers cannot wait for a refreshed table to be verified. It is left failed. */
        if (child)
            task_halt(task->engine, child->row.id,
                      task_is_within(child, &flow_refresh_copy) ||
                          task_is_within(child, &flow_refresh_sync));
    }
    if (ids->len)
        return PARK(0);
    task_reset_record(task, &round_type);
    forget_child_failure(task);
    return NEXT;
}

Verdict stage_freeze(Task *task, Cutover *cutover)
{
    /* Queuing at this rank is what waits for a free slot, and for a paused queue to resume. */
    if (task->row.rank > RANK_CUTOVER) {
        task_requeue(task, RANK_CUTOVER, INT64_MAX);
        return AGAIN;
    }
    cutover->waits = store_cutover_job_rival(task->store, cutover->id) >= 0 ||
                     !(task->row.holds_slot || task_hold_slot(task));
    if (cutover->waits) {
        cutover_show(task, cutover, "another cutover has one of its jobs, or the last slot");
        return PARK(10 * SECOND);
    }
    task->row.rank = RANK_UNDO;
    freeze_begin(task, cutover);
    cutover_show(task, cutover, NULL);
    return NEXT;
}

void cutover_release_slot(Task *task)
{
    task->row.holds_slot = false;
    wake_waiting_cutovers(task);
}

Verdict stage_thaw(Task *task, Cutover *cutover)
{
    freeze_end(task, cutover);
    cutover_release_slot(task);
    return NEXT;
}
