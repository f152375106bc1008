/* `jobs` and `waves`. One task reads who uses what into the store, and for `waves` then plans. */
#include "common/quantity.h"
#include "daemon/engine/operation.h"
#include "daemon/engine/pace.h"
#include "daemon/flows/shared/arguments.h"
#include "daemon/flows/uses/job_list.h"
#include "daemon/flows/uses/queries.h"
#include "daemon/looks/freeze_cost.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/uses.h"
#include "daemon/plan/waves.h"
#include "daemon/store/objects.h"
#include "daemon/store/uses.h"
#include "daemon/store/waves.h"

enum { USUAL_MAX_TABLES = 200 };

static Request *request_of(const Task *task)
{
    return store_request(task->store, task->order->selection_of);
}

static bool plans_waves(const Task *task)
{
    g_autoptr(Request) request = request_of(task);
    return request && text_equal(request->command, "waves");
}

static bool queries_are_due(const Task *task)
{
    return !plans_waves(task) || !queries_were_read(task->store);
}

/* ---- Each Delta table's writers ---- */

const Flow flow_read_writers = {
    .name = "read_writers",
    .lines = LINES({.step = &step_uses_history}),
    .quiet = true,
};

typedef struct {
    int64_t after;
} Round;

static const RecordType round_type = {
    .name = "survey", .size = sizeof(Round), .fields = FIELDS(FIELD(Round, after, COUNT))};

static Verdict plan_histories(Task *task, Action *action)
{
    Round *round = task_record(task, &round_type);
    g_autoptr(GArray) ids = store_histories_to_read(task->store, task->order->selection_of,
                                                    !plans_waves(task), round->after, SLICE);
    for (guint i = 0; i < ids->len; i++) {
        round->after = g_array_index(ids, int64_t, i);
        g_autoptr(Object) object = store_object(task->store, round->after);
        task_add(task->engine, &(NewTask){.flow = &flow_read_writers,
                                          .object = object,
                                          .helper = true,
                                          .rank = RANK_LOOK,
                                          .parent_id = task->row.id});
    }
    return ids->len == SLICE ? AGAIN : NEXT;
}

static const Step step_histories = {
    .name = "read_histories", .effect = EFFECT_NONE, .plan = plan_histories};

/* ---- The waves ---- */

static WaveLimits limits_of(const Task *task, const Request *request)
{
    WaveLimits limits = {.max_freeze = task->settings->max_freeze,
                         .max_tables = json_int(request->options, "max_tables", USUAL_MAX_TABLES),
                         .slots = engine_slots(task->engine)};
    if (json_text(request->options, "max_freeze"))
        duration_parse(json_text(request->options, "max_freeze"), &limits.max_freeze);
    return limits;
}

/* Most tables are idle or small, and need not be read from the store. */
static FreezeLoad load_of(const Task *task, int64_t id, int64_t busy_bytes)
{
    FreezeLoad load = {.tables = 1};
    load.routine =
        freeze_usual_statements(busy_bytes > 0, task->settings->hook) * pace_of_reads(task->engine);
    g_autoptr(Object) large =
        busy_bytes > task->settings->part_size ? store_object(task->store, id) : NULL;
    if (large) {
        bool by_parts = object_goes_by_parts(task->settings, large);
        FreezeWork work = freeze_work(task->engine, large, by_parts, true);
        load.work = work.slot_time;
        load.longest = work.time;
    } else {
        load.work = load.longest =
            (int64_t)(engine_rates(task->engine).per_byte * (double)busy_bytes);
    }
    return load;
}

static GArray *split(const Task *task, int64_t request_id, const WaveLimits *limits)
{
    Store *store = task->store;
    g_autoptr(WavePlanner) planner = wave_planner_new();
    g_autoptr(GArray) items = store_wave_items(store, request_id);
    g_autoptr(GArray) ties = store_wave_ties(store, request_id);
    for (guint i = 0; i < items->len; i += WAVE_ITEM_WIDTH) {
        const int64_t *item = &g_array_index(items, int64_t, i);
        wave_planner_add(planner, item[0], load_of(task, item[0], item[1]), (Effort)item[2]);
    }
    for (guint i = 0; i < ties->len; i += 2)
        wave_planner_tie(planner, g_array_index(ties, int64_t, i),
                         g_array_index(ties, int64_t, i + 1));
    return wave_planner_split(planner, limits);
}

static Verdict plan_waves(Task *task, Action *action)
{
    g_autoptr(Request) request = request_of(task);
    WaveLimits limits = limits_of(task, request);
    int64_t number = store_waves_make_way(task->store, request->id);
    g_autoptr(GArray) waves = split(task, request->id, &limits);
    for (guint i = 0; i < waves->len; i++) {
        const Wave *wave = &g_array_index(waves, Wave, i);
        store_wave_add(task->store, ++number, wave->expected_freeze, wave->over_limit);
        for (guint j = 0; j < wave->ids->len; j++)
            store_wave_join(task->store, number, g_array_index(wave->ids, int64_t, j));
    }
    Rates rates = engine_rates(task->engine);
    json_set_int(request->result, "max_freeze_ms", limits.max_freeze);
    json_set_int(request->result, "max_tables", limits.max_tables);
    json_set_flag(request->result, "rates_measured", rates.table_measured && rates.byte_measured);
    store_request_save(task->store, request);
    return NEXT;
}

static const Step step_waves = {.name = "plan_waves", .effect = EFFECT_NONE, .plan = plan_waves};

/* ---- The request ---- */

static Result finish(Task *task, const Failure *failure)
{
    g_autoptr(Request) request = request_of(task);
    if (!request)
        return RESULT_OK;
    uses_note_unassessed(task);
    json_set(request->result, "unknown", json_copy(json_array_at(task->row.answer, "unknown")));
    store_request_save(task->store, request);
    store_request_add_pending(task->store, request->id, -1);
    return RESULT_OK;
}

const Flow flow_survey = {
    .name = "survey_uses",
    .lines = LINES({.call = &read_jobs}, {.call = &read_queries, .when = queries_are_due},
                   {.step = &step_histories}, {.step = &step_await_readings},
                   {.step = &step_waves, .when = plans_waves}),
    .finish = finish,
};

static Result admit(Engine *engine, Request *request, Object *object, GError **error)
{
    return RESULT_OK;
}

static void admitted(Engine *engine, Request *request)
{
    store_request_add_pending(engine_store(engine), request->id, 1);
    task_add(engine, &(NewTask){.flow = &flow_survey,
                                .rank = RANK_LOOK,
                                .order = &(Order){.selection_of = request->id}});
}

const Operation operation_jobs = {
    .name = "jobs", .selects_all = true, .looks = true, .admit = admit, .admitted = admitted};

static bool validate_waves(Engine *engine, const cJSON *args, GError **error)
{
    if (json_get(args, "max_tables") && json_int(args, "max_tables", 0) < 1)
        return error_set(error, CODE_USAGE, "--max-tables takes a whole number, of 1 or more");
    return arguments_check_freeze(args, error);
}

const Operation operation_waves = {
    .name = "waves", .validate = validate_waves, .admit = admit, .admitted = admitted};
