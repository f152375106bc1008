/* What an outcome means for its task: go on, try again, look for a write's effect, or give up.
 *
 * It keeps these in `vars`: `last_failure`, of a write in doubt; and `refused`, which has the step,
 * how often it was refused, and the engine's `answers` at the last time. */
#include "daemon/engine/internal.h"

#include "daemon/store/scratch.h"

enum { LONGEST_BACK_OFF = 15 * MINUTE };

static bool has_tries_left(const Task *task)
{
    return task_tries(task) < task->settings->max_attempts;
}

Verdict judge_probe(Task *task, Verdict verdict)
{
    if (verdict.kind == VERDICT_SLEEP || verdict.kind == VERDICT_MORE)
        return verdict;
    bool may_be_running = task->row.doubt == DOUBT_UNTRACED;
    g_autoptr(cJSON) last_failure = cJSON_DetachItemFromObject(task->vars, "last_failure");
    task->row.doubt = DOUBT_NONE;
    if (verdict.kind != VERDICT_AGAIN) {
        checks_served(task);
        return verdict;
    }
    if (may_be_running && task->step->effect == EFFECT_WRITE)
        return task_fail(task, CODE_OUTCOME_UNKNOWN,
                         "the reply to a write was lost, its effect cannot be seen, and nothing "
                         "shows that it has ended");
    if (last_failure) {
        record_reset(failure_fields, &task->row.failure);
        record_from_json(failure_fields, &task->row.failure, last_failure);
        return FAIL;
    }
    if (!has_tries_left(task) && !task->row.cancelled)
        return task_fail(task, CODE_RETRIES_EXHAUSTED,
                         "the statement was stopped %d times before it took effect",
                         (int)task_tries(task));
    return task->step->destroys ? check_again(task) : AGAIN;
}

static int64_t delay_after(const Task *task, int64_t failures)
{
    double delay = (double)task->settings->retry_delay * (1 << CLAMP(failures - 1, 0, 20));
    return (int64_t)(MIN(delay, LONGEST_BACK_OFF) * g_random_double_range(0.75, 1.25)) + 1;
}

static Verdict back_off(Task *task, const Outcome *outcome)
{
    task->row.tries++;
    if (!has_tries_left(task)) {
        task->row.doubt = DOUBT_NONE;
        return task_fail_outcome(task, outcome);
    }
    if (task->object && task->object->state == STATE_RUNNING)
        task->object->attempts++;
    return SLEEP(delay_after(task, task_tries(task)));
}

/* Results expire, so the first that a read loses is read again at once. */
static Verdict read_again(Task *task, const Outcome *outcome)
{
    if (task->row.tries)
        return back_off(task, outcome);
    task->row.tries++;
    return AGAIN;
}

/* A write that has run but reported no result may have taken effect all the same. */
static void doubt_write(Task *task, const Step *step, Doubt doubt)
{
    if (step->effect < EFFECT_REPEATABLE)
        return;
    task->row.doubt = doubt;
    if (doubt == DOUBT_UNTRACED && task->object)
        store_scratch_doubt(task->store, task->object->id);
}

Verdict task_fail_unless_done(Task *task, const Outcome *outcome)
{
    Failure failure = {0};
    failure_from_outcome(&failure, task->step, outcome);
    json_set(task->vars, "last_failure", record_to_json(failure_fields, &failure));
    record_clear(failure_fields, &failure);
    task->row.doubt = DOUBT_ENDED;
    return AGAIN;
}

static Verdict back_off_write(Task *task, const Outcome *outcome)
{
    if (task_tries(task) + 1 >= task->settings->max_attempts)
        return task_fail_unless_done(task, outcome);
    task->row.doubt = DOUBT_ENDED;
    return back_off(task, outcome);
}

/* Started work goes first, so a statement that is always refused would keep the queue to itself.
 * Its wait grows only while others get through, so that all go on soon after a general outage. */
static Verdict step_aside(Task *task)
{
    cJSON *refused = json_object_at(task->vars, "refused");
    int64_t refusals = json_int(refused, "times", 0), answers = task->engine->answers;
    bool others_pass = json_int(refused, "answers", -1) != answers;
    json_set_text(refused, "step", task->step->name);
    json_set_int(refused, "times", refusals + others_pass);
    json_set_int(refused, "answers", answers);
    if (!refusals || task->row.rank <= RANK_CUTOVER)
        return AGAIN;
    return SLEEP(warehouse_hold(task->engine->warehouse) + delay_after(task, refusals));
}

/* A lost reply is not the table's fault, but a statement that is always stopped may be. */
static bool loss_is_a_try(const Slot *slot, bool was_running)
{
    return (was_running || slot->outcome->http_status >= 500) && !slot_is_resumed(slot) &&
           !slot->cancelling && !slot->outcome->queue_wide;
}

bool slot_lost_rows(const Slot *slot)
{
    return slot->outcome->status == OUTCOME_SUCCEEDED && slot->action.kind == ACTION_SQL &&
           !slot->outcome->rows && (!slot->action.writes || slot->step->probe);
}

static Verdict absorb(Task *task, const Slot *slot)
{
    const Step *step = slot->step;
    if (step != task->step)
        return judge_probe(task, step->absorb(task, slot->outcome));
    task->engine->answers++;
    if (text_equal(json_text(json_get(task->vars, "refused"), "step"), step->name))
        json_unset(task->vars, "refused");
    checks_answered(task, slot);
    checks_served(task);
    Verdict verdict = step->absorb ? step->absorb(task, slot->outcome) : NEXT;
    if (verdict.kind == VERDICT_AGAIN)
        task->row.tries = 0;
    return verdict;
}

Verdict judge_outcome(Task *task, const Slot *slot)
{
    const Outcome *outcome = slot->outcome;
    const Step *step = slot->step;
    bool was_running = outcome->statement_id || slot->statement_id;

    switch (outcome->status) {
    case OUTCOME_SUCCEEDED:
        if (!slot_lost_rows(slot))
            break;
        doubt_write(task, step, DOUBT_ENDED);
        return slot->action.writes ? AGAIN : read_again(task, outcome);
    case OUTCOME_FAILED:
        if (step->absorbs_failure)
            break;
        task->row.doubt = DOUBT_NONE;
        return task_fail_outcome(task, outcome);
    case OUTCOME_HICCUP:
        if (slot->action.optional && task->row.tries + 1 >= task->settings->max_attempts)
            break;
        return step->probe ? back_off_write(task, outcome) : back_off(task, outcome);
    case OUTCOME_REFUSED:
        if (!was_running && step == task->step)
            json_set_flag(task->vars, "unsent", true);
        else if (step->probe)
            doubt_write(task, step, DOUBT_ENDED);
        return step_aside(task);
    case OUTCOME_ENDED:
    case OUTCOME_UNTRACED:
        task->row.tries += loss_is_a_try(slot, was_running);
        doubt_write(task, step, outcome->status == OUTCOME_ENDED ? DOUBT_ENDED : DOUBT_UNTRACED);
        return slot->action.writes || has_tries_left(task) ? AGAIN : back_off(task, outcome);
    }
    return absorb(task, slot);
}
