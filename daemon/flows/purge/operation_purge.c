/* `purge`, and the task that stands for its request. */
#include "daemon/dialect/sql.h"
#include "daemon/engine/answer.h"
#include "daemon/engine/operation.h"
#include "daemon/engine/step.h"
#include "daemon/flows/purge/estate.h"
#include "daemon/flows/purge/purge.h"
#include "daemon/flows/shared/arguments.h"
#include "daemon/store/estate.h"
#include "daemon/store/objects.h"

static void refuse(Store *store, int64_t request_id, const Object *object, Code code,
                   const char *message)
{
    g_autoptr(cJSON) detail = cJSON_CreateObject();
    answer_problem(detail, code, message);
    answer_advise(detail, object, "purge", false);
    store_request_set_result(store, request_id, object, RESULT_FAILED, detail);
}

bool purge_cancel(Store *store, const Object *object)
{
    g_autoptr(GArray) ids = store_purges_awaiting(store, object->id);
    for (guint i = 0; i < ids->len; i++)
        refuse(store, g_array_index(ids, int64_t, i), object, CODE_CANCELLED, "it was cancelled");
    return ids->len > 0;
}

typedef struct {
    int64_t after; /* the last object that the step has handled */
} Round;

static const RecordType round_type = {
    .name = "purge_round", .size = sizeof(Round), .fields = FIELDS(FIELD(Round, after, COUNT))};

/* Calls `each` for a slice of the objects that have no result yet. It may ask to be called again.
 */
static Verdict for_unanswered(Task *task, bool (*each)(Task *task, const Object *object))
{
    Round *round = task_record(task, &round_type);
    g_autoptr(GArray) ids =
        store_request_objects(task->store, task->order->selection_of, round->after, SLICE);
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        g_autoptr(Object) object =
            store_request_has_answered(task->store, task->order->selection_of, id)
                ? NULL
                : store_object(task->store, id);
        if (object && !each(task, object))
            return SLEEP(LOOK_AGAIN);
        round->after = id;
    }
    if (ids->len == SLICE)
        return SLEEP(1);
    round->after = 0;
    return NEXT;
}

static Verdict plan_clock(Task *task, Action *action)
{
    return run_sql(action, sql_format("SELECT current_timestamp()"));
}

static Verdict absorb_clock(Task *task, const Outcome *outcome)
{
    g_autoptr(Estate) estate = estate_of(task);
    estate->now = time_parse(rows_cell(outcome->rows, 0, 0));
    estate_save(task, estate);
    return estate->now >= 0 ? NEXT
                            : task_fail(task, CODE_PROTOCOL, "the warehouse did not tell the time");
}

static const Step step_clock = {
    .name = "read_clock",
    .effect = EFFECT_READ,
    .plan = plan_clock,
    .absorb = absorb_clock,
};

/* Each source is owed its result, which is then this failure. */
static Verdict pass_failure_on(Task *task)
{
    g_autoptr(Estate) estate = estate_of(task);
    failure_copy(&estate->failure, &task->row.failure);
    estate_save(task, estate);
    return RETURN;
}

static const Sequence read_clock = {
    .name = "read_clock",
    .lines = LINES({.step = &step_clock}),
    .rescue = pass_failure_on,
};

static bool start_source(Task *task, const Object *object)
{
    int64_t request_id = task->order->selection_of, due = time_parse(object->purge_after);
    g_autoptr(Estate) estate = estate_of(task);
    g_autofree char *kept = g_strdup_printf("it is kept until %s", object->purge_after ?: "?");
    if (estate->failure.code) {
        refuse(task->store, request_id, object, code_parse(estate->failure.code),
               estate->failure.message);
    } else if (due < 0 || estate->now < due) {
        refuse(task->store, request_id, object, CODE_RETENTION, kept);
    } else if (object_clear_way(task->engine, object)) {
        task_add(task->engine, &(NewTask){.flow = &flow_purge_source,
                                          .object = object,
                                          .rank = (Rank)task->row.rank,
                                          .parent_id = task->row.id,
                                          .order = task->order});
        store_request_set_result(task->store, request_id, object, RESULT_PENDING, NULL);
    } else {
        return false;
    }
    return true;
}

static Verdict plan_sources(Task *task, Action *action)
{
    return for_unanswered(task, start_source);
}

static const Step step_sources = {
    .name = "purge_sources",
    .effect = EFFECT_NONE,
    .plan = plan_sources,
};
static const Step step_await_drops = {
    .name = "await_drops",
    .effect = EFFECT_NONE,
    .plan = plan_await_children,
};

static Result finish(Task *task, const Failure *failure)
{
    estate_forget(task);
    return RESULT_OK;
}

const Flow flow_purge = {
    .name = "purge_request",
    .lines = LINES({.call = &read_clock}, {.step = &step_sources}, {.step = &step_await_drops}),
    .finish = finish,
};

static bool validate(Engine *engine, const cJSON *args, GError **error)
{
    if (!arguments_check_accept(args, error))
        return false;
    const Code fixed[] = {CODE_TARGET_GONE, CODE_FILES_SHARED, CODE_RETENTION, CODE_SOURCE_REPLACED,
                          CODE_STORE_BEHIND};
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
    Order order = {.user = request->user,
                   .dry_run = json_flag(request->options, "dry_run"),
                   .accept = json_get(request->options, "accept"),
                   .selection_of = request->id};
    task_add(engine, &(NewTask){.flow = &flow_purge,
                                .rank = order.dry_run ? RANK_LOOK : RANK_STARTED,
                                .order = &order});
}

const Operation operation_purge = {
    .name = "purge", .validate = validate, .admit = admit, .admitted = admitted};
