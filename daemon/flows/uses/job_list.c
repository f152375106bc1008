#include "daemon/flows/uses/job_list.h"

#include "daemon/flows/shared/pages.h"
#include "daemon/flows/uses/read_job.h"
#include "daemon/looks/uses.h"
#include "daemon/plan/jobs.h"
#include "daemon/plan/selection.h"
#include "daemon/plan/uses.h"
#include "daemon/store/uses.h"

typedef struct {
    char *trouble;
    int64_t after; /* the number of the last job that has been weighed for reading */
} Listing;

static const RecordType listing_type = {
    .name = "job_list",
    .size = sizeof(Listing),
    .fields = FIELDS(FIELD(Listing, trouble, TEXT), FIELD(Listing, after, COUNT)),
};

static Listing *listing_of(const Task *task)
{
    return task_record(task, &listing_type);
}

const char *why_jobs_are_unlisted(const Task *task)
{
    return listing_of(task)->trouble;
}

/* ---- The list ---- */

static Verdict plan_list(Task *task, Action *action)
{
    return run_page(task, action, g_strdup("/api/2.2/jobs/list?limit=100&expand_tasks=true"));
}

static void keep_job(Task *task, const cJSON *job)
{
    const cJSON *settings = json_get(job, "settings");
    g_autofree char *id = id_text(job, "job_id"), *text = json_print(settings);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    ListedJob listed = {.id = id,
                        .name = json_text(settings, "name"),
                        .digest = digest,
                        .continuous = job_runs_continuously(settings),
                        .is_long = json_flag(job, "has_more")};
    if (!is_job_id(id))
        return;
    store_job_listed(task->store, &listed, task->row.id);
    job_keep_parameter_uses(task->store, id, settings, !listed.is_long);
}

static Verdict absorb_list(Task *task, const Outcome *outcome)
{
    const cJSON *job;
    cJSON_ArrayForEach (job, json_get(outcome->reply, "jobs"))
        keep_job(task, job);
    if (turn_page(task, outcome))
        return AGAIN;
    store_jobs_all_listed(task->store, task->row.id);
    return NEXT;
}

static const Step step_list = {
    .name = "list_jobs",
    .effect = EFFECT_READ,
    .plan = plan_list,
    .absorb = absorb_list,
};

/* ---- Their code ---- */

static bool bears_on(const cJSON *job, const Selection *selection)
{
    const cJSON *database;
    cJSON_ArrayForEach (database, json_get(job, "databases"))
        if (selection && selection_reaches(selection, database->valuestring))
            return true;
    return false;
}

static bool is_to_be_read(const cJSON *job, const Request *request, const Selection *selection)
{
    bool is_current = json_flag(job, "is_current");
    if (json_flag(job, "is_long") || text_equal(request->command, "jobs") ||
        json_text(request->options, "jobs"))
        return true;
    if (text_equal(request->command, "waves"))
        return !is_current;
    return json_flag(job, "was_read") && (!is_current || bears_on(job, selection));
}

static Verdict plan_start_readings(Task *task, Action *action)
{
    g_autoptr(Request) request = store_request(task->store, task->order->selection_of);
    g_autoptr(cJSON) args = store_request_args(task->store, task->order->selection_of);
    g_autoptr(Selection) selection = selection_parse(args, NULL);
    g_autoptr(cJSON) jobs = store_jobs_after(task->store, listing_of(task)->after, SLICE);
    for (const cJSON *job = jobs->child; job; job = job->next) {
        int64_t number = listing_of(task)->after = json_int(job, "number", 0);
        if (request && is_to_be_read(job, request, selection))
            task_add(task->engine, &(NewTask){.flow = &flow_read_job,
                                              .rank = RANK_LOOK,
                                              .parent_id = task->row.id,
                                              .order = &(Order){.job = number}});
    }
    return jobs->child ? AGAIN : NEXT;
}

static const Step step_start_readings = {
    .name = "read_jobs",
    .effect = EFFECT_NONE,
    .plan = plan_start_readings,
};

const Step step_await_readings = {
    .name = "await_readings", .effect = EFFECT_NONE, .plan = plan_await_children};

static Verdict do_without_jobs(Task *task)
{
    pages_abandon(task);
    text_set(&listing_of(task)->trouble, task->row.failure.message);
    uses_unknown(task, ORIGIN_PARAMETERS, task->row.failure.message);
    return RETURN;
}

const Sequence read_jobs = {
    .name = "read_jobs",
    .lines =
        LINES({.step = &step_list}, {.step = &step_start_readings}, {.step = &step_await_readings}),
    .rescue = do_without_jobs,
};
