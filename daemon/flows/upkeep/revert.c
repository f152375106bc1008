/* Undoing a migration that was not cut over: drop Hoist's own target, and clear the marker. */
#include "daemon/engine/operation.h"
#include "daemon/engine/retarget.h"
#include "daemon/engine/step.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/mark.h"
#include "daemon/looks/function.h"
#include "daemon/looks/source.h"
#include "daemon/looks/survey.h"
#include "daemon/looks/target.h"
#include "daemon/store/dependencies.h"
#include "daemon/store/objects.h"
#include "daemon/store/waivers.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"
#include "daemon/targets/view.h"

/* ---- The copy may be all that is left of its source ---- */

/* A source that was dropped and made anew has another id or birthday, or has lost its marker. */
static Verdict plan_same_source(Task *task, Action *action)
{
    const Object *object = task->object;
    bool is_another = (object->proof.source_marked && !source_has_marker(task)) ||
                      facts_are_of_view(&object->facts) || object_has_another_source(object);
    if (!is_another)
        return NEXT;
    task_fail(task, CODE_SOURCE_MISSING,
              "the table that was copied has been replaced, so its copy may be all that is left");
    return task_advise(task, "If the copy's rows may go, drop CATALOG.SCHEMA.TABLE yourself. Then "
                             "run the command again.");
}

static const Step step_same_source = {
    .name = "check_source",
    .effect = EFFECT_NONE,
    .plan = plan_same_source,
};

static const Evidence evidence_source_stands = {
    .look = {.name = "source_stands",
             .lines = LINES({.call = &check_source_phase},
                            {.step = &step_same_source, .when = target_has_own_rows})},
    .from = EVIDENCE(&evidence_source_definition),
};

/* Its files can take long to list, and nothing that is done through the metastore breaks them. */
static const Evidence evidence_source_readable = {
    .look = {.name = "source_readable",
             .lines = LINES({.step = &step_list_files}, {.call = &survey_source})},
    .ageless = true,
};

/* Views go first, so that none is left reading a table that is gone. */
static Verdict plan_readers(Task *task, Action *action)
{
    g_autoptr(Request) request = store_request(task->store, task->row.request_id);
    g_autoptr(GArray) ids = store_dependents(task->store, task->object);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(Object) view = store_object(task->store, g_array_index(ids, int64_t, i));
        if (!view || !(view->proof.published || view->cutover) || view->id == task->object->id)
            continue;
        bool selected =
            request && !view->cutover && store_request_has(task->store, request->id, view->id);
        if (selected && task->order->dry_run)
            continue;
        if (selected && (request->phase != PHASE_RUNNING ||
                         store_task_serves(task->store, view->id, request->id)))
            return SLEEP(LOOK_AGAIN);
        g_autofree char *name = table_name_short(&view->source);
        task_fail(task, CODE_TARGET_IN_USE, "the migrated %s %s reads it",
                  kind_names.names[view->kind], name);
        return task_advise_about(
            task, view, "Run `hoistctl revert DB.TABLE --wait` first, then run the command again.");
    }
    return NEXT;
}

static const Step step_readers = {
    .name = "check_readers",
    .effect = EFFECT_NONE,
    .plan = plan_readers,
};

/* Hoist would forget that write with the target, and it could then replace the next one. */
static Verdict plan_settled(Task *task, Action *action)
{
    if (!task->object->proof.unsettled)
        return NEXT;
    task_fail(task, CODE_OUTCOME_UNKNOWN, UNSETTLED_WRITE);
    return task_advise(task, "Look for the write in the warehouse's query history. Once it has "
                             "ended, or if it is not there, run `hoistctl refresh DB.TABLE "
                             "--wait`, and then the revert.");
}

static const Step step_settled = {
    .name = "check_settled",
    .effect = EFFECT_NONE,
    .plan = plan_settled,
};

/* ---- The drop ---- */

