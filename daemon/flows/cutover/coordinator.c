/* The coordinator, from the check to the commit. Any failure here leads to the undo. */
#include "daemon/flows/cutover/coordinator.h"

#include "daemon/flows/cutover/adopted_access.h"
#include "daemon/flows/cutover/catch_up.h"
#include "daemon/flows/cutover/check.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/cutover/endings.h"
#include "daemon/flows/cutover/estimate.h"
#include "daemon/flows/cutover/freeze.h"
#include "daemon/flows/cutover/hook.h"
#include "daemon/flows/cutover/jobs.h"
#include "daemon/flows/cutover/outcome.h"
#include "daemon/flows/cutover/preparation.h"
#include "daemon/flows/cutover/source.h"
#include "daemon/flows/cutover/stage.h"
#include "daemon/flows/cutover/undo_script.h"
#include "daemon/flows/flows.h"
#include "daemon/flows/migrate/migrate.h"
#include "daemon/flows/upkeep/prove.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/objects.h"
#include "daemon/targets/kind.h"

static Verdict fail_as(Task *task, const cJSON *problem)
{
    task_fail(task, code_parse(json_text(problem, "code")), "%s", json_text(problem, "message"));
    return task_advise(task, json_text(problem, "hint"));
}

/* A table that could not be admitted refuses its whole group. */
static Verdict open_cutover(Task *task, Cutover *cutover)
{
    if (!cutover->failure.code)
        return NEXT;
    failure_copy(&task->row.failure, &cutover->failure);
    return FAIL;
}

static char *advise_on_freeze(Task *task, const Cutover *cutover, const cJSON *verdict)
{
    int64_t ample = 2 * json_int(verdict, "expected_freeze_ms", 0) / MINUTE + 1;
    return g_strdup_printf(
        "Allow more time, with --max-freeze %" G_GINT64_FORMAT
        "m.%s%s To try within the limit all the same, add --accept FREEZE_TOO_LONG.",
        ample,
        json_flag(verdict, "proof_can_wait") ? " Or shorten the freeze with --proof after." : "",
        store_member_count(task->store, cutover->id) > 1 ? " Or take fewer tables." : "");
}

static cJSON *weigh_freeze(Task *task, const Cutover *cutover)
{
    cJSON *verdict = cJSON_CreateObject();
    int64_t bytes = add_cutover_forecast(task, cutover, verdict);
    int64_t expected = json_int(verdict, "expected_freeze_ms", -1);
    json_set_int(verdict, "max_freeze_ms", freeze_limit(task, cutover));
    if (expected > freeze_limit(task, cutover)) {
        g_autofree char *time = duration_format(expected), *size = size_format(bytes);
        g_autofree char *limit = duration_format(freeze_limit(task, cutover));
        g_autofree char *hint = advise_on_freeze(task, cutover, verdict);
        refusal_advise(task, verdict, CODE_FREEZE_TOO_LONG, hint,
                       "the freeze would take about %s, with %s to copy again, and the limit is %s",
                       time, size, limit);
    }
    return verdict;
}

static const cJSON *first_problem(const cJSON *findings)
{
    return cJSON_GetArrayItem(json_get(findings, "problems"), 0);
}

static void note_unverified(Task *task, Cutover *cutover)
{
    g_autoptr(GArray) ids = store_members_warned(task->store, cutover->id, CODE_NOT_VERIFIED);
    if (!ids->len)
        return;
    g_autoptr(Object) first = store_object(task->store, g_array_index(ids, int64_t, 0));
    g_autofree char *more = ids->len > 1 ? g_strdup_printf(" and %u more", ids->len - 1) : NULL;
    g_autofree char *note =
        g_strdup_printf("%s.%s%s: adopted, and never compared with the source. A cutover does not "
                        "compare them; `hoistctl verify` does",
                        first->source.schema, first->source.name, more ?: "");
    if (!json_contains(cutover->notes, note))
        json_append_text(cutover->notes, note);
}

