/* Every step's path: commit the intent, send, commit the id, follow, commit the outcome. */
#include "daemon/engine/internal.h"

#include "daemon/base/log.h"

enum { EVENT_SQL_LENGTH = 4000, EVENT_SCAN_LENGTH = 400 };

static const EnumNames action_names = ENUM_NAMES("sql", "cluster", "rest", "program");

static void action_clear(Action *action)
{
    g_free(action->text);
    g_free(action->body);
    g_free(action->argument);
}

void slot_free(Slot *slot)
{
    g_clear_pointer(&slot->call, flight_free);
    g_clear_pointer(&slot->program, program_free);
    g_clear_pointer(&slot->outcome, outcome_free);
    action_clear(&slot->action);
    g_free(slot->tag);
    g_free(slot->statement_id);
    g_free(slot->database);
    g_free(slot->name);
    g_free(slot);
}

bool slot_is_resumed(const Slot *slot)
{
    return !slot->action.text;
}

/* While a write is in doubt, its probe is what runs. */
static const Step *running_step(const Task *task)
{
    return task->row.doubt && task->step->probe ? task->step->probe : task->step;
}

static Slot *slot_add(Task *task, Action action)
{
    Slot *slot = g_new0(Slot, 1);
    slot->engine = task->engine;
    slot->task_id = task->row.id;
    slot->rank = (Rank)task->row.rank;
    slot->flow = task->flow;
    slot->step = running_step(task);
    slot->action = action;
    slot->action.writes = slot->step->effect >= EFFECT_REPEATABLE;
    slot->action.scans = slot->step->effect == EFFECT_SCAN;
    slot->tag = g_strdup(task->row.attempt);
    slot->statement_id = g_strdup(task->row.statement_id);
    slot->sent_at = task->row.sent_at;
    slot->database = g_strdup(task->object ? task->object->source.schema : NULL);
    slot->name = g_strdup(task->object ? task->object->source.name : NULL);
    slot->size_bytes = task->object ? task->object->size_bytes : -1;
    slot->started = clock_monotonic();
    slot->busy_before = json_int(task->vars, "busy", 0);
    g_ptr_array_add(task->engine->slots, slot);
    return slot;
}

static void on_accepted(void *data, const char *statement_id)
{
    Slot *slot = data;
    crash_point(slot->flow, slot->step, "after_submit");
    text_set(&slot->statement_id, statement_id);
    store_task_set_statement(slot->engine->store, slot->task_id, statement_id);
    engine_poke(slot->engine);
}

static void on_finished(void *data, Outcome *outcome)
{
    Slot *slot = data;
    crash_point(slot->flow, slot->step, "after_submit");
    if (slot->action.kind == ACTION_PROGRAM) { /* it has the daemon's environment */
        warehouse_redact(slot->engine->warehouse, &outcome->message);
        warehouse_redact(slot->engine->warehouse, &outcome->output);
    }
    slot->outcome = outcome;
    engine_poke(slot->engine);
}

static void follow(Slot *slot,
                   Flight *(*how)(Warehouse *, const Action *, const Attempt *, FlightEvents))
{
    Attempt attempt = {slot->tag, slot->statement_id, slot->sent_at,
                       slot->engine->settings->settle_time};
    slot->call = how(slot->engine->warehouse, &slot->action, &attempt,
                     (FlightEvents){on_accepted, on_finished, slot});
}

void runner_send(Engine *engine)
{
    for (guint i = 0; i < engine->slots->len; i++) {
        Slot *slot = engine->slots->pdata[i];
        if (!slot->unsent)
            continue;
        crash_point(slot->flow, slot->step, "before_submit");
        slot->unsent = false;
        if (slot->action.kind == ACTION_PROGRAM)
            slot->program = program_start(engine->base, &slot->action,
                                          (FlightEvents){on_accepted, on_finished, slot});
        else
            follow(slot, flight_start);
    }
}

void runner_reattach(Engine *engine)
{
    g_autoptr(GArray) ids = store_tasks_active(engine->store);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Task) task = task_load(engine, g_array_index(ids, int64_t, i));
        if (!task)
            continue;
        int kind = enum_parse(&action_names, task->row.attempt_kind);
        Slot *slot = slot_add(task, (Action){.kind = (ActionKind)kind});
        if (kind == ACTION_PROGRAM) { /* it died with the daemon, and may run twice */
            slot->outcome = g_new0(Outcome, 1);
            slot->outcome->status = OUTCOME_REFUSED;
        } else {
            follow(slot, flight_resume);
        }
    }
}

static void record_intent(Task *task, Action action)
{
    TaskRow *row = &task->row;
    crash_point(task->flow, running_step(task), "before_intent");
    if (row->rank > RANK_STARTED)
        row->rank = RANK_STARTED;
    row->status = TASK_ACTIVE;
    text_take(&row->attempt, g_uuid_string_random());
    text_set(&row->attempt_kind, action_names.names[action.kind]);
    row->sent_at = warehouse_now(task->engine->warehouse);
    json_unset(task->vars, "unsent");
    checks_sending(task);
    task_save(task);
    slot_add(task, action)->unsent = true;
}

static Verdict plan(Task *task, Action *action)
{
    if (task_should_stop(task)) {
        task->row.cancelled = false;
        return task_fail(task, CODE_CANCELLED, "it was cancelled");
    }
    if (task->row.doubt && !task->step->probe)
        return judge_probe(task, AGAIN);
    if (checks_are_stale(task))
        return check_again(task);

    const Step *step = running_step(task);
    Verdict verdict = step->plan(task, action);
    if (step->effect == EFFECT_NONE) {
        crash_point(task->flow, step, "before_outcome");
        crash_point_after_commit(task->flow, step, "after_outcome");
    }
    return task->row.doubt && verdict.kind != VERDICT_RUN ? judge_probe(task, verdict) : verdict;
}

