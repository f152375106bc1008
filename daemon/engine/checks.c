/* A step that `destroys` follows its checks with no pause, long wait or long scan in between.
 *
 * It keeps these in `vars`: `answered_at`, of the task's last statement; `lapsed`, after a wait;
 * `outlasted`, after a scan; `scanned`, the listing of the source at that scan; and
 * `earlier_tries`, of a write whose checks were made again. */
#include "daemon/engine/internal.h"

enum { CHECKS_LAST = MINUTE };

static bool is_long_ago(const Task *task, int64_t instant)
{
    return warehouse_now(task->engine->warehouse) - instant > CHECKS_LAST;
}

static bool has_lapsed(const Task *task)
{
    return json_flag(task->vars, "lapsed") ||
           is_long_ago(task, json_int(task->vars, "answered_at", 0));
}

void checks_answered(Task *task, const Slot *slot)
{
    /* After a restart, the answer may be as old as the statement. */
    json_set_int(task->vars, "answered_at",
                 slot_is_resumed(slot) ? slot->sent_at : warehouse_now(task->engine->warehouse));
}

void checks_sending(Task *task)
{
    if (json_get(task->vars, "answered_at") && has_lapsed(task))
        json_set_flag(task->vars, "lapsed", true);
}

void task_scanned(Task *task)
{
    json_set_text(task->vars, "scanned", task->object->facts.listing ?: "");
    if (is_long_ago(task, task->row.sent_at))
        json_set_flag(task->vars, "outlasted", true);
}

bool task_has_scanned(const Task *task)
{
    return text_equal(json_text(task->vars, "scanned"), task->object->facts.listing ?: "");
}

bool checks_are_stale(const Task *task)
{
    return task->step->destroys && !task->row.doubt &&
           (has_lapsed(task) || json_flag(task->vars, "outlasted"));
}

void checks_begin(Task *task)
{
    for (const char *const *key = TEXT_LIST("answered_at", "lapsed", "outlasted"); *key; key++)
        json_unset(task->vars, *key);
}

/* A scan that alone made them old is not repeated, or they would never be fresh. */
Verdict check_again(Task *task)
{
    if (has_lapsed(task) || !json_flag(task->vars, "outlasted"))
        json_unset(task->vars, "scanned");
    checks_begin(task);
    json_set_int(task->vars, "earlier_tries", task_tries(task));
    return SWITCH(task->flow->checks.flow ?: task->flow, task->flow->checks.step);
}

int64_t task_tries(const Task *task)
{
    return task->row.tries + (task->step->destroys ? json_int(task->vars, "earlier_tries", 0) : 0);
}

void checks_served(Task *task)
{
    if (task->step->destroys)
        json_unset(task->vars, "earlier_tries");
}
