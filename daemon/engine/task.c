/* A task's life: its making, its moves from step to step, and its end. */
#include "daemon/engine/internal.h"

#include "daemon/base/log.h"
#include "daemon/engine/answer.h"
#include "daemon/engine/steps/steps.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/objects.h"
#include "daemon/store/scratch.h"

static void row_clear(TaskRow *row)
{
    record_clear(task_fields, row);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TaskRow, row_clear)

static bool row_load(Store *store, int64_t id, TaskRow *row)
{
    record_init(task_fields, row);
    return store_task_load(store, id, row);
}

Task *task_load(Engine *engine, int64_t id)
{
    g_autoptr(Task) task = g_new0(Task, 1);
    if (!row_load(engine->store, id, &task->row))
        return NULL;
    task->engine = engine;
    task->store = engine->store;
    task->settings = engine->settings;
    task->vars = task->row.vars;
    task->flow = flow_named(task->row.flow);
    task->step = flow_step_named(task->flow, task->row.step);
    if (task->row.object_id >= 0)
        task->object = store_object(engine->store, task->row.object_id);
    if (task->step && (task->object || task->row.object_id < 0))
        return g_steal_pointer(&task);
    store_report_damage(engine->store, "a task names a step or an object that does not exist");
    return NULL;
}

void task_free(Task *task)
{
    row_clear(&task->row);
    object_free(task->object);
    g_free(task);
}

void task_save(Task *task)
{
    text_set(&task->row.flow, task->flow->name);
    text_set(&task->row.step, task->step->name);
    store_task_save(task->store, &task->row);
    if (task->object)
        store_object_save(task->store, task->object);
}

/* Work on no one object is quick, and others wait for it. */
static int64_t weight_of(const Object *object)
{
    return object ? MAX(object->size_bytes, 0) : INT64_MAX;
}

int64_t task_add(Engine *engine, const NewTask *spec)
{
    g_auto(TaskRow) row = {0};
    record_init(task_fields, &row);
    row.object_id = spec->object ? spec->object->id : -1;
    row.parent_id = spec->parent ? spec->parent->row.id : -1;
    row.request_id = spec->request_id > 0 ? spec->request_id : -1;
    row.flow = g_strdup(spec->flow->name);
    row.step = g_strdup(spec->step ? spec->step->name : NULL);
    row.rank = spec->rank;
    row.weight = weight_of(spec->object);
    row.tries = 0;
    if (spec->vars) {
        cJSON_Delete(row.vars);
        row.vars = json_copy(spec->vars);
    }
    store_task_save(engine->store, &row);
    engine_poke(engine);
    return row.id;
}

void task_cancel(Engine *engine, int64_t id)
{
    g_auto(TaskRow) row = {0};
    if (!row_load(engine->store, id, &row))
        return;
    row.cancelled = true;
    store_task_save(engine->store, &row);
    engine_poke(engine);
}

void task_set_rank(Engine *engine, int64_t id, Rank rank)
{
    g_auto(TaskRow) row = {0};
    if (!row_load(engine->store, id, &row))
        return;
    row.rank = rank;
    store_task_save(engine->store, &row);
}

void task_signal(Engine *engine, int64_t id, const char *key, cJSON *value)
{
    g_auto(TaskRow) row = {0};
    bool found = row_load(engine->store, id, &row);
    json_set(row.vars, key, value);
    if (!found)
        return;
    store_task_save(engine->store, &row);
    store_task_wake(engine->store, id);
    engine_poke(engine);
}

bool task_should_stop(const Task *task)
{
    return task->row.cancelled && !task->row.doubt && !json_flag(task->vars, "rescued") &&
           !(task->flow->must_go_on && task->flow->must_go_on(task));
}

void task_requeue(Task *task, Rank rank, int64_t weight)
{
    task->row.rank = rank;
    task->row.weight = MAX(weight, 0);
}

bool task_hold_slot(Task *task)
{
    int taken = store_tasks_holding_slots(task->store);
    for (guint i = 0; i < task->engine->slots->len; i++)
        taken += ((Slot *)task->engine->slots->pdata[i])->rank > RANK_CUTOVER;
    if (taken < scheduler_slots(task->engine))
        task->row.holds_slot = true;
    return task->row.holds_slot;
}

void task_event(Task *task, const char *outcome, const char *detail)
{
    const TableName *source = task->object ? &task->object->source : &(TableName){0};
    store_event(task->store, &(Event){source->schema, source->name, task->step->name, outcome,
                                      .detail = detail});
}

static void tell_parent(const Task *task)
{
    g_auto(TaskRow) parent = {0};
    if (!row_load(task->store, task->row.parent_id, &parent))
        return;
    if (task->row.failure.code && !json_get(parent.vars, "child_failure")) {
        cJSON *failure = record_to_json(failure_fields, &task->row.failure);
        if (task->object) {
            json_set_text(failure, "database", task->object->source.schema);
            json_set_text(failure, "name", task->object->source.name);
        }
        json_set(parent.vars, "child_failure", failure);
        store_task_save(task->store, &parent);
        if (parent.holds_slot) /* tables are frozen while it waits for the others */
            store_task_wake(task->store, parent.id);
    }
    if (parent.status == TASK_PARKED && !store_task_has_children(task->store, parent.id))
        store_task_wake(task->store, parent.id);
}

