/* Undoing a migration that was not cut over: drop Hoist's own target, and clear the marker. */
#include "daemon/dialect/sql.h"
#include "daemon/engine/answer.h"
#include "daemon/engine/operation.h"
#include "daemon/engine/steps/grant_rules.h"
#include "daemon/engine/steps/sync.h"
#include "daemon/engine/targets.h"
#include "daemon/plan/markers.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/objects.h"

static const Flow *checks_for(const Object *object);

/* A source that was dropped and made anew has another id, or has lost its marker. */
static Verdict plan_same_source(Task *task, Action *action)
{
    const Object *object = task->object;
    bool unmarked =
        object->proof.source_marked && !json_get(object->facts.properties, PROPERTY_UPGRADED_TO);
    if (!object_is_copy(object) ||
        (!unmarked && text_equal(object->facts.delta_id, object->proof.source_id)))
        return NEXT;
    task_fail(task, CODE_SOURCE_MISSING,
              "the table that was copied has been replaced, so its copy may be all that is left");
    text_set(&task->row.failure.hint, "If the copy's rows may go, refresh it and then revert it.");
    return FAIL;
}

static const Step step_same_source = {"check_source", EFFECT_NONE, plan_same_source};

/* Views go first, so that none is left reading a table that is gone. */
static Verdict plan_readers(Task *task, Action *action)
{
    g_autoptr(Request) request = store_request(task->store, task->row.request_id);
    g_autoptr(GArray) ids = store_dependents(task->store, task->object);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Object) view = store_object(task->store, g_array_index(ids, int64_t, i));
        if (!view || !view->proof.published || view->id == task->object->id)
            continue;
        bool selected = request && store_request_has(task->store, request->id, view->id);
        if (selected && task_option(task, "dry_run"))
            continue;
        if (selected && (request->phase != PHASE_RUNNING ||
                         store_task_serves(task->store, view->id, request->id)))
            return SLEEP(LOOK_AGAIN);
        g_autofree char *name = table_name_short(&view->source);
        return task_fail(task, CODE_TARGET_IN_USE, "the migrated view %s reads it", name);
    }
    return SWITCH(checks_for(task->object), NULL);
}

static const Step step_readers = {"check_readers", EFFECT_NONE, plan_readers};

static Verdict plan_rehearsed(Task *task, Action *action)
{
    return task_option(task, "dry_run") ? DONE : NEXT;
}

static const Step step_rehearsed = {"rehearsed", EFFECT_NONE, plan_rehearsed};

static Verdict plan_drop(Task *task, Action *action)
{
    const Object *object = task->object;
    if (json_flag(task->vars, "target_gone"))
        return NEXT;
    return run_sql(action, sql_format("DROP %s %T", sql_kind(object->kind), &object->target));
}

static Verdict absorb_drop(Task *task, const Outcome *outcome)
{
    task_bind(task);
    return NEXT;
}

static Verdict absorb_find_drop(Task *task, const Outcome *outcome)
{
    return outcome_is_missing(outcome) ? absorb_drop(task, outcome) : AGAIN;
}

static const Step probe_drop = {"find_drop", EFFECT_READ, plan_target_properties, absorb_find_drop,
                                true};
static const Step step_drop = {"drop_target", EFFECT_WRITE,         plan_drop,
                               absorb_drop,   .probe = &probe_drop, .destroys = true};

static Verdict rescue(Task *task)
{
    if (code_parse(task->row.failure.code) != CODE_TARGET_GONE)
        return FAIL;
    task_forgive(task);
    json_set_flag(task->vars, "target_gone", true);
    return GOTO(&step_rehearsed);
}

static Result finish(Task *task, const Failure *failure)
{
    Object *object = task->object;
    advise_rerun(&task->row.failure, "revert");
    if (task_option(task, "dry_run") || (failure && !task_is_bound(task)))
        return failure ? RESULT_FAILED : RESULT_OK;
    object_forget_target(task->store, object);
    object_set_state(object, STATE_ASSESSED);
    object_clear_error(object);
    json_unset(grants_notes(object), "ignored");
    object->enqueued = false;
    object->attempts = 0;
    object_retarget(task->engine, object);
    return failure ? RESULT_FAILED : RESULT_OK;
}

extern const Flow flow_revert;

#define REVERT(name, ...)                                                                   \
    {                                                                                       \
        name, STEPS(__VA_ARGS__, &step_rehearsed, &step_drop, &step_unmark_source), rescue, \
            finish, task_is_bound, .checks.flow = &flow_revert                              \
    }

const Flow flow_revert_copy = REVERT("revert_copy", &step_own_copy, &step_target_history);
const Flow flow_revert_sync = REVERT("revert_sync", STEPS_OWN_SYNC);
const Flow flow_revert_view = REVERT("revert_view", &step_target_properties, &step_own_view);

static const Flow *checks_for(const Object *object)
{
    if (object->kind == KIND_VIEW)
        return &flow_revert_view;
    return object_is_copy(object) ? &flow_revert_copy : &flow_revert_sync;
}

/* The copy may be all that is left of a source that cannot be read, so that is looked at first. */
const Flow flow_revert = {
    "revert", STEPS(STEPS_FACTS, STEPS_SURVEY, &step_same_source, &step_readers), .finish = finish};

static Result admit(Engine *engine, Request *request, Object *object, GError **error)
{
    if (object->state == STATE_ADOPTED) {
        error_set(error, CODE_NOT_OWN, "its target was adopted, and Hoist drops only its own");
        return RESULT_FAILED;
    }
    if (object->cutover == CUTOVER_COMMITTED || object->cutover == CUTOVER_PURGED) {
        error_set(error, CODE_CUT_OVER, "it is cut over, so its target is the table in use");
        return RESULT_FAILED;
    }
    if (!object->proof.published)
        return object_is_free(engine, object, error) ? RESULT_PASSED_OVER : RESULT_FAILED;
    json_unset(request->options, "discard_target_writes");
    return operation_start(engine, request, object, &flow_revert, RANK_LOOK, error);
}

const Operation operation_revert = {"revert", .admit = admit};
