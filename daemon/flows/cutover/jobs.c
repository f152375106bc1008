/* A job's `record` holds `undo`, an update for the saved script, and the `edits` that were made to
 * its parameters. Its `pauses` hold `triggers` from before Hoist paused it until it is resumed. */
#include "daemon/flows/cutover/jobs.h"

#include "common/refs/refs.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/shared/pages.h"
#include "daemon/plan/jobs.h"
#include "daemon/store/cutovers.h"
#include "daemon/store/objects.h"
#include "daemon/targets/phase.h"

#define JOBS "/api/2.2/jobs/"

enum { MAX_UPDATES = 3, FIRST_POLL = 100, LONGEST_POLL = 3 * SECOND };

CutoverJob *job_of(const Task *task)
{
    CutoverJob *job = store_cutover_job(task->store, task->order->job);
    if (job)
        return job;
    store_report_damage(task->store, "a task names a job that is in no cutover");
    job = cutover_job_new();
    job->job_id = g_strdup("0");
    return job;
}

static const RecordType as_read_type = {
    .name = "job",
    .size = sizeof(JobAsRead),
    .fields = FIELDS(FIELD(JobAsRead, settings, OBJECT), FIELD(JobAsRead, run_as, TEXT)),
};

JobAsRead *job_as_read(const Task *task)
{
    return task_record(task, &as_read_type);
}

typedef struct {
    int64_t updates;
    bool settled; /* it reads as it should */
    bool idle;    /* it has no run */
    bool must_stop, stopped;
    int64_t poll;
} Changing;

static const RecordType changing_type = {
    .name = "job_change",
    .size = sizeof(Changing),
    .fields = FIELDS(FIELD(Changing, updates, COUNT), FIELD(Changing, settled, FLAG),
                     FIELD(Changing, idle, FLAG), FIELD(Changing, must_stop, FLAG),
                     FIELD(Changing, stopped, FLAG), FIELD(Changing, poll, COUNT)),
};

static Changing *changing_of(const Task *task)
{
    return task_record(task, &changing_type);
}

static const cJSON *settings_of(const Task *task)
{
    return job_as_read(task)->settings;
}

/* Raw, since a double cannot hold every id. It was checked to be digits. */
static cJSON *body_for(const CutoverJob *job)
{
    cJSON *body = cJSON_CreateObject();
    json_set(body, "job_id", cJSON_CreateRaw(job->job_id));
    return body;
}

typedef struct {
    const Task *task;
    GArray *named;
    Object *found;
    RefName name;
} Lookup;

static const RefName *name_member(Lookup *lookup, int64_t id, bool target)
{
    g_clear_pointer(&lookup->found, object_free);
    lookup->found = id < 0 ? NULL : store_object(lookup->task->store, id);
    if (!lookup->found)
        return NULL;
    const TableName *name = target ? &lookup->found->target : &lookup->found->source;
    lookup->name = (RefName){name->catalog, name->schema, name->name};
    return name->catalog ? &lookup->name : NULL;
}

static const RefName *to_target(const RefName *name, void *data)
{
    Lookup *lookup = data;
    if (!text_equal(name->catalog, HIVE_CATALOG))
        return NULL;
    int64_t id = store_member_by_source(lookup->task->store, lookup->task->order->cutover_id,
                                        name->schema, name->table);
    bool known = id < 0 || !lookup->named;
    for (guint i = 0; !known && i < lookup->named->len; i++)
        known = g_array_index(lookup->named, int64_t, i) == id;
    if (!known)
        g_array_append_val(lookup->named, id);
    return name_member(lookup, id, true);
}

static const RefName *to_source(const RefName *name, void *data)
{
    Lookup *lookup = data;
    TableName target = {(char *)name->catalog, (char *)name->schema, (char *)name->table};
    return name_member(
        lookup,
        store_member_by_target(lookup->task->store, lookup->task->order->cutover_id, &target),
        false);
}

cJSON *job_repoint_members(Task *task, cJSON *edits, GArray *named)
{
    Lookup lookup = {task, named};
    cJSON *update = job_repoint(settings_of(task), to_target, &lookup, edits);
    g_clear_pointer(&lookup.found, object_free);
    return update;
}

static cJSON *restore_members(Task *task, const cJSON *settings, const cJSON *edits)
{
    Lookup lookup = {task};
    cJSON *update = job_restore(settings, edits, to_source, &lookup);
    g_clear_pointer(&lookup.found, object_free);
    return update;
}