/* A view that waits for this object looks again, whether or not it still has a task. */
static void wake_dependents(const Task *task)
{
    g_autoptr(GArray) ids = store_dependents(task->store, task->object);
    for (guint i = 0; i < ids->len; i++) {
        int64_t id = g_array_index(ids, int64_t, i);
        int64_t task_id = store_task_of(task->store, id);
        if (task_id >= 0) {
            store_task_wake(task->store, task_id);
            continue;
        }
        g_autoptr(Object) view = store_object(task->store, id);
        if (!view || view->state != STATE_WAITING || !object_is_migrated(task->object))
            continue;
        task_add(task->engine, &(NewTask){&flow_migrate, .object = view, .rank = RANK_ASSESS});
        store_requests_reopen(task->store, id);
    }
}

static void log_end(Task *task)
{
    const Failure *failure = &task->row.failure;
    const TableName *source = task->object ? &task->object->source : &(TableName){0};
    g_autofree char *name = task->object ? table_name_short(source) : g_strdup("hoist");
    LogFields fields = {source->schema, source->name, failure->step, failure->statement_id,
                        failure->code};
    if (failure->code) {
        log_message(LOG_LEVEL_WARNING, &fields, "%s: %s stopped at %s: %s: %s", name,
                    task->flow->name, failure->step, failure->code, failure->message);
        g_autofree char *detail = g_strdup_printf("%s: %s", failure->code, failure->message);
        store_event(task->store, &(Event){source->schema, source->name, task->flow->name, "failed",
                                          failure->statement_id, .detail = detail});
    } else if (task->object) {
        log_message(task->row.rank == RANK_LOOK ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO, &fields,
                    "%s: %s ended; it is %s", name, task->flow->name,
                    state_names.names[task->object->state]);
    }
}

static void remove_task(Task *task, Result result)
{
    store_task_delete(task->store, task->row.id);
    if (task->object) {
        const Failure *why = task->row.failure.code ? &task->row.failure : &task->object->error;
        cJSON *detail = json_object_at(task->vars, "findings");
        if (result != RESULT_OK && why->code && !json_get(detail, "code"))
            answer_failure(detail, why);
        requests_conclude(task->engine, task->object, result, detail->child ? detail : NULL);
        wake_dependents(task);
    }
    tell_parent(task);
    task->engine->sweep_due |= task->flow != &flow_tidy || task->object;
}

static bool move_to(Task *task, const Flow *flow, const Step *step)
{
    task->flow = flow;
    task->step = step ? step : flow->steps[0];
    task->row.tries = 0;
    if (task->step == flow->checks.step)
        checks_begin(task);
    json_unset(task->vars, "unsent");
    json_unset(task->vars, "last_failure");
    return true;
}

/* Whoever waits for the task hears of its end only once its staging tables are gone. */
static bool end(Task *task, bool failed)
{
    if (!failed && task->flow != &flow_tidy)
        task_forgive(task);
    Result result = RESULT_OK;
    if (task->flow->finish)
        result = task->flow->finish(task, failed ? &task->row.failure : NULL);
    if (task->flow != &flow_tidy)
        log_end(task);
    if (task->object) {
        store_object_save(task->store, task->object);
        g_auto(TableName) scratch = {0};
        if (task->flow != &flow_tidy &&
            store_scratch_next(task->store, task->object->id, &scratch)) {
            json_set_int(task->vars, "result", result);
            task->row.rank = MIN(task->row.rank, RANK_LOOK);
            return move_to(task, &flow_tidy, NULL);
        }
    }
    remove_task(task, result);
    return false;
}

static bool rest(Task *task, TaskStatus status, int64_t delay)
{
    task->row.status = status;
    task->row.wake_at = status == TASK_PARKED && !delay ? -1 : clock_monotonic() + delay;
    task_save(task);
    return false;
}

bool task_apply(Task *task, Verdict verdict)
{
    if (verdict.kind == VERDICT_FAIL && task->flow->rescue && !json_flag(task->vars, "rescued")) {
        json_set_flag(task->vars, "rescued", true);
        verdict = task->flow->rescue(task);
    }
    const Step *next = NULL;
    switch (verdict.kind) {
    case VERDICT_NEXT:
        next = flow_step_after(task->flow, task->step);
        return next ? move_to(task, task->flow, next) : end(task, false);
    case VERDICT_GOTO:
        g_assert(flow_step_named(task->flow, verdict.step->name) == verdict.step);
        return move_to(task, task->flow, verdict.step);
    case VERDICT_SWITCH:
        return move_to(task, verdict.flow, verdict.step);
    case VERDICT_SLEEP:
        return rest(task, TASK_SLEEPING, verdict.delay);
    case VERDICT_PARK:
        return rest(task, TASK_PARKED, verdict.delay);
    case VERDICT_DONE:
    case VERDICT_FAIL:
        return end(task, verdict.kind == VERDICT_FAIL);
    default:
        return true;
    }
}
