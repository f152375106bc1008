#include "daemon/looks/request.h"

Cutover *task_cutover(const Task *task)
{
    return task->order->cutover_id ? store_cutover(task->store, task->order->cutover_id) : NULL;
}

int64_t task_request(const Task *task)
{
    g_autoptr(Cutover) cutover = task_cutover(task);
    return cutover ? cutover->request_id : task->row.request_id;
}
