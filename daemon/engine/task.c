#include "daemon/engine/task.h"

#include "daemon/engine/state.h"
#include "daemon/store/objects.h"

typedef struct {
    const RecordType *type;
    void *value;
} OpenRecord;

static void open_record_clear(void *data)
{
    OpenRecord *record = data;
    record_clear(record->type->fields, record->value);
    g_free(record->value);
}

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
    task->records = g_array_new(false, false, sizeof(OpenRecord));
    g_array_set_clear_func(task->records, open_record_clear);
    if (!row_load(engine->store, id, &task->row))
        return NULL;
    task->engine = engine;
    task->store = engine->store;
    task->settings = engine->settings;
    task->order = &task->row.order;
    task->root = g_hash_table_lookup(engine->tables, task->row.root);
    if (task->row.object_id >= 0)
        task->object = store_object(engine->store, task->row.object_id);
    if (!task->root || !position_parse(engine->tables, task->row.position, &task->position) ||
        (!task->object && task->row.object_id >= 0)) {
        store_report_damage(engine->store, "a task names a step or an object that does not exist");
        return NULL;
    }
    if (task->position.depth)
        task->step = task->position.frames[task->position.depth - 1].line->step;
    return g_steal_pointer(&task);
}

Task *task_of_object(Engine *engine, const Object *object)
{
    int64_t id = store_task_of(engine->store, object->id);
    return id < 0 ? NULL : task_load(engine, id);
}

void task_free(Task *task)
{
    g_array_unref(task->records);
    row_clear(&task->row);
    object_free(task->object);
    g_free(task);
}

static cJSON *shelf_of(const Task *task, const RecordType *type)
{
    return type->outlives_pass ? task->row.kept : task->row.pass;
}

void task_save(Task *task)
{
    for (guint i = 0; i < task->records->len; i++) {
        const OpenRecord *record = &g_array_index(task->records, OpenRecord, i);
        json_set(shelf_of(task, record->type), record->type->name,
                 record_to_json(record->type->fields, record->value));
    }
    const Flow *flow = position_flow(task->engine->work, &task->position) ?: task->root;
    text_set(&task->row.root, task->root->name);
    text_take(&task->row.position, position_print(&task->position));
    text_set(&task->row.flow, flow->name);
    text_set(&task->row.step, task->step ? task->step->name : NULL);
    store_task_save(task->store, &task->row);
    if (task->object)
        store_object_save(task->store, task->object);
}

void *task_record(const Task *task, const RecordType *type)
{
    for (guint i = 0; i < task->records->len; i++)
        if (g_array_index(task->records, OpenRecord, i).type == type)
            return g_array_index(task->records, OpenRecord, i).value;
    OpenRecord record = {type, g_malloc0(type->size)};
    record_init(type->fields, record.value);
    record_from_json(type->fields, record.value, json_get(shelf_of(task, type), type->name));
    g_array_append_val(task->records, record);
    return record.value;
}

void task_reset_record(Task *task, const RecordType *type)
{
    record_reset(type->fields, task_record(task, type));
}

void task_reset_pass(Task *task)
{
    for (guint i = task->records->len; i-- > 0;)
        if (!g_array_index(task->records, OpenRecord, i).type->outlives_pass)
            g_array_remove_index_fast(task->records, i);
    cJSON_Delete(task->row.pass);
    task->row.pass = cJSON_CreateObject();
    cJSON_Delete(task->row.runner.evidence);
    task->row.runner.evidence = cJSON_CreateObject();
    task->row.runner.bound = false;
}

bool task_is_within(const Task *task, const Flow *flow)
{
    for (int i = 0; i < task->position.depth; i++)
        if (task->position.frames[i].flow == flow)
            return true;
    return false;
}

bool task_was_never_sent(const Task *task)
{
    return task->row.runner.unsent;
}

void task_bind(Task *task)
{
    task->row.runner.bound = true;
}

static bool insists(const Task *task)
{
    for (int i = 0; i < task->position.depth; i++)
        if (task->position.frames[i].flow->insists)
            return true;
    return task->root->insists;
}

/* A task that has failed already is cleaning up. */
bool task_should_stop(const Task *task)
{
    const TaskRow *row = &task->row;
    return row->cancelled && !row->doubt && !row->failure.code &&
           (!row->runner.bound || row->runner.halted) && !insists(task);
}

void task_event(Task *task, const char *outcome, const char *detail)
{
    const TableName *source = task->object ? &task->object->source : &(TableName){0};
    store_event(task->store, &(Event){.database = source->schema,
                                      .name = source->name,
                                      .step = task->step ? task->step->name : task->root->name,
                                      .outcome = outcome,
                                      .detail = detail});
}

void task_act(Task *task, const char *act, const char *detail)
{
    store_event(task->store, &(Event){.database = task->object->source.schema,
                                      .name = task->object->source.name,
                                      .step = task->root->name,
                                      .outcome = act,
                                      .user = task->order->user,
                                      .detail = detail,
                                      .act = act});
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
    if (taken < engine_slots(task->engine))
        task->row.holds_slot = true;
    return task->row.holds_slot;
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
    row.helper = spec->helper;
    row.parent_id = spec->parent_id > 0 ? spec->parent_id : -1;
    row.request_id = spec->request_id > 0 ? spec->request_id : -1;
    row.root = g_strdup(spec->flow->name);
    row.flow = g_strdup(spec->flow->name);
    row.rank = spec->rank;
    row.weight = weight_of(spec->object);
    row.tries = 0;
    if (spec->order)
        record_copy(order_fields, &row.order, spec->order);
    if (spec->answer) {
        cJSON_Delete(row.answer);
        row.answer = json_copy(spec->answer);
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

void task_halt(Engine *engine, int64_t id, bool at_once)
{
    g_auto(TaskRow) row = {0};
    if (!row_load(engine->store, id, &row))
        return;
    row.cancelled = true;
    row.rank = RANK_UNDO;
    row.runner.halted |= at_once;
    store_task_save(engine->store, &row);
    engine_poke(engine);
}

void task_wake(Engine *engine, int64_t id)
{
    store_task_wake(engine->store, id);
    engine_poke(engine);
}

void task_tell_parent(const Task *task)
{
    g_auto(TaskRow) parent = {0};
    if (!row_load(task->store, task->row.parent_id, &parent))
        return;
    if (failure_outranks(&task->row.failure, &parent.runner.child_failure)) {
        failure_copy(&parent.runner.child_failure, &task->row.failure);
        parent.runner.failed_child_object = task->order->job ? -1 : task->row.object_id;
        store_task_save(task->store, &parent);
        if (parent.holds_slot) /* tables are frozen while it waits for the others */
            store_task_wake(task->store, parent.id);
    }
    if (parent.status == TASK_PARKED && !store_task_has_children(task->store, parent.id))
        store_task_wake(task->store, parent.id);
}

Verdict plan_await_children(Task *task, Action *action)
{
    return store_task_has_children(task->store, task->row.id) ? PARK(0) : NEXT;
}
