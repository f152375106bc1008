#include "daemon/flows/function/function.h"

#include "daemon/base/findings.h"
#include "daemon/dialect/function.h"
#include "daemon/flows/function/calls.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/grants/changes.h"
#include "daemon/flows/grants/readers.h"
#include "daemon/flows/grants/source.h"
#include "daemon/flows/migrate/migrate.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/prepare.h"
#include "daemon/flows/shared/preview.h"
#include "daemon/flows/shared/waivers.h"
#include "daemon/flows/shared/withdraw.h"
#include "daemon/flows/view/readiness.h"
#include "daemon/flows/view/view.h"
#include "daemon/looks/function.h"
#include "daemon/looks/target.h"
#include "daemon/targets/adopted.h"
#include "daemon/targets/function.h"
#include "daemon/targets/kind.h"

/* ---- Assessing ---- */

void function_classify(Object *function)
{
    g_autofree char *obstacle = function_obstacle(&function->facts);
    text_set(&function->format, function->facts.provider);
    if (function->proof.published || function->state == STATE_ADOPTED)
        return;
    function->strategy = obstacle ? STRATEGY_MANUAL : STRATEGY_FUNCTION;
    if (obstacle) {
        object_set_state(function, STATE_MANUAL);
        object_set_error(function, "assess", CODE_MANUAL, "%s", obstacle);
    } else if (function->state != STATE_QUEUED) {
        object_set_state(function, STATE_ASSESSED);
        object_clear_error(function);
    }
}

static Verdict plan_classify(Task *task, Action *action)
{
    Object *function = task->object;
    function_classify(function);
    if (function->state != STATE_MANUAL)
        view_assess(task->store, function);
    if (function->strategy != STRATEGY_MANUAL || function->state == STATE_ADOPTED)
        return NEXT;
    object_set_state(function, STATE_MANUAL);
    return DONE;
}

static const Step step_classify = {
    .name = "classify_function", .effect = EFFECT_NONE, .plan = plan_classify};

static const Sequence read_function = {
    .name = "read_function",
    .lines = LINES({.look = &evidence_function_definition}, {.step = &step_find_called_functions},
                   {.step = &step_classify}),
};

/* A function that cannot be read fails only the requests that asked for functions. */
static Result finish_assessing(Task *task, const Failure *failure)
{
    Result result = finish_assessment(task, failure);
    return result == RESULT_FAILED && !task->order->needs_functions ? RESULT_PASSED_OVER : result;
}

const Flow flow_assess_function = {
    .name = "assess_function",
    .lines = LINES({.call = &read_function}, {.step = &step_read_grants}),
    .finish = finish_assessing,
};

/* ---- Making it ---- */

static char *create_sql(Store *store, const Object *function, bool planned, char **body,
                        char **doubt)
{
    g_autofree char *query = view_rewrite(store, function, planned, doubt, NULL);
    *body = function_unwrap(query);
    return function_create_sql(&function->target, &function->facts, *body,
                               function->proof.published);
}

char *function_draft(Store *store, const Object *function)
{
    g_autofree char *body = NULL;
    return create_sql(store, function, true, &body, NULL);
}

void preview_function(Engine *engine, const Object *function, cJSON *preview)
{
    preview_waiting(engine, function, preview);
    preview_sql(preview, function_draft(engine_store(engine), function));
}

static Verdict absorb_look(Task *task, const Outcome *outcome)
{
    g_autofree char *target = table_name_text(&task->object->target);
    if (outcome->status != OUTCOME_SUCCEEDED)
        return outcome_is_missing(outcome) ? NEXT : task_fail_outcome(task, outcome);
    return task_fail(task, CODE_TARGET_EXISTS, "%s exists, and Hoist did not make it", target);
}

/* This is what lets a function of the same body be taken for Hoist's own after a lost reply. */
static const Step step_check_name_is_free = {
    .name = "look_for_function",
    .effect = EFFECT_READ,
    .plan = plan_describe_target_function,
    .absorb = absorb_look,
    .absorbs_failure = true,
};

static Verdict plan_create(Task *task, Action *action)
{
    Object *function = task->object;
    g_autofree char *body = NULL, *doubt = NULL, *obstacle = function_obstacle(&function->facts);
    g_autofree char *sql = create_sql(task->store, function, false, &body, &doubt);
    if (obstacle || doubt)
        return task_fail(task, CODE_VIEW_UNSURE, "%s", obstacle ?: doubt);
    if (function->proof.published) /* it has just been recognised, perhaps only by its body */
        text_take(&function->proof.target_id, function_identity(made_facts(task)));
    text_set(&function->proof.replacing, body);
    text_set(&function->proof.shape, NULL);
    return run_sql(action, g_steal_pointer(&sql));
}

