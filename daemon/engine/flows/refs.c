/* `refs`: who uses each selected table. One task reads what covers the whole workspace, the jobs
 * and the query history, and then starts a task for each table with its share of that. */
#include "daemon/engine/operation.h"
#include "daemon/engine/steps/uses.h"
#include "daemon/plan/uses.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/objects.h"

enum { MOST_QUERY_PAGES = 20, QUERIES_A_PAGE = 500, OBJECTS_A_TURN = 200 };

static Result finish_table(Task *task, const Failure *failure)
{
    return failure ? RESULT_FAILED : RESULT_OK;
}

const Flow flow_refs = {
    .name = "refs",
    .steps = STEPS(&step_uses_views, &step_uses_history, &step_uses_lineage),
    .finish = finish_table,
};

static char *object_key(int64_t id)
{
    return g_strdup_printf("%" G_GINT64_FORMAT, id);
}

/* Only the selected tables' uses are kept. */
static cJSON *uses_of(const char *database, const char *name, void *data)
{
    Task *task = data;
    int64_t id =
        store_selected_id(task->store, json_int(task->vars, "request", -1), database, name);
    g_autofree char *key = object_key(id);
    return id < 0 ? NULL : json_array_at(json_object_at(task->vars, "uses"), key);
}

/* Takes `path` over. */
static Verdict get_page(Task *task, Action *action, char *path)
{
    g_autofree char *first = path;
    const char *token = json_text(task->vars, "page");
    g_autofree char *escaped = token ? g_uri_escape_string(token, NULL, FALSE) : NULL;
    return run_rest(action, "GET", g_strconcat(first, token ? "&page_token=" : "", escaped, NULL),
                    NULL);
}

static bool turn_page(Task *task, const Outcome *outcome)
{
    const char *token = json_text(outcome->reply, "next_page_token");
    bool more = !text_empty(token) && !text_equal(token, json_text(task->vars, "page"));
    json_set_text(task->vars, "page", more ? token : NULL);
    return more;
}

static Verdict unreadable(Task *task, const char *origin, const char *reason)
{
    json_unset(task->vars, "page");
    return uses_unknown(task, origin, reason);
}

static Verdict plan_jobs(Task *task, Action *action)
{
    return get_page(task, action, g_strdup("/api/2.2/jobs/list?limit=100&expand_tasks=true"));
}

static Verdict absorb_jobs(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return unreadable(task, "job parameters", outcome->message);
    const cJSON *job = NULL;
    cJSON_ArrayForEach (job, json_get(outcome->reply, "jobs")) {
        uses_from_job(job, uses_of, task);
        if (json_flag(job, "has_more"))
            json_set_flag(task->vars, "long_jobs", true);
    }
    if (turn_page(task, outcome))
        return AGAIN;
    if (json_flag(task->vars, "long_jobs"))
        uses_unknown(task, "job parameters",
                     "some job has more tasks or parameters than were read");
    return NEXT;
}

static const Step step_jobs = {
    .name = "refs_jobs",
    .effect = EFFECT_READ,
    .plan = plan_jobs,
    .absorb = absorb_jobs,
    .absorbs_failure = true,
};

static Verdict plan_queries(Task *task, Action *action)
{
    if (!json_get(task->vars, "since"))
        json_set_int(task->vars, "since",
                     warehouse_now(engine_warehouse(task->engine)) - USES_RECENT);
    return get_page(
        task, action,
        g_strdup_printf("/api/2.0/sql/history/queries?max_results=%d"
                        "&filter_by.statuses=FINISHED"
                        "&filter_by.query_start_time_range.start_time_ms=%" G_GINT64_FORMAT,
                        QUERIES_A_PAGE, json_int(task->vars, "since", 0)));
}

static Verdict absorb_queries(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return unreadable(task, "query history", outcome->message);
    const cJSON *query = NULL;
    cJSON_ArrayForEach (query, json_get(outcome->reply, "res"))
        if (!uses_from_query(query, uses_of, task))
            json_set_flag(task->vars, "redacted", true);
    int64_t pages = json_int(task->vars, "query_pages", 0) + 1;
    json_set_int(task->vars, "query_pages", pages);
    bool more = turn_page(task, outcome);
    if (more && pages < MOST_QUERY_PAGES)
        return AGAIN;
    if (more)
        uses_unknown(task, "query history", "the statements that were read cover less than 7 days");
    if (json_flag(task->vars, "redacted"))
        uses_unknown(task, "query history", "the workspace withholds the text of statements");
    return NEXT;
}

static const Step step_queries = {
    .name = "refs_queries",
    .effect = EFFECT_READ,
    .plan = plan_queries,
    .absorb = absorb_queries,
    .absorbs_failure = true,
};

static void start_table(Task *task, int64_t request_id, const Object *object)
{
    g_autofree char *key = object_key(object->id);
    g_autoptr(cJSON) vars = cJSON_CreateObject();
    cJSON *findings = json_object_at(vars, "findings");
    json_set(findings, "unknown",
             json_copy(json_array_at(json_object_at(task->vars, "findings"), "unknown")));
    cJSON *uses = cJSON_DetachItemFromObjectCaseSensitive(json_get(task->vars, "uses"), key);
    json_set(findings, "uses", uses ? uses : cJSON_CreateArray());
    if (store_task_of(task->store, object->id) < 0) {
        task_add(task->engine, &(NewTask){.flow = &flow_refs,
                                          .object = object,
                                          .rank = RANK_LOOK,
                                          .request_id = request_id,
                                          .vars = vars});
        store_request_set_result(task->store, request_id, object, RESULT_PENDING, NULL);
        return;
    }
    /* It cannot take a second task, but what is known without one is still worth showing. */
    Task busy = {.store = task->store, .object = (Object *)object, .vars = vars};
    step_uses_views.plan(&busy, NULL);
    uses_unknown(&busy, "Delta history and lineage",
                 "not read while another operation is under way");
    store_request_set_result(task->store, request_id, object, RESULT_OK, findings);
}

static Verdict plan_tables(Task *task, Action *action)
{
    int64_t request_id = json_int(task->vars, "request", -1);
    g_autoptr(GArray) ids = store_request_objects(task->store, request_id,
                                                  json_int(task->vars, "after", 0), OBJECTS_A_TURN);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Object) object = store_object(task->store, g_array_index(ids, int64_t, i));
        start_table(task, request_id, object);
        json_set_int(task->vars, "after", object->id);
    }
    return ids->len < OBJECTS_A_TURN ? DONE : SLEEP(1);
}

static const Step step_tables = {.name = "refs_tables", .effect = EFFECT_NONE, .plan = plan_tables};

/* Whatever stops the reading, each table is owed its result. */
static Verdict rescue_workspace(Task *task)
{
    unreadable(task, "jobs and query history", task->row.failure.message);
    task_forgive(task);
    return GOTO(&step_tables);
}

const Flow flow_refs_workspace = {
    .name = "refs_workspace",
    .steps = STEPS(&step_jobs, &step_queries, &step_tables),
    .rescue = rescue_workspace,
    .finish = finish_table,
};

static Result admit(Engine *engine, Request *request, Object *object, GError **error)
{
    return RESULT_SELECTED;
}

static void admitted(Engine *engine, Request *request)
{
    g_autoptr(cJSON) vars = cJSON_CreateObject();
    json_set_int(vars, "request", request->id);
    task_add(engine, &(NewTask){.flow = &flow_refs_workspace, .rank = RANK_LOOK, .vars = vars});
}

const Operation operation_refs = {
    .name = "refs", .looks = true, .admit = admit, .admitted = admitted};