/* `call` ends where the job's id follows. */
static Verdict run_job_page(Task *task, Action *action, const char *call)
{
    g_autoptr(CutoverJob) job = job_of(task);
    return run_page(task, action, g_strconcat(JOBS, call, job->job_id, NULL));
}

static Verdict plan_read(Task *task, Action *action)
{
    return run_job_page(task, action, "get?job_id=");
}

static Verdict call_failed(Task *task, const Outcome *outcome)
{
    g_autoptr(CutoverJob) job = job_of(task);
    return task_fail(task, outcome_code(outcome), "job %s: %s", job->job_id, outcome->message);
}

/* Only here is it the job that does not exist: an update says the same of a job's cluster. */
static Verdict read_failed(Task *task, const Outcome *outcome)
{
    if (outcome->http_status != 404 && !text_mentions(outcome->message, "does not exist"))
        return call_failed(task, outcome);
    g_autoptr(CutoverJob) job = job_of(task);
    g_autoptr(Cutover) cutover = cutover_of(task);
    if (cutover->course == COURSE_FORWARD)
        return task_fail(task, CODE_JOB_NOT_FOUND, "job %s does not exist", job->job_id);
    task_note(task, "job %s has been deleted", job->job_id);
    return DONE;
}

static Verdict absorb_read(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return read_failed(task, outcome);
    if (is_first_page(task))
        text_set(&job_as_read(task)->run_as, json_text(outcome->reply, "run_as_user_name"));
    job_add_page(job_as_read(task)->settings, json_get(outcome->reply, "settings"));
    return turn_page(task, outcome) ? AGAIN : NEXT;
}

static const Step step_read_job = {
    .name = "read_job",
    .effect = EFFECT_READ,
    .plan = plan_read,
    .absorb = absorb_read,
    .absorbs_failure = true,
};

const Evidence evidence_job_settings = {
    .look = {.name = "job_settings",
             .cursor = &as_read_type,
             .lines = LINES({.step = &step_read_job})},
};

static Verdict plan_record(Task *task, Action *action)
{
    g_autoptr(CutoverJob) job = job_of(task);
    g_autoptr(cJSON) edits = cJSON_CreateObject();
    g_autoptr(cJSON) repointed = job_repoint_members(task, edits, NULL);
    g_autoptr(cJSON) restored = repointed ? restore_members(task, repointed, edits) : NULL;
    cJSON *undo = job->writes ? job_triggers(settings_of(task)) : cJSON_CreateObject();
    job_add_page(undo, restored);
    json_set(job->record, "undo", undo);
    store_cutover_job_save(task->store, job);
    return DONE;
}

static const Step step_record = {
    .name = "record_job",
    .effect = EFFECT_NONE,
    .plan = plan_record,
};

/* `change` returns the new settings, or NULL if the job has them. What the undo needs goes into
 * `job`, which is committed before the update is sent. */
typedef struct {
    Step step;
    cJSON *(*change)(Task *task, CutoverJob *job);
} Update;

static cJSON *change_to_targets(Task *task, CutoverJob *job)
{
    return job_repoint_members(task, json_object_at(job->record, "edits"), NULL);
}

static cJSON *change_to_sources(Task *task, CutoverJob *job)
{
    return restore_members(task, settings_of(task), json_get(job->record, "edits"));
}

static cJSON *change_to_paused(Task *task, CutoverJob *job)
{
    if (!json_get(job->pauses, "triggers"))
        json_set(job->pauses, "triggers", job_triggers(settings_of(task)));
    return job_pause(settings_of(task));
}

static cJSON *change_to_resumed(Task *task, CutoverJob *job)
{
    cJSON *update = job_resume(settings_of(task), json_get(job->pauses, "triggers"));
    if (!update)
        json_unset(job->pauses, "triggers");
    return update;
}

static Verdict plan_update(Task *task, Action *action)
{
    g_autoptr(CutoverJob) job = job_of(task);
    g_autoptr(cJSON) update = ((const Update *)task->step)->change(task, job);
    store_cutover_job_save(task->store, job);
    changing_of(task)->settled = !update;
    if (!update)
        return NEXT;
    if (changing_of(task)->updates >= MAX_UPDATES)
        return task_fail(task, CODE_JOB_UNCHANGED, "job %s takes the update, but does not show it",
                         job->job_id);
    g_autoptr(cJSON) body = body_for(job);
    json_set(body, "new_settings", g_steal_pointer(&update));
    return run_rest(action, "POST", g_strdup(JOBS "update"), body);
}

static Verdict absorb_update(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return call_failed(task, outcome);
    changing_of(task)->updates++;
    task_forget(task, &evidence_job_settings); /* to read it back */
    return NEXT;
}

