#include "daemon/flows/cutover/cutover.h"

#include "daemon/base/log.h"
#include "daemon/engine/answer.h"
#include "daemon/looks/waive.h"
#include "daemon/store/cutovers.h"

enum { MOST_NOTES = 50 };

Cutover *cutover_of(const Task *task)
{
    Cutover *cutover = store_cutover(task->store, task->order->cutover_id);
    if (cutover)
        return cutover;
    store_report_damage(task->store, "a task names a cutover that does not exist");
    return cutover_new();
}

const Order *cutover_options(const Cutover *cutover)
{
    return cutover->was_committed && cutover->rollback.user ? &cutover->rollback
                                                            : &cutover->options;
}

bool cutover_runs_through(const Task *task)
{
    g_autoptr(Cutover) cutover = cutover_of(task);
    return !cutover->options.hold && !task->settings->hook;
}

Member *member_of(const Task *task)
{
    return store_member(task->store, task->order->cutover_id, task->object->id);
}

void member_save(const Task *task, const Member *member)
{
    store_member_save(task->store, task->order->cutover_id, task->object->id, member);
}

void task_note(Task *task, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *note = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(Cutover) cutover = cutover_of(task);
    log_warning("cutover %" G_GINT64_FORMAT ": %s", cutover->id, note);
    if (!json_contains(cutover->notes, note) && cJSON_GetArraySize(cutover->notes) < MOST_NOTES)
        json_append_text(cutover->notes, note);
    store_cutover_save(task->store, cutover);
}

void refusal_add(Task *task, cJSON *findings, Code code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(Cutover) cutover = cutover_of(task);
    bool stands = !order_accepts(&cutover->options, code);
    answer_problem(json_append_object(json_array_at(findings, stands ? "problems" : "accepted")),
                   code, message);
    if (!stands && !cutover->options.dry_run)
        task_waive(task, code, message, cutover->user, cutover->request_id);
}

void refusal_advise(Task *task, cJSON *findings, Code code, const char *hint, const char *format,
                    ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    refusal_add(task, findings, code, "%s", message);
    cJSON *first = cJSON_GetArrayItem(json_get(findings, "problems"), 0);
    if (hint && first && text_equal(json_text(first->prev, "message"), message))
        json_set_text(first->prev, "hint", hint);
}

/* Hoist's idea of the workspace's clock can be up to a second ahead, which must not hold back a
 * purge where there is no retention. */
char *cutover_purge_after(const Task *task)
{
    int64_t now = warehouse_now(engine_warehouse(task->engine));
    return time_format(now + (task->settings->retention ?: -SECOND));
}

Result finish_insisting(Task *task, const Failure *failure)
{
    Object *object = task->object;
    Code code = task_failure_code(task);
    if (code_parse(object->error.code) == CODE_CUTOVER_STALLED)
        object_clear_error(object);
    if (failure && code != CODE_CANCELLED && code != CODE_STORE_BEHIND)
        object_set_error(object, failure->step, CODE_CUTOVER_STALLED, "%s", failure->message);
    return failure ? RESULT_FAILED : RESULT_OK;
}
