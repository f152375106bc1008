/* Bringing a target up to date. A copy is replaced in place, and only if its source has changed. */
#include "common/units.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/copy.h"
#include "daemon/engine/steps/grants.h"
#include "daemon/engine/view.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/strategy.h"
#include "daemon/plan/warnings.h"

static Verdict plan_open(Task *task, Action *action)
{
    json_set_text(task->vars, "upkeep", "refresh");
    return task->object->state == STATE_ADOPTED ? DONE : NEXT;
}

static const Step step_open = {"open_refresh", EFFECT_NONE, plan_open};

static Verdict plan_choose(Task *task, Action *action)
{
    Object *object = task->object;
    bool is_view = facts_are_of_view(&object->facts);
    if (is_view != (object->kind == KIND_VIEW) || (!is_view && !facts_have_files(&object->facts)))
        return task_fail(task, CODE_MANUAL,
                         "the source is no longer the kind of object that was "
                         "migrated; revert it, then enqueue it");
    if (is_view) {
        view_assess(task->store, object);
        return SWITCH(&flow_refresh_view, NULL);
    }
    if (!object_is_copy(object))
        return SWITCH(&flow_refresh_sync, NULL);
    object->strategy = object_is_delta(object) ? STRATEGY_CLONE : STRATEGY_CTAS;
    if (object->facts.listing && object->proof.listing &&
        !text_equal(object->facts.listing, object->proof.listing))
        json_set_text(task->vars, "changed", "its files changed");
    return SWITCH(&flow_refresh_copy, NULL);
}

static const Step step_choose = {"choose_refresh", EFFECT_NONE, plan_choose};

const Flow flow_refresh = {
    "refresh",
    STEPS(&step_open, STEPS_FACTS, STEPS_SURVEY, &step_choose),
    .finish = finish_object,
};

static Verdict plan_weigh(Task *task, Action *action)
{
    Object *object = task->object;
    g_autofree char *metadata = facts_metadata(&object->facts);
    if (!object->proof.checksum || object->proof.replacing || object->proof.disproved ||
        json_get(task->vars, "changed")) {
        warnings_review(object);
        return NEXT;
    }
    return GOTO(text_equal(metadata, object->proof.metadata) ? &step_mark_target : &step_identify);
}

static const Step step_weigh = {"weigh", EFFECT_NONE, plan_weigh};

static Verdict plan_replace(Task *task, Action *action)
{
    Object *object = task->object;
    if (!object->proof.replacing)
        text_take(&object->proof.replacing, g_uuid_string_random());
    return run_on_source(task, action,
                         copy_statement(task->engine, object, &object->target,
                                        json_int(task->vars, "source_version", -1), true));
}

static Verdict replaced(Task *task)
{
    text_set(&task->object->proof.checksum, NULL);
    json_set_flag(task->vars, "replaced", true);
    json_set_flag(json_object_at(task->vars, "findings"), "refreshed", true);
    task_bind(task);
    return NEXT;
}

static Verdict absorb_replace(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return replaced(task);
    text_set(&task->object->proof.replacing, NULL);
    return task_fail_outcome(task, outcome);
}

static Verdict absorb_find_replace(Task *task, const Outcome *outcome)
{
    Verdict verdict = step_own_copy.absorb(task, outcome);
    if (verdict.kind != VERDICT_NEXT)
        return verdict;
    if (json_flag(task->vars, "replaced"))
        return replaced(task);
    if (task->row.doubt == DOUBT_ENDED)
        text_set(&task->object->proof.replacing, NULL);
    return AGAIN;
}

static const Step probe_replace = {"find_replace", EFFECT_READ, plan_identify, absorb_find_replace,
                                   true};
static const Step step_replace = {"replace", EFFECT_WRITE,   plan_replace,    absorb_replace,
                                  true,      &probe_replace, .destroys = true};

/* Finds the version that Hoist's own statements led to, before and after the repairs. */
static Verdict plan_trace(Task *task, Action *action)
{
    if (!json_flag(task->vars, "replaced") && !task->object->proof.restating)
        return NEXT;
    return step_target_history.plan(task, action);
}

static Verdict absorb_trace(Task *task, const Outcome *outcome)
{
    json_unset(json_get(task->vars, "options"), "discard_target_writes"); /* it is used up */
    return step_target_history.absorb(task, outcome);
}

static const Step step_trace = {"trace", EFFECT_READ, plan_trace, absorb_trace};

static Verdict plan_rows_stand(Task *task, Action *action)
{
    Object *object = task->object;
    if (!object->proof.checksum)
        return NEXT;
    text_take(&object->proof.metadata, facts_metadata(&object->facts));
    return GOTO(&step_mark_target);
}

static const Step step_rows_stand = {"keep_rows", EFFECT_NONE, plan_rows_stand};

static Verdict plan_record(Task *task, Action *action)
{
    proof_record(task);
    return NEXT;
}

static const Step step_record = {"record", EFFECT_NONE, plan_record};

const Flow flow_refresh_copy = {
    "refresh_copy",
    STEPS(&step_own_copy, &step_target_history, &step_source_history, &step_source_checksum,
          &step_weigh, &step_zone, &step_replace, &step_identify, &step_trace, STEPS_INSPECT,
          &step_review, &step_restate, &step_rows_stand, &step_checksum, &step_recheck,
          &step_differences, &step_record, &step_mark_target, STEPS_GRANT, &step_quiet,
          &step_mark_source),
    .rescue = rescue_copy,
    .finish = finish_object,
    .must_go_on = task_is_bound,
};
