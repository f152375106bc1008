/* Assessment: it reads, and writes nothing. */
#include "daemon/dialect/describe.h"
#include "daemon/engine/steps/grants.h"
#include "daemon/engine/steps/sync.h"
#include "daemon/plan/markers.h"
#include "daemon/store/containers.h"

/* For `plan`: `notes.taken` is the target, if something else has its name. */
static Verdict plan_peek(Task *task, Action *action)
{
    Object *object = task->object;
    json_unset(object->notes, "taken");
    if (!task_option(task, "peek") || !object_may_move(object) ||
        store_container(task->store, object->target.catalog, NULL) == CONTAINER_UNKNOWN)
        return NEXT;
    return plan_target_properties(task, action);
}

static Verdict absorb_peek(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return NEXT;
    Object *object = task->object;
    g_autoptr(cJSON) properties = properties_parse(outcome->rows);
    if (markers_name_source(properties, object, engine_workspace_id(task->engine))) {
        object_adopt(object, &object->target);
    } else {
        g_autofree char *target = table_name_text(&object->target);
        json_set_text(object->notes, "taken", target);
    }
    return NEXT;
}

static const Step step_peek = {"peek", EFFECT_READ, plan_peek, absorb_peek, true};

static Verdict plan_conclude(Task *task, Action *action)
{
    if (task->object->state == STATE_QUEUED) { /* enqueued meanwhile, with options of its own */
        json_unset(task->vars, "options");
        return SWITCH(&flow_migrate, NULL);
    }
    if (task->object->state == STATE_ASSESSED)
        object_stop_if_too_large(task);
    return DONE;
}

static const Step step_conclude = {"conclude", EFFECT_NONE, plan_conclude};

const Flow flow_assess = {
    "assess",
    STEPS(STEPS_FACTS, STEPS_SURVEY, &step_mounts, &step_marker, &step_classify, &step_read_grants,
          &step_peek, &step_conclude),
    .finish = finish_object,
};
