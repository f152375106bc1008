/* Whether a copied source is still what was verified. The target is left out: it has moved on. */
#include "daemon/engine/cutover/own_rows.h"
#include "daemon/engine/steps/steps.h"

static Verdict plan_open(Task *task, Action *action)
{
    const Object *object = task->object;
    json_set_text(task->vars, "upkeep", "verify");
    if (object->proof.replacing)
        return task_fail(task, CODE_OUTCOME_UNKNOWN,
                         "a refresh of the target has no known end, and may yet replace its rows");
    return object_is_copy(object) || object_is_adopted_table(object) ? NEXT : DONE;
}

static const Step step_open = {"open_proof", EFFECT_NONE, plan_open};

/* What is found in a cutover holds from its commit on. */
static Verdict plan_adopted(Task *task, Action *action)
{
    const Object *object = task->object;
    if (adopted_is_unseen(object) ||
        (object_is_adopted_table(object) && object->cutover != CUTOVER_COMMITTED))
        return plan_inspect(task, action);
    return source_needs_proof(object) ? NEXT : DONE;
}

static Verdict absorb_adopted(Task *task, const Outcome *outcome)
{
    Verdict verdict = step_inspect.absorb(task, outcome);
    if (verdict.kind != VERDICT_NEXT)
        return verdict;
    adopted_record(task);
    return source_needs_proof(task->object) ? NEXT : DONE;
}

static const Step step_adopted = {"inspect_adopted", EFFECT_READ, plan_adopted, absorb_adopted,
                                  true};

/* An adopted table that was never verified is taken as it is first seen. */
static Verdict plan_judge(Task *task, Action *action)
{
    Object *object = task->object;
    const char *change = json_text(task->vars, "changed");
    if (change)
        return task_fail(task, CODE_SOURCE_WRITTEN,
                         "the source changed after its last verified copy: %s", change);
    if (!object->proof.shape) {
        proof_record(task);
        text_set(&object->verified_at, NULL);
        object->target_rows = -1;
    }
    return DONE;
}

static const Step step_judge = {"judge_source", EFFECT_NONE, plan_judge};

const Flow flow_prove = {
    "prove",
    STEPS(&step_open, &step_adopted, STEPS_FACTS, &step_source_history, &step_source_rows,
          &step_judge),
    .finish = finish_object,
};
