/* What the coordinator's stages have in common: the clock, the children and the hook. */
#include "common/units.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/engine/internal.h"
#include "daemon/store/objects.h"

enum { LONGEST_RETRY = 5 * MINUTE };

static const Stage *stage_of(const Task *task)
{
    return (const Stage *)task->step;
}

/* 0 if there is no limit. */
static int64_t time_left(const Cutover *cutover)
{
    return cutover->deadline < 0 ? 0 : MAX(cutover->deadline - clock_wall(), 1);
}

static bool is_overdue(const Cutover *cutover)
{
    return cutover->deadline >= 0 && clock_wall() >= cutover->deadline;
}

static Verdict fail_overdue(Task *task, const Cutover *cutover)
{
    g_autofree char *limit = duration_format(cutover_max_freeze(task));
    return task_fail(task, CODE_FREEZE_EXCEEDED, "the freeze passed %s during `%s`", limit,
                     cutover->phase);
}

static void enter_phase(Task *task, Cutover *cutover)
{
    const char *phase = stage_of(task)->phase;
    if (!phase || text_equal(phase, cutover->phase))
        return;
    text_set(&cutover->phase, phase);
    cutover_show(task, cutover, NULL);
    if (json_flag(cutover->options, "dry_run"))
        return;
    g_autofree char *detail = g_strdup_printf("cutover %" G_GINT64_FORMAT, cutover->id);
    store_event(
        task->store,
        &(Event){.step = phase, .outcome = "begun", .user = cutover->user, .detail = detail});
}

Verdict stage_plan(Task *task, Action *action)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    if (is_overdue(cutover))
        return fail_overdue(task, cutover);
    enter_phase(task, cutover);
    Verdict verdict = stage_of(task)->decide(task, cutover);
    if (cutover->task_id < 0 && json_flag(cutover->options, "dry_run"))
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

static void add_child(Task *task, const Cutover *cutover, const Flow *flow, const Object *object,
                      int64_t job)
{
    g_autoptr(cJSON) vars = cJSON_CreateObject();
    json_set_flag(vars, "cutover", true);
    json_set_int(vars, "cutover_id", cutover->id);
    json_set(vars, "options", json_copy(json_get(task->vars, "options")));
    if (!object)
        json_set_int(vars, "job", job);
    task_add(task->engine, &(NewTask){.flow = flow,
                                      .object = object,
                                      .rank = rank_of_children(task, cutover),
                                      .parent = task,
                                      .vars = vars});
}

static Verdict start_jobs(Task *task, const Cutover *cutover)
{
    g_autoptr(GPtrArray) jobs = store_cutover_jobs(task->store, cutover->id);
    for (guint i = 0; i < jobs->len; i++) {
        const CutoverJob *job = jobs->pdata[i];
        if (job->concerned && (stage_of(task)->jobs & (job->writes ? JOBS_WRITERS : JOBS_READERS)))
            add_child(task, cutover, stage_of(task)->flow, NULL, job->id);
    }
    return NEXT;
}

/* All are started before any of them runs, so that a view finds its tables on their way. */
static Verdict start_tables(Task *task, const Cutover *cutover, cJSON *round)
{
    const Stage *stage = stage_of(task);
    g_autoptr(GArray) ids =
        store_members(task->store, cutover->id, json_int(round, "after", 0), SLICE);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Object) object = store_object(task->store, g_array_index(ids, int64_t, i));
        /* One that has changed nothing must not wait for the task that it was refused for. */
        if (cutover->course == COURSE_UNDOING && !stage->choose(task, cutover, object))
            continue;
        if (!object_clear_way(task->engine, object))
            return SLEEP(LOOK_AGAIN);
        const Flow *flow = stage->choose ? stage->choose(task, cutover, object) : stage->flow;
        if (flow)
            add_child(task, cutover, flow, object, -1);
        json_set_int(round, "after", object->id);
    }
    return ids->len < SLICE ? NEXT : AGAIN;
}

static Verdict take_child_failure(Task *task)
{
    g_autoptr(cJSON) failure = cJSON_DetachItemFromObject(task->vars, "child_failure");
    const char *database = json_text(failure, "database"), *name = json_text(failure, "name");
    g_autoptr(Object) culprit = name ? store_object_named(task->store, database, name) : NULL;
    json_set_int(task->vars, "culprit", culprit ? culprit->id : -1);
    record_from_json(failure_fields, &task->row.failure, failure);
    return FAIL;
}