static Verdict judge(Task *task, Cutover *cutover)
{
    note_unverified(task, cutover);
    cJSON *verdict = weigh_freeze(task, cutover);
    cJSON_Delete(report_of(task)->check);
    report_of(task)->check = verdict;
    int64_t culprit = store_member_with_problem(task->store, cutover->id);
    if (culprit >= 0) {
        g_autoptr(cJSON) findings = store_member_findings(task->store, cutover->id, culprit);
        report_of(task)->culprit = culprit;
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
    if (!cutover->options.dry_run)
        return NEXT;
    cutover_end(task, cutover);
    return DONE;
}

static const Flow *choose_copy(Task *task, const Cutover *cutover, Object *object)
{
    if (object_is_migrated(object))
        return target_kind(object)->is_hoists ? &flow_refresh : &flow_recheck_adopted;
    /* As a retry, so that it keeps the options that it was enqueued with. */
    Request request = {.command = "retry", .user = cutover->user};
    bool ready = enqueue_prepare(task->engine, &request, object, NULL);
    store_object_save(task->store, object);
    return ready ? &flow_migrate : NULL;
}

static const Flow *choose_preparation(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(cJSON) findings = store_member_findings(task->store, cutover->id, object->id);
    bool is_spared = json_flag(findings, "deferred") || json_flag(findings, "prepared");
    return is_spared ? NULL : choose_copy(task, cutover, object);
}

/* A synced Delta table shares its log, so nothing since the check can have left it behind. */
static const Flow *choose_last_copy(Task *task, const Cutover *cutover, Object *object)
{
    g_autoptr(cJSON) findings = store_member_findings(task->store, cutover->id, object->id);
    if (!object_is_delta(object) || !json_flag(findings, "prepared") || !cutover_runs_through(task))
        return choose_copy(task, cutover, object);
    return target_kind(object)->has_own_rows ? &flow_refresh_if_moved : NULL;
}

/* This only forecasts the last proof, to spare the readers a deprecation that would be undone. */
static const Flow *choose_early_proof(Task *task, const Cutover *cutover, Object *object)
{
    return target_kind(object)->is_hoists && cutover_runs_through(task) ? NULL : &flow_prove;
}

static const Flow *choose_last_proof(Task *task, const Cutover *cutover, Object *object)
{
    return cutover_runs_through(task) ? &flow_prove_at_a_glance : &flow_prove_both;
}

/* A migration can end without a failure, and yet leave its object manual, too large or waiting.
 * Before the lock, a source that will not keep still is no reason to stop: the lock is its cure. */
static Verdict require_targets(Task *task, Cutover *cutover)
{
    note_unverified(task, cutover); /* a migration can also end by adopting what it finds */
    int64_t id = store_member_unready(task->store, cutover->id, cutover->locked_at < 0);
    g_autoptr(Object) object = id < 0 ? NULL : store_object(task->store, id);
    if (!object)
        return NEXT;
    report_of(task)->culprit = id;
    if (!object->error.code)
        return task_fail(task, CODE_NOT_MIGRATED, "it is %s", state_names.names[object->state]);
    failure_copy(&task->row.failure, &object->error);
    return FAIL;
}

static bool is_to_be_held(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    return cutover->options.hold;
}

static Verdict hold(Task *task, Cutover *cutover)
{
    if (cutover->course == COURSE_FORWARD) {
        freeze_hold(task, cutover);
        cutover->course = COURSE_HELD;
        store_cutover_mark(task->store, cutover->id, CUTOVER_HELD, NULL);
        cutover_release_slot(task);
        cutover_answer(task, cutover, NULL);
    }
    if (!cutover->commit_asked)
        return PARK(0);
    /* Commits that shared a slot would all end late. Those that wait here are still held. */
    cutover->waits = store_commits_at_work(task->store) >= engine_slots(task->engine);
    if (cutover->waits)
        return PARK(10 * SECOND);
    freeze_resume(task, cutover);
    cutover->course = COURSE_FORWARD;
    task->row.holds_slot = true;
    store_cutover_mark(task->store, cutover->id, CUTOVER_RUNNING, NULL);
    return NEXT;
}

static Verdict commit(Task *task, Cutover *cutover)
{
    if (!warehouse_ready(engine_warehouse(task->engine))) /* its clock is not known yet */
        return SLEEP(LOOK_AGAIN);
    g_autofree char *purge_after = cutover_purge_after(task);
    store_cutover_mark(task->store, cutover->id, CUTOVER_COMMITTED, purge_after);
    cutover->course = COURSE_COMMITTED;
    cutover->was_committed = true;
    cutover_record_commit(task, cutover);
    freeze_lift_limit(cutover);
    return NEXT;
}

static Verdict turn_to_undo(Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    if (task_failure_code(task) == CODE_CANCELLED && cutover->rollback.user)
        task_fail(task, CODE_ROLLED_BACK, "%s rolled it back during `%s`", cutover->rollback.user,
                  cutover->phase ?: "check");
    cutover_take_failure(task, cutover);
    cutover->course = COURSE_UNDOING;
    cutover->waits = false;
    freeze_resume(task, cutover);
    freeze_lift_limit(cutover);
    store_cutover_save(task->store, cutover);
    task->row.rank = RANK_UNDO;
    return RETURN;
}

static const Stage opening = STAGE("open_cutover", .phase = "check", .decide = open_cutover);
static const Stage check_tables = FAN_OUT("check_tables", .flow = &flow_check_table);
static const Stage check_jobs = FAN_OUT("check_jobs", .flow = &flow_check_job, .jobs = JOBS_ALL);
static const Stage judging = STAGE("judge_cutover", .decide = judge);
static const Step hook_check = HOOK("hook_check");

static const Stage prepare =
    FAN_OUT("prepare", .phase = "prepare", .choose = choose_preparation, .lenient = true);
static const Stage prepared = STAGE("prepared", .decide = require_targets);
static const Stage open_adopted = FAN_OUT("open_adopted", .choose = choose_adopted_opening);
static const Step hook_prepare = HOOK("hook_prepare");

static const Stage freeze = STAGE("freeze", .phase = "lock", .decide = stage_freeze);
static const Stage record_tables = FAN_OUT("record_tables", .flow = &flow_record_table);
static const Stage record_jobs = FAN_OUT("record_jobs", .flow = &flow_record_job, .jobs = JOBS_ALL);
static const Stage save_undo = STAGE("save_undo", .decide = undo_script_save);
static const Stage pause_writers =
    FAN_OUT("pause_writers", .flow = &flow_pause_job, .jobs = JOBS_WRITERS);
static const Stage lock_tables = FAN_OUT("lock_tables", .flow = &flow_lock_table);
static const Step hook_lock = HOOK("hook_lock");

static const Stage copy = FAN_OUT("copy_tables", .phase = "copy", .choose = choose_last_copy);
static const Stage copied = STAGE("copied", .decide = require_targets);
static const Stage open_adopted_since =
    FAN_OUT("open_adopted_since", .choose = choose_adopted_opening);
static const Step hook_copy = HOOK("hook_copy");

static const Stage repoint_writes = FAN_OUT("repoint_writes", .phase = "repoint_writes",
                                            .flow = &flow_repoint_job, .jobs = JOBS_WRITERS);
static const Step hook_writes = HOOK("hook_repoint_writes");
static const Stage repoint_reads = FAN_OUT("repoint_reads", .phase = "repoint_reads",
                                           .flow = &flow_repoint_job, .jobs = JOBS_READERS);
static const Step hook_reads = HOOK("hook_repoint_reads");
static const Stage holding = STAGE("hold", .decide = hold);

static const Stage prove = FAN_OUT("prove_tables", .phase = "prove", .choose = choose_early_proof);
static const Stage deprecate =
    FAN_OUT("deprecate", .phase = "deprecate", .flow = &flow_deprecate_table);
static const Step hook_deprecate = HOOK("hook_deprecate");
static const Stage prove_again =
    FAN_OUT("prove_again", .phase = "prove", .choose = choose_last_proof);
static const Step hook_prove = HOOK("hook_prove");

/* The sources are locked, and the targets have no write grants yet. */
static const Evidence evidence_all_proved = {
    .look = {.name = "all_proved", .lines = LINES({.step = &prove_again.step})},
    .ageless = true,
};

static const Stage committing = {
    .step = {.name = "commit",
             .effect = EFFECT_NONE,
             .plan = stage_plan,
             .needs = EVIDENCE(&evidence_all_proved)},
    .phase = "commit",
    .decide = commit,
};

const Flow flow_cutover = {
    .name = "cutover",
    .lines =
        LINES({.step = &opening.step}, {.step = &check_tables.step}, {.step = &check_jobs.step},
              {.step = &judging.step}, {.step = &hook_check, .when = has_hook},

              {.step = &step_begin_rounds}, {.step = &prepare.step}, {.call = &catch_up},
              {.step = &prepared.step}, {.step = &open_adopted.step},
              {.step = &hook_prepare, .when = has_hook},

              {.step = &freeze.step}, {.step = &record_tables.step}, {.step = &record_jobs.step},
              {.step = &save_undo.step}, {.step = &pause_writers.step}, {.step = &lock_tables.step},
              {.step = &hook_lock, .when = has_hook},

              {.step = &copy.step}, {.step = &copied.step}, {.step = &open_adopted_since.step},
              {.step = &hook_copy, .when = has_hook},

              {.step = &repoint_writes.step}, {.step = &hook_writes, .when = has_hook},
              {.step = &repoint_reads.step}, {.step = &hook_reads, .when = has_hook},
              {.step = &holding.step, .when = is_to_be_held},

              {.step = &prove.step}, {.step = &deprecate.step},
              {.step = &hook_deprecate, .when = has_hook}, {.look = &evidence_all_proved},
              {.step = &hook_prove, .when = has_hook}, {.step = &committing.step}),
    .rescue = turn_to_undo,
};

/* ---- From one course to the next ---- */

static const Flow *pick_course(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    switch (cutover->course) {
    case COURSE_COMMITTED:
        return &flow_cutover_forward;
    case COURSE_RECALLING:
        return &flow_cutover_recall;
    case COURSE_UNDOING:
        return &flow_cutover_undo;
    default:
        return &flow_cutover;
    }
}

static const Choice follow_course = {.name = "course", .pick = pick_course};

static bool has_not_ended(const Task *task)
{
    g_autoptr(Cutover) cutover = store_cutover(task->store, task->order->cutover_id);
    return cutover && cutover->task_id == task->row.id;
}

const Flow flow_coordinate = {
    .name = "coordinate",
    .lines = LINES({.choose = &follow_course, .as_long_as = has_not_ended}),
};

void cutover_start(Engine *engine, Cutover *cutover)
{
    cutover->task_id = task_add(
        engine, &(NewTask){.flow = &flow_coordinate,
                           .rank = cutover->course == COURSE_FORWARD ? RANK_LOOK : RANK_UNDO,
                           .order = &(Order){.cutover_id = cutover->id}});
}
