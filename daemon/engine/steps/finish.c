/* What the end of a task means for its object's state. `vars.migrating` is set in a migration, and
 * `notes.upkeep` names the refresh or verify whose error stands. */
#include "daemon/engine/internal.h"

#include "daemon/engine/steps/steps.h"
#include "daemon/store/granted.h"

void task_bind(Task *task)
{
    json_set_flag(task->vars, "bound", true);
}

bool task_is_bound(const Task *task)
{
    return json_flag(task->vars, "bound") && !json_flag(task->vars, "halted");
}

bool task_option(const Task *task, const char *name)
{
    return json_flag(json_get(task->vars, "options"), name) ||
           (task->object && json_flag(task->object->options, name));
}

void object_forget_target(Store *store, Object *object)
{
    store_granted_forget(store, object);
    record_reset(proof_fields, &object->proof);
    text_set(&object->verified_at, NULL);
    object->source_rows = object->target_rows = -1;
    json_unset(object->notes, "upkeep");
}

static bool is_one_of(const char *code, const Code *codes)
{
    while (*codes && *codes != code_parse(code))
        codes++;
    return *codes;
}

static bool is_mismatch(const char *code)
{
    return is_one_of(code, (Code[]){CODE_VERIFY_MISMATCH, CODE_SCHEMA_MISMATCH, CODE_NONE});
}

static bool says_target_is_wrong(const char *code)
{
    return is_mismatch(code) ||
           is_one_of(code, (Code[]){CODE_TARGET_GONE, CODE_NOT_OWN, CODE_NONE});
}

/* A finished copy is kept for a rerun, unless it is the copy that is at fault. */
static bool spoils_staging(const char *code)
{
    return says_target_is_wrong(code) ||
           is_one_of(code, (Code[]){CODE_CANCELLED, CODE_TARGET_EXISTS, CODE_SOURCE_BROKEN,
                                    CODE_SOURCE_MISSING, CODE_SOURCE_CHANGING, CODE_NOT_FOUND,
                                    CODE_OUTCOME_UNKNOWN, CODE_NONE});
}

static Result end_migration(Task *task, const Failure *failure)
{
    Object *object = task->object;
    text_set(&object->twin, NULL);
    if (!failure || !object->proof.built || spoils_staging(failure->code)) {
        text_set(&object->staging, NULL);
        object->proof.built = false;
    }
    if (failure && code_parse(failure->code) == CODE_CANCELLED && !object->proof.published) {
        object->enqueued = false;
        object_set_state(object, STATE_ASSESSED);
        return RESULT_FAILED;
    }
    if (failure) {
        object_set_state(object, STATE_FAILED);
        failure_copy(&object->error, failure);
        return RESULT_FAILED;
    }
    switch (object->state) {
    case STATE_RUNNING:
        object_set_state(object, STATE_DONE);
        if (object_is_copy(object) && json_flag(task->vars, "copied"))
            pace_learn(task);
        return RESULT_OK;
    case STATE_ADOPTED:
        return RESULT_OK;
    case STATE_WAITING:
        return RESULT_WAITING;
    case STATE_MANUAL:
        return RESULT_FAILED;
    default:
        return RESULT_PASSED_OVER;
    }
}

static Result end_assessment(Task *task, const Failure *failure)
{
    Object *object = task->object;
    if (object->state == STATE_QUEUED)
        return end_migration(task, failure);
    if (!failure) {
        requests_narrow(task->engine, object);
        return object->state == STATE_SKIPPED ? RESULT_PASSED_OVER : RESULT_OK;
    }
    if (code_parse(failure->code) != CODE_CANCELLED) {
        object_set_state(object, STATE_FAILED);
        failure_copy(&object->error, failure);
    }
    return RESULT_FAILED;
}

static Result end_upkeep(Task *task, const Failure *failure)
{
    Object *object = task->object;
    const char *upkeep = json_text(task->vars, "upkeep");
    if (failure) {
        bool wrong = says_target_is_wrong(failure->code) || object_is_unverified(object);
        if (!wrong &&
            (code_parse(failure->code) == CODE_CANCELLED || object->state == STATE_FAILED))
            return RESULT_FAILED;
        if (wrong && object->state == STATE_DONE && !object->cutover)
            object_set_state(object, STATE_FAILED);
        failure_copy(&object->error, failure);
        json_set_text(object->notes, "upkeep", upkeep);
        return RESULT_FAILED;
    }
    /* A refresh does all that a migration does. A verify answers only for what it compared. */
    if (text_equal(upkeep, "refresh") || text_equal(upkeep, json_text(object->notes, "upkeep"))) {
        if (object->state == STATE_FAILED)
            object_set_state(object, STATE_DONE);
        object_clear_error(object);
        object->proof.disproved = false;
        json_unset(object->notes, "upkeep");
    }
    return RESULT_OK;
}

Result finish_object(Task *task, const Failure *failure)
{
    if (failure && task->object->proof.published && is_mismatch(failure->code))
        task->object->proof.disproved = true;
    if (json_flag(task->vars, "migrating") || task->flow == &flow_migrate) {
        json_unset(task->object->notes, "upkeep");
        return end_migration(task, failure);
    }
    return task->flow == &flow_assess ? end_assessment(task, failure) : end_upkeep(task, failure);
}
