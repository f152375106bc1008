#include "daemon/engine/operation.h"

#include "daemon/store/cutovers.h"

const Operation *operation_named(const Work *work, const char *name)
{
    const Operation *const *operation = work->operations;
    while (*operation && !text_equal((*operation)->name, name))
        operation++;
    return *operation;
}

bool object_is_free(Engine *engine, const Object *object, GError **error)
{
    if (object->cutover == CUTOVER_RUNNING || object->cutover == CUTOVER_HELD)
        return error_set(error, CODE_BUSY, "its cutover is %s",
                         cutover_names.names[object->cutover]);
    if (object->cutover == CUTOVER_COMMITTED &&
        store_member_awaits_hand_over(engine_store(engine), object->id))
        return error_set(error, CODE_BUSY, "its cutover is being finished");
    g_autoptr(Task) task = task_of_object(engine, object);
    return !task || error_set(error, CODE_BUSY, "it is busy with `%s`", task->row.flow);
}

bool object_clear_way(Engine *engine, const Object *object)
{
    g_autoptr(Task) task = task_of_object(engine, object);
    if (task && task->order->yields && !task->row.cancelled)
        task_cancel(engine, task->row.id);
    return !task;
}

Result operation_start(Engine *engine, const Request *request, const Object *object,
                       const Flow *flow, Rank rank, const Order *order, GError **error)
{
    if (!object_is_free(engine, object, error))
        return RESULT_FAILED;
    Order whole = order ? *order : (Order){0};
    whole.user = request->user;
    task_add(engine, &(NewTask){.flow = flow,
                                .object = object,
                                .rank = rank,
                                .request_id = request->id,
                                .order = &whole});
    return RESULT_PENDING;
}
