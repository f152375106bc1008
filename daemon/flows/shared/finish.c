#include "daemon/flows/shared/finish.h"

#include "daemon/base/findings.h"
#include "daemon/engine/followers.h"
#include "daemon/engine/pace.h"
#include "daemon/store/followed.h"
#include "daemon/store/granted.h"
#include "daemon/store/pieces.h"
#include "daemon/targets/copy.h"

typedef struct {
    bool copied;
} Progress;

static const RecordType progress_type = {
    .name = "progress",
    .size = sizeof(Progress),
    .fields = FIELDS(FIELD(Progress, copied, FLAG)),
    .outlives_pass = true,
};

static Progress *progress_of(const Task *task)
{
    return task_record(task, &progress_type);
}

void note_copied(Task *task)
{
    progress_of(task)->copied = true;
}

void note_refreshed(Task *task)
{
    json_set_flag(task->row.answer, "refreshed", true);
}

void object_forget_target(Store *store, Object *object)
{
    store_granted_forget(store, object);
    store_unfollow(store, object->id);
    store_pieces_forget(store, object->id);
    findings_forget(object);
    object_unwarn(object, CODE_PROOF_PENDING);
    record_reset(proof_fields, &object->proof);
    text_set(&object->verified_at, NULL);
    text_set(&object->notes.upkeep, NULL);
    text_set(&object->notes.grants.carried, NULL);
    object->source_rows = object->target_rows = -1;
}

/* A finished copy is kept for a rerun, unless it is the copy that is at fault. */
static bool spoils_staging(const Object *object, const Failure *failure)
{
    if (object->proof.pieces_of && code_parse(failure->code) == CODE_SOURCE_CHANGING)
        return false; /* that is about one part */
    static const Code codes[] = {CODE_VERIFY_MISMATCH, CODE_SCHEMA_MISMATCH, CODE_TARGET_GONE,
                                 CODE_NOT_OWN,         CODE_CANCELLED,       CODE_TARGET_EXISTS,
                                 CODE_SOURCE_BROKEN,   CODE_SOURCE_MISSING,  CODE_SOURCE_CHANGING,
                                 CODE_NOT_FOUND,       CODE_OUTCOME_UNKNOWN};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (codes[i] == code_parse(failure->code))
            return true;
    return false;
}

static bool was_cancelled(const Failure *failure)
{
    return code_parse(failure->code) == CODE_CANCELLED;
}

static void note_unsettled_write(Task *task)
{
    if (task_failure_code(task) != CODE_OUTCOME_UNKNOWN || !task->object->proof.published)
        return;
    task->object->proof.unsettled = true;
    if (task->order->cutover_id)
        task_advise(task, HINT_SETTLE_WRITE);
}

static void record_failure(Object *object, const Failure *failure)
{
    object_record_failure(object, failure);
    if (object_has_mismatch(object))
        object->proof.built = false;
}

/* The target has been made to match the source as that was just read. */
static void note_up_to_date(Object *object)
{
    finding_clear(object, CODE_SOURCE_CHANGED);
    finding_clear(object, CODE_SOURCE_WRITTEN);
}

/* A view of another meaning is kept, for a cutover that accepts it. The command still says so. */
static Result result_of_making(const Task *task)
{
    bool differs = finding_stands(task->object, CODE_VIEW_MEANING_DIFFERS);
    return differs && !task->order->cutover_id ? RESULT_FAILED : RESULT_OK;
}

Result finish_migration(Task *task, const Failure *failure)
{
    Object *object = task->object;
    json_unset(object->options, "ignore_deny");
    copy_end_waiver(task);
    note_unsettled_write(task);
    text_set(&object->notes.upkeep, NULL);
    text_set(&object->twin, NULL);
    if (!object->proof.published &&
        (!failure || !object->proof.built || spoils_staging(object, failure))) {
        text_set(&object->staging, NULL);
        object->proof.built = false;
    }
    if (failure && was_cancelled(failure) && !object->proof.published) {
        object->enqueued = false;
        object_set_state(object, STATE_ASSESSED);
        return RESULT_FAILED;
    }
    if (failure) {
        object_set_state(object, STATE_FAILED);
        record_failure(object, failure);
        return RESULT_FAILED;
    }
    switch (object->state) {
    case STATE_RUNNING:
        object_set_state(object, STATE_DONE);
        note_up_to_date(object);
        if (progress_of(task)->copied)
            pace_learn(task);
        return result_of_making(task);
    case STATE_ADOPTED:
        json_set_flag(task->row.answer, "adopted", true);
        return RESULT_OK;
    case STATE_WAITING:
        return RESULT_WAITING;
    case STATE_MANUAL:
        return RESULT_FAILED;
    default:
        return RESULT_PASSED_OVER;
    }
}

Result finish_assessment(Task *task, const Failure *failure)
{
    Object *object = task->object;
    if (object->state == STATE_QUEUED)
        return finish_migration(task, failure);
    if (!failure) {
        requests_narrow(task->engine, object);
        return object->state == STATE_SKIPPED ? RESULT_PASSED_OVER : RESULT_OK;
    }
    if (!was_cancelled(failure)) {
        object_set_state(object, STATE_FAILED);
        failure_copy(&object->error, failure);
    }
    return RESULT_FAILED;
}

static Result fail_upkeep(Object *object, const Failure *failure, const char *command)
{
    bool is_news = code_is_finding(code_parse(failure->code)) || object_is_unverified(object);
    if (!is_news && (was_cancelled(failure) || object->state == STATE_FAILED))
        return RESULT_FAILED;
    record_failure(object, failure);
    /* Only the error of a function that was asked for is listed, and an adopted one was. */
    object->enqueued |= object->kind == KIND_FUNCTION && object->state == STATE_ADOPTED;
    if (object->state == STATE_DONE && !object->cutover &&
        (object_target_is_wrong(object) || object_is_unverified(object)))
        object_set_state(object, STATE_FAILED);
    text_set(&object->notes.upkeep, command);
    return RESULT_FAILED;
}

/* Findings that the task did not disprove stay, and so does the state that they call for. */
static Result pass_upkeep(Object *object)
{
    if (object->state == STATE_FAILED && !object_target_is_wrong(object) &&
        !object_is_unverified(object))
        object_set_state(object, STATE_DONE);
    object_clear_error(object);
    if (!object->error.code)
        text_set(&object->notes.upkeep, NULL);
    return RESULT_OK;
}

/* A refresh does all that a migration does. */
Result finish_refresh(Task *task, const Failure *failure)
{
    Object *object = task->object;
    json_unset(object->options, "ignore_deny");
    copy_end_waiver(task);
    note_unsettled_write(task);
    if (failure)
        return fail_upkeep(object, failure, object->proof.published ? "refresh" : "verify");
    if (object->proof.published)
        note_up_to_date(object);
    store_followed_is_current(task->store, object->id, object->facts.read_at);
    pass_upkeep(object);
    return result_of_making(task);
}

/* A verification answers only for what an earlier one found. */
Result finish_verification(Task *task, const Failure *failure)
{
    Object *object = task->object;
    if (failure)
        return fail_upkeep(object, failure, "verify");
    return text_equal(object->notes.upkeep, "verify") ? pass_upkeep(object) : RESULT_OK;
}