void runner_start(Engine *engine, int64_t task_id)
{
    g_autoptr(Task) task = task_load(engine, task_id);
    while (task && !store_is_spoilt(engine->store)) {
        Action action = {0};
        int64_t rank = task->row.rank;
        Verdict verdict = plan(task, &action);
        if (verdict.kind == VERDICT_RUN) {
            record_intent(task, action);
            return;
        }
        action_clear(&action);
        if (!task_apply(task, verdict))
            return;
        /* Back to the queue, if it has a new place there or is working through a long list. */
        if (task->row.rank > rank || verdict.kind == VERDICT_AGAIN) {
            task_save(task);
            return;
        }
    }
}

void runner_decide(Engine *engine, int64_t task_id)
{
    g_autoptr(Task) task = task_load(engine, task_id);
    if (!task || task->step->effect != EFFECT_NONE)
        return;
    if (task_apply(task, plan(task, NULL)))
        task_save(task);
    engine_poke(engine);
}

static void record_outcome(Task *task, const Slot *slot, Verdict verdict)
{
    static const char *const names[] = {
        [OUTCOME_SUCCEEDED] = "ok",    [OUTCOME_FAILED] = "failed", [OUTCOME_HICCUP] = "retried",
        [OUTCOME_REFUSED] = "refused", [OUTCOME_ENDED] = "lost",    [OUTCOME_UNTRACED] = "lost",
    };
    const Outcome *outcome = slot->outcome;
    OutcomeStatus status = slot_lost_rows(slot) ? OUTCOME_ENDED : outcome->status;
    bool expected = status == OUTCOME_FAILED && verdict.kind != VERDICT_FAIL;
    bool notable = slot->action.writes || slot->action.scans || verdict.kind == VERDICT_FAIL;
    g_autoptr(GString) detail = g_string_new(NULL);
    if (outcome->status != OUTCOME_SUCCEEDED && outcome->message)
        g_string_append(detail, outcome->message);
    if (notable && slot->action.text)
        text_join(detail, "\n", slot->action.text);
    g_autofree char *shortened =
        text_shorten(detail->str, slot->action.scans ? EVENT_SCAN_LENGTH : EVENT_SQL_LENGTH);

    Event event = {slot->database,
                   slot->name,
                   slot->step->name,
                   expected ? "ok" : names[status],
                   outcome->statement_id ? outcome->statement_id : slot->statement_id,
                   NULL,
                   *shortened ? shortened : NULL};
    store_event(task->store, &event);
    log_message(LOG_LEVEL_DEBUG,
                &(LogFields){event.database, event.name, event.step, event.statement_id}, "%s: %s",
                event.step, event.outcome);
    if (status == OUTCOME_SUCCEEDED) {
        g_autofree char *now = time_now();
        store_set_meta(task->store, "progress_at", now);
    }
}

/* True once the slot is free. */
static bool absorb(Slot *slot)
{
    g_autoptr(Task) task = task_load(slot->engine, slot->task_id);
    if (!task)
        return true;
    Verdict verdict = judge_outcome(task, slot);
    if (verdict.kind == VERDICT_MORE) {
        task_save(task);
        engine_poke(slot->engine);
        return false;
    }
    record_outcome(task, slot, verdict);
    pace_time(task, slot);
    task->row.status = TASK_READY;
    g_clear_pointer(&task->row.attempt, g_free);
    g_clear_pointer(&task->row.statement_id, g_free);
    if (task_apply(task, verdict))
        task_save(task);
    crash_point(slot->flow, slot->step, "before_outcome");
    crash_point_after_commit(slot->flow, slot->step, "after_outcome");
    return true;
}

void runner_absorb(Engine *engine)
{
    /* After a restart, a statement can end before the workspace has said which it is. */
    if (engine->slots->len && !workspace_is_ours(engine))
        return;
    for (guint i = 0; i < engine->slots->len;) {
        Slot *slot = engine->slots->pdata[i];
        if (slot->outcome && absorb(slot))
            g_ptr_array_remove_index(engine->slots, i);
        else
            i++;
    }
}

static void cancel_in_flight(Slot *slot)
{
    if (slot->cancelling || slot->outcome ||
        !store_task_cancelled(slot->engine->store, slot->task_id))
        return;
    g_autoptr(Task) task = task_load(slot->engine, slot->task_id);
    if (!task || !task_should_stop(task))
        return;
    slot->cancelling = true;
    if (slot->call)
        flight_cancel(slot->call);
    if (slot->program)
        program_kill(slot->program);
}

/* A task that has nothing in flight stops at once, with no need of a slot or the warehouse. */
void runner_cancel(Engine *engine)
{
    for (guint i = 0; i < engine->slots->len; i++)
        cancel_in_flight(engine->slots->pdata[i]);

    g_autoptr(GArray) ids = store_tasks_cancelled(engine->store, SLICE);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Task) task = task_load(engine, g_array_index(ids, int64_t, i));
        if (!task || !task_should_stop(task))
            continue;
        task->row.status = TASK_READY;
        task->row.wake_at = -1;
        if (task_apply(task, plan(task, NULL)))
            task_save(task);
        engine_poke(engine);
    }
}
