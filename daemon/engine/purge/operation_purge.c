/* `purge`, and the task that stands for its request. */
#include "common/units.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/cutover/arguments.h"
#include "daemon/engine/cutover/cutover.h"
#include "daemon/engine/internal.h"
#include "daemon/engine/purge/purge.h"
#include "daemon/store/estate.h"
#include "daemon/store/objects.h"

static void refuse(Store *store, int64_t request_id, const Object *object, Code code,
                   const char *message)
{
    g_autoptr(cJSON) detail = cJSON_CreateObject();
    answer_problem(detail, code, message);
    store_request_set_result(store, request_id, object, RESULT_FAILED, detail);
}

bool purge_cancel(Store *store, const Object *object)
{
    g_autoptr(GArray) ids = store_purges_awaiting(store, object->id);
    for (guint i = 0; i < ids->len; i++)
        refuse(store, g_array_index(ids, int64_t, i), object, CODE_CANCELLED, "it was cancelled");
    return ids->len > 0;
}

/* Calls `each` for a slice of the objects that have no result yet. It may ask to be called again.
 */
static Verdict for_unanswered(Task *task, bool (*each)(Task *task, const Object *object))
{
    g_autoptr(GArray) ids = store_request_objects(task->store, purge_id_of(task),
                                                  json_int(task->vars, "after", 0), SLICE);
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autoptr(Object) object = store_request_has_answered(task->store, purge_id_of(task), id)
                                       ? NULL
                                       : store_object(task->store, id);
        if (object && !each(task, object))
            return SLEEP(LOOK_AGAIN);
        json_set_int(task->vars, "after", id);
    }
    if (ids->len == SLICE)
        return SLEEP(1);
    json_unset(task->vars, "after");
    return NEXT;
}

static Verdict plan_clock(Task *task, Action *action)
{
    return run_sql(action, sql_format("SELECT current_timestamp()"));
}

static Verdict absorb_clock(Task *task, const Outcome *outcome)
{
    int64_t now = time_parse(rows_cell(outcome->rows, 0, 0));
    json_set_int(task->vars, "now", now);
    return now >= 0 ? NEXT : task_fail(task, CODE_PROTOCOL, "the warehouse did not tell the time");
}

static bool check_retention(Task *task, const Object *object)
{
    int64_t due = time_parse(object->purge_after);
    g_autofree char *message = g_strdup_printf("it is kept until %s", object->purge_after ?: "?");
    if (due >= 0 && json_int(task->vars, "now", 0) >= due)
        json_set_flag(task->vars, "any_due", true);
    else
        refuse(task->store, purge_id_of(task), object, CODE_RETENTION, message);
    return true;
}

static Verdict plan_retention(Task *task, Action *action)
{
    Verdict verdict = for_unanswered(task, check_retention);
    return verdict.kind == VERDICT_NEXT && !json_flag(task->vars, "any_due") ? DONE : verdict;
}

static void add_child(Task *task, const Flow *flow, const Object *object, const char *catalog)
{
    g_autoptr(cJSON) vars = cJSON_CreateObject();
    json_set_int(vars, "purge", purge_id_of(task));
    json_set_text(vars, "catalog", catalog);
    if (object) {
        json_set(vars, "options", json_copy(json_get(task->vars, "options")));
        json_set_int(vars, "now", json_int(task->vars, "now", 0));
    }
    task_add(task->engine, &(NewTask){.flow = flow,
                                      .object = object,
                                      .rank = (Rank)task->row.rank,
                                      .parent = task,
                                      .vars = vars});
}

static Verdict plan_catalogs(Task *task, Action *action)
{
    return run_sql(action, sql_format("SHOW CATALOGS"));
}

