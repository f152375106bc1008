/* Making a migration's comparison again, of both sides as they are now. It writes nothing. */
#include "common/units.h"
#include "daemon/dialect/copy.h"
#include "daemon/engine/steps/steps.h"
#include "daemon/plan/markers.h"

static Verdict plan_open(Task *task, Action *action)
{
    json_set_text(task->vars, "upkeep", "verify");
    return task->object->cutover == CUTOVER_COMMITTED ? SWITCH(&flow_prove, NULL) : NEXT;
}

static const Step step_open = {"open_verify", EFFECT_NONE, plan_open};

static Verdict plan_choose(Task *task, Action *action)
{
    const Object *object = task->object;
    if (object->kind == KIND_VIEW)
        return SWITCH(&flow_verify_view, NULL);
    bool synced = object->proof.published && !object_is_copy(object);
    return SWITCH(synced ? &flow_verify_sync : &flow_verify_copy, NULL);
}

static const Step step_choose = {"choose_verify", EFFECT_NONE, plan_choose};

const Flow flow_verify = {
    "verify",
    STEPS(&step_open, STEPS_FACTS, &step_choose),
    .finish = finish_object,
};

static Verdict plan_columns(Task *task, Action *action)
{
    const Object *object = task->object;
    g_auto(Facts) made = {0};
    made_load(task, &made);
    g_autofree char *difference = copy_column_differences(&object->facts, &made);
    g_autofree char *shape = facts_shape(&object->facts);
    if (!difference)
        return NEXT;
    bool moved_on = object->proof.shape && !text_equal(shape, object->proof.shape);
    return task_fail(task, moved_on ? CODE_SOURCE_CHANGED : CODE_SCHEMA_MISMATCH, "%s", difference);
}

static const Step step_columns = {"compare_columns", EFFECT_NONE, plan_columns};

static Verdict plan_judge(Task *task, Action *action)
{
    Object *object = task->object;
    const char *target = json_text(task->vars, "target_sum");
    if (!json_flag(task->vars, "match")) {
        if (!text_equal(target, object->proof.checksum))
            return NEXT;
        return task_fail(task, CODE_SOURCE_CHANGED,
                         "the target still holds what was verified at %s, but the source does not",
                         object->verified_at);
    }
    /* A copy keeps its proof: that says which rows are Hoist's to replace. */
    if (object->state == STATE_ADOPTED)
        proof_record(task);
    object->source_rows = object->target_rows = g_ascii_strtoll(target, NULL, 10);
    text_take(&object->verified_at, time_now());
    object_unwarn(object, CODE_NOT_VERIFIED);
    return DONE;
}

static const Step step_judge = {"judge", EFFECT_NONE, plan_judge};

const Flow flow_verify_copy = {
    "verify_copy",
    STEPS(STEPS_INSPECT, &step_columns, &step_source_version, &step_checksum, &step_judge,
          &step_differences),
    .finish = finish_object,
};
