/* The coordinator, from the check to the commit. Any failure here leads to the undo. */
#include "common/units.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/store/objects.h"

static Verdict fail_as(Task *task, const cJSON *problem)
{
    return task_fail(task, code_parse(json_text(problem, "code")), "%s",
                     json_text(problem, "message"));
}

/* A table that could not be admitted refuses its whole group. */
static Verdict open_cutover(Task *task, Cutover *cutover)
{
    if (!cutover->failure.code)
        return NEXT;
    failure_copy(&task->row.failure, &cutover->failure);
    return FAIL;
}

static cJSON *weigh_freeze(Task *task, const Cutover *cutover)
{
    cJSON *verdict = cJSON_CreateObject();
    int64_t bytes = store_member_busy_bytes(task->store, cutover->id);
    int64_t expected =
        engine_estimate(task->engine, store_member_count(task->store, cutover->id), bytes);
    json_set_int(verdict, "max_freeze_ms", cutover_max_freeze(task));
    if (expected >= 0)
        json_set_int(verdict, "expected_freeze_ms", expected);
    if (expected > cutover_max_freeze(task)) {
        g_autofree char *time = duration_format(expected), *size = size_format(bytes);
        g_autofree char *limit = duration_format(cutover_max_freeze(task));
        refusal_add(task, verdict, CODE_FREEZE_TOO_LONG,
                    "the freeze would take about %s, with %s to copy again, and the limit is %s",
                    time, size, limit);
    }
    return verdict;
}

static const cJSON *first_problem(const cJSON *findings)
{
    return cJSON_GetArrayItem(json_get(findings, "problems"), 0);
}

static Verdict judge(Task *task, Cutover *cutover)
{
    cJSON *verdict = weigh_freeze(task, cutover);
    json_set(task->vars, "verdict", verdict);
    int64_t culprit = store_member_with_problem(task->store, cutover->id);
    if (culprit >= 0) {
        g_autoptr(cJSON) findings = store_member_findings(task->store, cutover->id, culprit);
        json_set_int(task->vars, "culprit", culprit);
        return fail_as(task, findings);
    }
    g_autoptr(GPtrArray) jobs = store_cutover_jobs(task->store, cutover->id);
    for (guint i = 0; i < jobs->len; i++) {
        const cJSON *problem = first_problem(((CutoverJob *)jobs->pdata[i])->findings);
        if (problem)
            return fail_as(task, problem);
    }
    if (first_problem(verdict))
        return fail_as(task, first_problem(verdict));
    if (!json_flag(cutover->options, "dry_run"))
        return NEXT;
    cutover_end(task, cutover);
    return DONE;
}

static const Flow *choose_copy(Task *task, const Cutover *cutover, Object *object)
{
    if (object_is_migrated(object))
        return &flow_refresh;
    /* As a retry, so that it keeps the options that it was enqueued with. */
    Request request = {.command = "retry", .user = cutover->user};
    bool ready = enqueue_prepare(task->engine, &request, object, NULL);
    store_object_save(task->store, object);
    return ready ? &flow_migrate : NULL;
}

static const Flow *choose_preparation(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(cJSON) findings = store_member_findings(task->store, cutover->id, object->id);
    return json_flag(findings, "deferred") ? NULL : choose_copy(task, cutover, object);
}

/* A migration can end without a failure, and yet leave its object manual, too large or waiting.
 * Before the lock, a source that will not keep still is no reason to stop: the lock is its cure. */
static Verdict require_targets(Task *task, Cutover *cutover)
{
    int64_t id = store_member_unready(task->store, cutover->id, cutover->locked_at < 0);
    g_autoptr(Object) object = id < 0 ? NULL : store_object(task->store, id);
    if (!object)
        return NEXT;
    json_set_int(task->vars, "culprit", id);
    if (!object->error.code)
        return task_fail(task, CODE_NOT_MIGRATED, "it is %s", state_names.names[object->state]);
    failure_copy(&task->row.failure, &object->error);
    return FAIL;
}

/* `commit` signals `vars.commit`. The time for which it was held does not count. */
static Verdict hold(Task *task, Cutover *cutover)
{
    if (!json_flag(cutover->options, "hold"))
        return NEXT;
    if (cutover->course == COURSE_FORWARD) {
        json_set_int(task->vars, "time_left", cutover->deadline - clock_wall());
        cutover->deadline = -1;
        cutover->course = COURSE_HELD;
        store_cutover_mark(task->store, cutover->id, CUTOVER_HELD, NULL);
        cutover_release_slot(task);
        cutover_answer(task, cutover, NULL);
    }
    if (!json_flag(task->vars, "commit"))
        return PARK(0);
    cutover->deadline = clock_wall() + json_int(task->vars, "time_left", 0);
    cutover->course = COURSE_FORWARD;
    task->row.holds_slot = true;
    store_cutover_mark(task->store, cutover->id, CUTOVER_RUNNING, NULL);
    return NEXT;
}