static Verdict created(Task *task)
{
    Proof *proof = &task->object->proof;
    if (proof->published)
        note_refreshed(task);
    proof->unproven |= !proof->published;
    proof->published = true;
    note_definition_made(task);
    task_bind(task);
    return NEXT;
}

static Verdict absorb_create(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return created(task);
    if (!task->object->proof.published)
        return outcome_says(outcome, TEXT_LIST("ALREADY_EXISTS"))
                   ? task_fail_unless_done(task, outcome)
                   : task_fail_outcome(task, outcome);
    text_set(&task->object->proof.replacing, NULL); /* or an admin's would be taken for it */
    task_fail_outcome(task, outcome);
    if (!function_shortfall(&task->object->facts, made_facts(task), false))
        return FAIL;
    return task_advise(task,
                       "A function cannot be replaced by one of another signature. Revert any "
                       "view that calls it, then run `hoistctl revert DB.TABLE --wait` and "
                       "`hoistctl enqueue DB.TABLE --wait`. Enqueue those views again.");
}

static Verdict absorb_find(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome) || task->object->proof.published)
        return AGAIN;
    if (absorb_describe_target_function(task, outcome).kind == VERDICT_FAIL)
        return FAIL;
    if (function_is_own(task))
        return created(task);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_EXISTS, "%s was made by someone else meanwhile", target);
}

static const Step probe_create = {
    .name = "find_function",
    .effect = EFFECT_READ,
    .plan = plan_describe_target_function,
    .absorb = absorb_find,
    .absorbs_failure = true,
};
static const Step step_create = {
    .name = "create_function",
    .effect = EFFECT_REPEATABLE,
    .plan = plan_create,
    .absorb = absorb_create,
    .absorbs_failure = true,
    .probe = &probe_create,
    .needs = EVIDENCE(&evidence_readers_gain_nothing),
};

/* A late twin would give the function another birthday, by which Hoist knows it. */
static const Step step_replace = {
    .name = "replace_function",
    .effect = EFFECT_WRITE,
    .plan = plan_create,
    .absorb = absorb_create,
    .absorbs_failure = true,
    .needs = EVIDENCE(&evidence_readers_gain_nothing, &evidence_own_target),
};

static const Sequence make_function = {
    .name = "make_function",
    .lines = LINES({.call = &prepare_target}, {.step = &step_check_name_is_free},
                   {.step = &step_create}, {.call = &prove_function}),
};

static const Sequence replace_function = {
    .name = "replace_function",
    .lines = LINES({.call = &revoke_lapsed_grants, .when = grants_are_claimed},
                   {.step = &step_note_standing_grants}, {.step = &step_replace},
                   {.call = &prove_function}),
};

static bool is_unmade(const Task *task)
{
    return !target_is_hoists(task);
}

static bool is_stale(const Task *task)
{
    const Object *function = task->object;
    return function_has_changed(function, &function->facts) || object_has_mismatch(function);
}

static const Sequence bring_up_to_date = {
    .name = "update_function",
    .lines = LINES({.call = &take_waivers, .when = has_waivers_to_take}, {.call = &read_function},
                   {.step = &step_await_reads}, {.call = &make_function, .when = is_unmade},
                   {.look = &evidence_own_target}, {.call = &replace_function, .when = is_stale},
                   {.call = &carry_grants}),
    .rescue = withdraw_if_unproven,
};

const Flow flow_migrate_function = {
    .name = "function",
    .lines = LINES({.step = &step_resume_migration}, {.call = &bring_up_to_date}),
    .rescue = begin_anew_if_target_is_gone,
    .finish = finish_migration,
};

const Flow flow_refresh_function = {
    .name = "refresh_function",
    .lines = LINES({.call = &bring_up_to_date}),
    .finish = finish_refresh,
};

const Flow flow_verify_function = {
    .name = "verify_function",
    .lines = LINES({.call = &flow_compare_function}),
    .finish = finish_verification,
};

/* ---- Adopting it ---- */

static Verdict plan_find_adopted(Task *task, Action *action)
{
    return run_sql(action, function_describe_sql(&task->order->place));
}

static Verdict absorb_adopted(Task *task, const Outcome *outcome)
{
    function_parse(outcome->rows, made_facts(task));
    if (function_refuse_hive_reads(task).kind == VERDICT_FAIL)
        return FAIL;
    object_adopt(task->object, &task->order->place);
    return NEXT;
}

static const Step step_adopt = {
    .name = "adopt_function",
    .effect = EFFECT_READ,
    .plan = plan_find_adopted,
    .absorb = absorb_adopted,
};

const Flow flow_adopt_function = {
    .name = "adopt_function",
    .lines = LINES({.look = &evidence_function_definition}, {.step = &step_adopt},
                   {.step = &step_classify}),
};