static Verdict plan_drop(Task *task, Action *action)
{
    return run_sql(action, drop_target_sql(task->object, false));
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

static const Step probe_drop = {
    .name = "find_drop",
    .effect = EFFECT_READ,
    .plan = plan_target_properties,
    .absorb = absorb_find_drop,
    .absorbs_failure = true,
};

static const Step step_drop = {
    .name = "drop_target",
    .effect = EFFECT_WRITE,
    .plan = plan_drop,
    .absorb = absorb_drop,
    .probe = &probe_drop,
    .needs =
        EVIDENCE(&evidence_source_definition, &evidence_own_target, &evidence_source_stands,
                 &evidence_source_readable, &evidence_unaltered_view, &evidence_unwritten_target),
};

static const Sequence drop_own_target = {
    .name = "drop_own_target",
    .lines = LINES({.step = &step_drop}),
    .rescue = pass_if_target_gone,
};

#define REVERT(name_)                                                                           \
    {                                                                                           \
        .name = name_, .lines = LINES({.call = &drop_own_target},                               \
                                      {.step = &step_unmark_source, .when = source_has_marker}) \
    }

/* They differ only in the name that `activity` shows. */
const Flow flow_revert_copy = REVERT("revert_copy");
const Flow flow_revert_sync = REVERT("revert_sync");
const Flow flow_revert_view = REVERT("revert_view");

static const Flow *pick_revert(const Task *task)
{
    static const Flow *const flows[] = {
        [TARGET_COPY] = &flow_revert_copy,
        [TARGET_SYNCED] = &flow_revert_sync,
        [TARGET_VIEW] = &flow_revert_view,
    };
    return flows[target_kind(task->object)->id];
}

static const Choice revert_by_kind = {.name = "drop", .pick = pick_revert};

/* What was waived for the migration ends with it. */
static Result finish(Task *task, const Failure *failure)
{
    Object *object = task->object;
    if (task->order->dry_run || (failure && !task->row.runner.bound))
        return failure ? RESULT_FAILED : RESULT_OK;
    g_autofree char *target = table_name_text(&object->target);
    task_act(task, "reverted", target);
    object_forget_target(task->store, object);
    object_set_state(object, STATE_ASSESSED);
    object_clear_error(object);
    store_waivers_end(task->store, object->id);
    json_unset(object->options, "any_size");
    object->enqueued = false;
    object->attempts = 0;
    object_retarget(task->engine, object);
    return failure ? RESULT_FAILED : RESULT_OK;
}

const Flow flow_revert = {
    .name = "revert",
    .lines = LINES({.look = &evidence_source_definition}, {.call = &check_source_phase},
                   {.step = &step_settled}, {.step = &step_readers}, {.choose = &revert_by_kind}),
    .finish = finish,
};

/* ---- A function ---- */

static const Step probe_drop_function = {
    .name = "find_function_drop",
    .effect = EFFECT_READ,
    .plan = plan_describe_target_function,
    .absorb = absorb_find_drop,
    .absorbs_failure = true,
};

/* Without its source, the target would be all that is left of the definition. */
static const Step step_drop_function = {
    .name = "drop_function",
    .effect = EFFECT_WRITE,
    .plan = plan_drop,
    .absorb = absorb_drop,
    .probe = &probe_drop_function,
    .needs = EVIDENCE(&evidence_function_definition, &evidence_own_target),
};

static const Sequence drop_own_function = {
    .name = "drop_own_function",
    .lines = LINES({.step = &step_drop_function}),
    .rescue = pass_if_target_gone,
};

const Flow flow_revert_function = {
    .name = "revert_function",
    .lines = LINES({.step = &step_readers}, {.call = &drop_own_function}),
    .finish = finish,
};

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
    Order order = {.user = request->user, .dry_run = json_flag(request->options, "dry_run")};
    return operation_start(engine, request, object,
                           object->kind == KIND_FUNCTION ? &flow_revert_function : &flow_revert,
                           RANK_LOOK, &order, error);
}

const Operation operation_revert = {.name = "revert", .admit = admit, .admit_function = admit};
