/* Removing a new synced table or view that failed its first check. The task keeps that failure. */
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/sync.h"

static Verdict plan_withdraw(Task *task, Action *action)
{
    const Object *object = task->object;
    return run_sql(action,
                   sql_format("DROP %s IF EXISTS %T", sql_kind(object->kind), &object->target));
}

static const Step step_withdraw = {"withdraw", EFFECT_WRITE, plan_withdraw, .destroys = true};

static Verdict plan_withdrawn(Task *task, Action *action)
{
    int64_t source_rows = task->object->source_rows, target_rows = task->object->target_rows;
    object_forget_target(task->store, task->object);
    task->object->source_rows = source_rows;
    task->object->target_rows = target_rows;
    return FAIL;
}

static const Step step_withdrawn = {"withdrawn", EFFECT_NONE, plan_withdrawn};

/* A target that is gone may be the work of an earlier try. */
static Verdict absorb_present(Task *task, const Outcome *outcome)
{
    return outcome_is_missing(outcome) ? GOTO(&step_unmark_source)
                                       : step_target_properties.absorb(task, outcome);
}

static const Step step_present = {"find_unproven", EFFECT_READ, plan_target_properties,
                                  absorb_present, true};

static Verdict plan_own(Task *task, Action *action)
{
    return task->object->kind == KIND_VIEW ? step_own_view.plan(task, NULL)
                                           : plan_inspect(task, action);
}

static Verdict absorb_own(Task *task, const Outcome *outcome)
{
    Verdict verdict = step_inspect.absorb(task, outcome);
    return verdict.kind == VERDICT_NEXT ? step_own_sync.plan(task, NULL) : verdict;
}

static const Step step_own = {"check_unproven", EFFECT_READ, plan_own, absorb_own, true};

const Flow flow_withdraw = {
    "withdraw",
    STEPS(&step_present, &step_own, &step_withdraw, &step_unmark_source, &step_withdrawn),
    .finish = finish_object,
    .must_go_on = task_is_bound,
};

Verdict rescue_in_place(Task *task)
{
    if (json_flag(task->vars, "unproven"))
        return SWITCH(&flow_withdraw, NULL);
    if (code_parse(task->row.failure.code) != CODE_TARGET_GONE ||
        !json_flag(task->vars, "migrating") || task_is_bound(task))
        return FAIL;
    task_forgive(task);
    object_forget_target(task->store, task->object);
    return SWITCH(&flow_migrate, NULL);
}