static bool is_unsettled(const Task *task)
{
    return !changing_of(task)->settled;
}

#define UPDATE(change_)                                                                    \
    {                                                                                      \
        .step = {.name = "update_job",                                                     \
                 .effect = EFFECT_REPEATABLE,                                              \
                 .plan = plan_update,                                                      \
                 .absorb = absorb_update,                                                  \
                 .absorbs_failure = true,                                                  \
                 .needs = EVIDENCE(&evidence_cutover_is_current, &evidence_job_settings)}, \
        .change = change_                                                                  \
    }

static const Update pausing = UPDATE(change_to_paused);
static const Update repointing = UPDATE(change_to_targets);
static const Update restoring = UPDATE(change_to_sources);
static const Update resuming = UPDATE(change_to_resumed);

static Verdict plan_runs(Task *task, Action *action)
{
    return run_job_page(task, action, "runs/list?active_only=true&limit=25&job_id=");
}

static Verdict absorb_runs(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return call_failed(task, outcome);
    const cJSON *runs = json_get(outcome->reply, "runs"), *run = NULL;
    Changing *changing = changing_of(task);
    if (cJSON_GetArraySize(runs) == 0) {
        changing->idle = !turn_page(task, outcome);
        return changing->idle ? NEXT : AGAIN;
    }
    pages_abandon(task);
    g_autoptr(Cutover) cutover = cutover_of(task);
    cJSON_ArrayForEach (run, runs)
        changing->must_stop |=
            cutover_options(cutover)->stop_runs &&
            !text_equal(json_text(json_get(run, "state"), "life_cycle_state"), "TERMINATING");
    changing->poll = CLAMP(2 * changing->poll, FIRST_POLL, LONGEST_POLL);
    return changing->must_stop ? NEXT : SLEEP(changing->poll);
}

static const Step step_runs = {
    .name = "await_runs",
    .effect = EFFECT_READ,
    .plan = plan_runs,
    .absorb = absorb_runs,
    .absorbs_failure = true,
};

static Verdict plan_stop(Task *task, Action *action)
{
    if (changing_of(task)->stopped) { /* they take a moment to show it */
        changing_of(task)->stopped = false;
        return SLEEP(SECOND);
    }
    g_autoptr(CutoverJob) job = job_of(task);
    g_autoptr(cJSON) body = body_for(job);
    return run_rest(action, "POST", g_strdup(JOBS "runs/cancel-all"), body);
}

static Verdict absorb_stop(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return call_failed(task, outcome);
    changing_of(task)->stopped = true;
    changing_of(task)->must_stop = false;
    return NEXT;
}

static const Step step_stop = {
    .name = "stop_runs",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_stop,
    .absorb = absorb_stop,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_cutover_is_current),
};

static bool must_stop_runs(const Task *task)
{
    return changing_of(task)->must_stop;
}

static bool may_be_running(const Task *task)
{
    return !changing_of(task)->idle;
}

static const Sequence end_runs = {
    .name = "end_runs",
    .lines = LINES({.step = &step_runs}, {.step = &step_stop, .when = must_stop_runs}),
};

static bool is_still_repointed(const Task *task)
{
    g_autoptr(CutoverJob) job = job_of(task);
    return json_get(job->record, "edits") && is_unsettled(task);
}

static bool is_still_paused(const Task *task)
{
    g_autoptr(CutoverJob) job = job_of(task);
    return json_get(job->pauses, "triggers");
}

bool some_job_is_paused(const Task *task)
{
    g_autoptr(GPtrArray) jobs = store_cutover_jobs(task->store, task->order->cutover_id);
    for (guint i = 0; i < jobs->len; i++)
        if (json_get(((CutoverJob *)jobs->pdata[i])->pauses, "triggers"))
            return true;
    return false;
}

const Flow flow_record_job = {
    .name = "record_job",
    .lines = LINES({.look = &evidence_job_settings}, {.step = &step_record}),
};

const Flow flow_pause_job = {
    .name = "pause_job",
    .lines = LINES({.step = &pausing.step, .as_long_as = is_unsettled},
                   {.call = &end_runs, .as_long_as = may_be_running}),
};

const Flow flow_repoint_job = {
    .name = "repoint_job",
    .lines = LINES({.step = &repointing.step, .as_long_as = is_unsettled}),
};

const Flow flow_restore_job = {
    .name = "restore_job",
    .lines = LINES({.step = &restoring.step, .as_long_as = is_still_repointed}),
};

const Flow flow_resume_job = {
    .name = "resume_job",
    .lines = LINES({.step = &resuming.step, .as_long_as = is_still_paused}),
};
