/* Changing one job. The API has no version check, so each change is worked out from a fresh
 * reading, and read back.
 *
 * A job's `record` holds `undo`, an update for the saved script, and the `edits` that were made to
 * its parameters. Its `pauses` hold `triggers` from before Hoist paused it until it is resumed. */
#include "common/units.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/plan/jobs.h"
#include "daemon/store/objects.h"

#define JOBS "/api/2.2/jobs/"

enum { MAX_UPDATES = 3, FIRST_POLL = 100, LONGEST_POLL = 3 * SECOND };

CutoverJob *job_of(const Task *task)
{
    CutoverJob *job = store_cutover_job(task->store, json_int(task->vars, "job", -1));
    if (job)
        return job;
    store_report_damage(task->store, "a task names a job that is in no cutover");
    job = cutover_job_new();
    job->job_id = g_strdup("0");
    return job;
}

static const cJSON *settings_of(const Task *task)
{
    return json_get(task->vars, "settings");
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
    int64_t id = store_member_by_source(lookup->task->store, cutover_id_of(lookup->task),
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
        lookup, store_member_by_target(lookup->task->store, cutover_id_of(lookup->task), &target),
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
static Verdict run_page(Task *task, Action *action, const char *call)
{
    g_autoptr(CutoverJob) job = job_of(task);
    const char *token = json_text(task->vars, "page");
    g_autofree char *escaped = token ? g_uri_escape_string(token, NULL, FALSE) : NULL;
    return run_rest(
        action, "GET",
        g_strconcat(JOBS, call, job->job_id, token ? "&page_token=" : "", escaped, NULL), NULL);
}

/* Whether there is another. */
static bool turn_page(Task *task, const Outcome *outcome)
{
    const char *token = json_text(outcome->reply, "next_page_token");
    bool more = !text_empty(token) && !text_equal(token, json_text(task->vars, "page"));
    json_set_text(task->vars, "page", more ? token : NULL);
    return more;
}

static Verdict plan_read(Task *task, Action *action)
{
    return run_page(task, action, "get?job_id=");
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
    if (!json_text(task->vars, "page")) {
        json_unset(task->vars, "settings");
        json_set_text(task->vars, "run_as", json_text(outcome->reply, "run_as_user_name"));
    }
    job_add_page(json_object_at(task->vars, "settings"), json_get(outcome->reply, "settings"));
    return turn_page(task, outcome) ? AGAIN : NEXT;
}

static Verdict plan_read_edited(Task *task, Action *action)
{
    g_autoptr(CutoverJob) job = job_of(task);
    return json_get(job->record, "edits") ? plan_read(task, action) : DONE;
}

static Verdict plan_read_paused(Task *task, Action *action)
{
    g_autoptr(CutoverJob) job = job_of(task);
    return json_get(job->pauses, "triggers") ? plan_read(task, action) : DONE;
}

const Step step_read_job = {"read_job", EFFECT_READ, plan_read, absorb_read, true};
static const Step step_read_edited = {"read_job", EFFECT_READ, plan_read_edited, absorb_read, true};
static const Step step_read_paused = {"read_job", EFFECT_READ, plan_read_paused, absorb_read, true};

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

static const Step step_record = {"record_job", EFFECT_NONE, plan_record};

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
    if (!update)
        return NEXT;
    if (json_int(task->vars, "updates", 0) >= MAX_UPDATES)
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
    json_set_int(task->vars, "updates", json_int(task->vars, "updates", 0) + 1);
    return GOTO(task->flow->steps[0]); /* to read it back */
}

#define UPDATE(change)                                                              \
    {                                                                               \
        {"update_job", EFFECT_REPEATABLE, plan_update, absorb_update, true}, change \
    }
static const Update pausing = UPDATE(change_to_paused);
static const Update repointing = UPDATE(change_to_targets);
static const Update restoring = UPDATE(change_to_sources);
static const Update resuming = UPDATE(change_to_resumed);

static Verdict plan_runs(Task *task, Action *action)
{
    return run_page(task, action, "runs/list?active_only=true&limit=25&job_id=");
}

static Verdict absorb_runs(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return call_failed(task, outcome);
    const cJSON *runs = json_get(outcome->reply, "runs"), *run = NULL;
    if (cJSON_GetArraySize(runs) == 0)
        return turn_page(task, outcome) ? AGAIN : DONE;
    json_unset(task->vars, "page");
    cJSON_ArrayForEach (run, runs)
        if (task_option(task, "stop_runs") &&
            !text_equal(json_text(json_get(run, "state"), "life_cycle_state"), "TERMINATING"))
            return NEXT;
    int64_t delay = MIN(2 * json_int(task->vars, "poll", FIRST_POLL / 2), LONGEST_POLL);
    json_set_int(task->vars, "poll", delay);
    return SLEEP(delay);
}

static const Step step_runs = {"await_runs", EFFECT_READ, plan_runs, absorb_runs, true};

static Verdict plan_stop(Task *task, Action *action)
{
    if (json_flag(task->vars, "stopped")) { /* they take a moment to show it */
        json_unset(task->vars, "stopped");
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
    json_set_flag(task->vars, "stopped", true);
    return GOTO(&step_runs);
}

static const Step step_stop = {"stop_runs", EFFECT_REPEATABLE, plan_stop, absorb_stop, true};

const Flow flow_record_job = {"record_job", STEPS(&step_read_job, &step_record)};
const Flow flow_pause_job = {"pause_job",
                             STEPS(&step_read_job, &pausing.step, &step_runs, &step_stop)};
const Flow flow_repoint_job = {"repoint_job", STEPS(&step_read_job, &repointing.step)};
const Flow flow_restore_job = {"restore_job", STEPS(&step_read_edited, &restoring.step)};
const Flow flow_resume_job = {"resume_job", STEPS(&step_read_paused, &resuming.step)};