/* There is no other way out. Those who wait are told after a while, and the tries go on. */
static Verdict try_again(Task *task, Cutover *cutover)
{
    const cJSON *cause = json_get(task->vars, "child_failure");
    const char *name = json_text(cause, "name");
    g_autofree char *subject =
        name ? g_strconcat(json_text(cause, "database"), ".", name, ": ", NULL) : g_strdup("");
    g_autofree char *message = g_strdup_printf("`%s` cannot finish: %s%s", cutover->phase, subject,
                                               json_text(cause, "message"));
    json_unset(task->vars, "child_failure");
    int64_t failures = json_int(task->vars, "failures", 0) + 1;
    json_set_int(task->vars, "failures", failures);
    cutover_show(task, cutover, message);
    if (failures >= task->settings->max_attempts) {
        task_fail(task, CODE_CUTOVER_STALLED, "%s", message);
        cutover_answer(task, cutover, &task->row.failure);
        task_forgive(task);
    }
    return SLEEP(CLAMP(task->settings->retry_delay << MIN(failures - 1, 20), 1, LONGEST_RETRY));
}

Verdict stage_fan_out(Task *task, Cutover *cutover)
{
    const Stage *stage = stage_of(task);
    cJSON *round = json_object_at(task->vars, "round");
    if (!json_flag(round, "started")) {
        Verdict verdict =
            stage->jobs ? start_jobs(task, cutover) : start_tables(task, cutover, round);
        if (verdict.kind != VERDICT_NEXT)
            return verdict;
        json_set_flag(round, "started", true);
    }
    if (stage->lenient)
        json_unset(task->vars, "child_failure");
    bool failed = json_get(task->vars, "child_failure");
    bool hurries = failed && cutover->deadline >= 0;
    if (!hurries && store_task_has_children(task->store, task->row.id))
        return PARK(time_left(cutover));
    json_unset(task->vars, "round");
    if (failed)
        return stage->insists ? try_again(task, cutover) : take_child_failure(task);
    if (json_get(task->vars, "failures"))
        cutover_show(task, cutover, NULL);
    json_unset(task->vars, "failures");
    return NEXT;
}

Verdict stage_halt(Task *task, Cutover *cutover)
{
    g_autoptr(GArray) ids = store_task_children(task->store, task->row.id);
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autoptr(Task) child = task_load(task->engine, id);
        /* The writers cannot wait for a refreshed target to be verified. It is left failed. */
        if (child && (child->flow == &flow_refresh_copy || child->flow == &flow_refresh_sync))
            task_signal(task->engine, id, "halted", cJSON_CreateTrue());
        task_set_rank(task->engine, id, RANK_UNDO);
        task_cancel(task->engine, id);
    }
    if (ids->len)
        return PARK(0);
    for (const char *const *key = TEXT_LIST("round", "child_failure", "failures"); *key; key++)
        json_unset(task->vars, *key);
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
    cutover->locked_at = clock_wall();
    cutover->deadline = cutover->locked_at + cutover_max_freeze(task);
    cutover->thawed_at = -1;
    cutover_show(task, cutover, NULL);
    return NEXT;
}

void cutover_release_slot(Task *task)
{
    task->row.holds_slot = false;
    g_autoptr(GArray) ids = store_cutovers_waiting(task->store, scheduler_slots(task->engine));
    for (guint i = 0; i < ids->len; i++)
        if (g_array_index(ids, int64_t, i) != task->row.id)
            store_task_wake(task->store, g_array_index(ids, int64_t, i));
}

void cutover_thaw(Task *task, Cutover *cutover)
{
    if (cutover->locked_at >= 0 && cutover->thawed_at < 0)
        cutover->thawed_at = clock_wall();
    cutover_release_slot(task);
}

Verdict hook_plan(Task *task, Action *action)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    if (is_overdue(cutover))
        return fail_overdue(task, cutover);
    bool undoing = cutover->course == COURSE_UNDOING;
    if (!task->settings->hook || (undoing && !json_flag(task->vars, "hooked")))
        return NEXT;
    json_set_flag(task->vars, "hooked", true);
    g_autoptr(cJSON) input = cJSON_CreateObject();
    json_set(input, "tables", store_member_names(task->store, cutover->id));
    int64_t timeout = task->settings->hook_timeout, left = time_left(cutover);
    return run_program(action, g_strdup(task->settings->hook), g_strdup(cutover->phase),
                       json_print(input), left ? MIN(timeout, left + LOOK_AGAIN) : timeout);
}

Verdict hook_absorb(Task *task, const Outcome *outcome)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    if (outcome->status == OUTCOME_SUCCEEDED)
        return NEXT;
    if (is_overdue(cutover))
        return fail_overdue(task, cutover);
    if (task_should_stop(task))
        return AGAIN;
    if (!stage_of(task)->insists)
        return task_fail(task, CODE_HOOK_FAILED, "at `%s`, %s", cutover->phase, outcome->message);
    task_note(task, "HOOK_FAILED: at `%s`, %s", cutover->phase, outcome->message);
    return NEXT;
}
