/* Whether a copied source is still what was verified. The target is left out: it has moved on. */
#include "daemon/engine/steps/steps.h"

static Verdict plan_open(Task *task, Action *action)
{
    const Object *object = task->object;
    json_set_text(task->vars, "upkeep", "verify");
    if (object->proof.replacing)
        return task_fail(task, CODE_OUTCOME_UNKNOWN,
                         "a refresh of the target has no known end, and may yet replace its rows");
    return object_is_copy(object) ? NEXT : DONE; /* the others have no rows of their own */
}

static const Step step_open = {"open_proof", EFFECT_NONE, plan_open};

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
    STEPS(&step_open, STEPS_FACTS, &step_source_history, &step_source_checksum, &step_judge),
    .finish = finish_object,
};