static Verdict commit(Task *task, Cutover *cutover)
{
    Warehouse *warehouse = engine_warehouse(task->engine);
    if (!warehouse_ready(warehouse)) /* its clock is not known yet */
        return SLEEP(LOOK_AGAIN);
    g_autofree char *purge_after =
        time_format(warehouse_now(warehouse) + task->settings->retention);
    store_cutover_mark(task->store, cutover->id, CUTOVER_COMMITTED, purge_after);
    cutover->course = COURSE_COMMITTED;
    cutover->deadline = -1;
    return SWITCH(&flow_cutover_forward, NULL);
}

static Verdict rescue(Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    if (code_parse(task->row.failure.code) == CODE_CANCELLED &&
        json_text(task->vars, "rolled_back_by"))
        task_fail(task, CODE_ROLLED_BACK, "%s rolled it back during `%s`",
                  json_text(task->vars, "rolled_back_by"), cutover->phase ?: "check");
    cutover_take_failure(task, cutover);
    cutover->course = COURSE_UNDOING;
    cutover->deadline = -1;
    cutover->waits = false;
    store_cutover_save(task->store, cutover);
    task->row.rank = RANK_UNDO;
    return SWITCH(&flow_cutover_undo, NULL);
}

static const Stage opening = STAGE("open_cutover", "check", open_cutover);
static const Stage check_tables = FAN_OUT("check_tables", .flow = &flow_check_table);
static const Stage check_jobs = FAN_OUT("check_jobs", .flow = &flow_check_job, .jobs = JOBS_ALL);
static const Stage judging = STAGE("judge_cutover", .decide = judge);
static const Stage check_hook = HOOK("hook_check");

static const Stage prepare =
    FAN_OUT("prepare", .phase = "prepare", .choose = choose_preparation, .lenient = true);
static const Stage prepared = STAGE("prepared", .decide = require_targets);
static const Stage prepare_hook = HOOK("hook_prepare");

static const Stage freeze = STAGE("freeze", "lock", stage_freeze);
static const Stage record_tables = FAN_OUT("record_tables", .flow = &flow_record_table);
static const Stage record_jobs = FAN_OUT("record_jobs", .flow = &flow_record_job, .jobs = JOBS_ALL);
static const Stage save_undo = STAGE("save_undo", .decide = undo_script_save);
static const Stage pause_writers =
    FAN_OUT("pause_writers", .flow = &flow_pause_job, .jobs = JOBS_WRITERS);
static const Stage lock_tables = FAN_OUT("lock_tables", .flow = &flow_lock_table);
static const Stage lock_hook = HOOK("hook_lock");

static const Stage copy = FAN_OUT("copy_tables", .phase = "copy", .choose = choose_copy);
static const Stage copied = STAGE("copied", .decide = require_targets);
static const Stage copy_hook = HOOK("hook_copy");

static const Stage writes = FAN_OUT("repoint_writes", .phase = "repoint_writes",
                                    .flow = &flow_repoint_job, .jobs = JOBS_WRITERS);
static const Stage writes_hook = HOOK("hook_repoint_writes");
static const Stage reads = FAN_OUT("repoint_reads", .phase = "repoint_reads",
                                   .flow = &flow_repoint_job, .jobs = JOBS_READERS);
static const Stage reads_hook = HOOK("hook_repoint_reads");
static const Stage holding = STAGE("hold", .decide = hold);

static const Stage prove = FAN_OUT("prove_tables", .phase = "prove", .flow = &flow_prove);
static const Stage deprecate =
    FAN_OUT("deprecate", .phase = "deprecate", .flow = &flow_deprecate_table);
static const Stage deprecate_hook = HOOK("hook_deprecate");
static const Stage prove_again = FAN_OUT("prove_again", .phase = "prove", .flow = &flow_prove);
static const Stage prove_hook = HOOK("hook_prove");
static const Stage committing = STAGE("commit", "commit", commit);

const Flow flow_cutover = {
    "cutover",
    STEPS(&opening.step, &check_tables.step, &check_jobs.step, &judging.step, &check_hook.step,
          &prepare.step, &prepared.step, &prepare_hook.step, &freeze.step, &record_tables.step,
          &record_jobs.step, &save_undo.step, &pause_writers.step, &lock_tables.step,
          &lock_hook.step, &copy.step, &copied.step, &copy_hook.step, &writes.step,
          &writes_hook.step, &reads.step, &reads_hook.step, &holding.step, &prove.step,
          &deprecate.step, &deprecate_hook.step, &prove_again.step, &prove_hook.step,
          &committing.step),
    .rescue = rescue,
};