static Verdict absorb_catalogs(Task *task, const Outcome *outcome)
{
    add_child(task, &flow_index_catalog, NULL, HIVE_CATALOG);
    for (size_t row = 0; row < rows_count(outcome->rows); row++) {
        g_autofree char *name = g_utf8_strdown(rows_cell(outcome->rows, row, 0) ?: "", -1);
        if (!text_any(name, text_equal, TEXT_LIST("", HIVE_CATALOG, "system", "samples")))
            add_child(task, &flow_index_catalog, NULL, name);
    }
    return NEXT;
}

static Verdict plan_gather(Task *task, Action *action)
{
    return store_task_has_children(task->store, task->row.id) ? PARK(0) : NEXT;
}

static bool start_source(Task *task, const Object *object)
{
    const Failure *failure = &task->row.failure;
    if (failure->code) {
        refuse(task->store, purge_id_of(task), object, code_parse(failure->code), failure->message);
        return true;
    }
    if (!object_clear_way(task->engine, object))
        return false;
    add_child(task, &flow_purge_source, object, NULL);
    store_request_set_result(task->store, purge_id_of(task), object, RESULT_PENDING, NULL);
    return true;
}

static Verdict plan_sources(Task *task, Action *action)
{
    return for_unanswered(task, start_source);
}

static const Step step_clock = {"read_clock", EFFECT_READ, plan_clock, absorb_clock};
static const Step step_retention = {"check_retention", EFFECT_NONE, plan_retention};
static const Step step_catalogs = {"index_catalogs", EFFECT_READ, plan_catalogs, absorb_catalogs};
static const Step step_indexed = {"await_index", EFFECT_NONE, plan_gather};
static const Step step_sources = {"purge_sources", EFFECT_NONE, plan_sources};
static const Step step_purged = {"await_drops", EFFECT_NONE, plan_gather};

/* Each source is owed its result, which is then the failure. Mounts can be done without. */
static Verdict rescue(Task *task)
{
    if (task->step == &step_index_mounts)
        task_forgive(task);
    return GOTO(&step_sources);
}

static Result finish(Task *task, const Failure *failure)
{
    store_estate_clear(task->store, purge_id_of(task));
    return RESULT_OK;
}

const Flow flow_purge = {
    "purge_request",
    STEPS(&step_clock, &step_retention, &step_catalogs, &step_indexed, &step_index_mounts,
          &step_sources, &step_purged),
    .rescue = rescue,
    .finish = finish,
};

static bool validate(Engine *engine, const cJSON *args, GError **error)
{
    if (!arguments_check_accept(args, error))
        return false;
    const Code fixed[] = {CODE_TARGET_GONE, CODE_FILES_SHARED, CODE_RETENTION};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        if (json_contains(json_get(args, "accept"), code_name(fixed[i])))
            return error_set(error, CODE_USAGE, "%s cannot be accepted", code_name(fixed[i]));
    return true;
}

static Result admit(Engine *engine, Request *request, Object *object, GError **error)
{
    if (object->state == STATE_SKIPPED)
        return RESULT_PASSED_OVER;
    if (object->cutover == CUTOVER_PURGED)
        return answer_already(request);
    if (object->cutover != CUTOVER_COMMITTED) {
        error_set(error, CODE_NOT_CUT_OVER, "its source is still the table in use");
        return RESULT_FAILED;
    }
    json_set_flag(request->result, "any_cut_over", true);
    return RESULT_SELECTED;
}

static void admitted(Engine *engine, Request *request)
{
    if (!json_flag(request->result, "any_cut_over"))
        return;
    g_autoptr(cJSON) vars = cJSON_CreateObject();
    json_set_int(vars, "purge", request->id);
    json_set(vars, "options", arguments_take(request, TEXT_LIST("dry_run", "accept")));
    Rank rank = json_flag(request->options, "dry_run") ? RANK_LOOK : RANK_STARTED;
    task_add(engine, &(NewTask){.flow = &flow_purge, .rank = rank, .vars = vars});
}

const Operation operation_purge = {
    .name = "purge", .validate = validate, .admit = admit, .admitted = admitted};
