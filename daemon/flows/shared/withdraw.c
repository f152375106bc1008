#include "daemon/flows/shared/withdraw.h"

#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/mark.h"
#include "daemon/targets/kind.h"

typedef struct {
    Failure cause;
} Withdrawal;

static const RecordType withdrawal_type = {
    .name = "withdrawal",
    .size = sizeof(Withdrawal),
    .fields = FIELDS(FIELD_AS(Withdrawal, cause, RECORD, "cause", failure_fields)),
};

static Verdict plan_withdraw(Task *task, Action *action)
{
    return run_sql(action, drop_target_sql(task->object, true));
}

static const Step step_withdraw = {
    .name = "withdraw",
    .effect = EFFECT_WRITE,
    .plan = plan_withdraw,
    .needs = EVIDENCE(&evidence_own_target),
};

static const Sequence drop_unproven = {
    .name = "drop_unproven",
    .lines = LINES({.step = &step_withdraw}),
    .rescue = pass_if_target_gone, /* a target that is gone may be the work of an earlier try */
};

static Verdict plan_withdrawn(Task *task, Action *action)
{
    const Withdrawal *withdrawal = task_record(task, &withdrawal_type);
    int64_t source_rows = task->object->source_rows, target_rows = task->object->target_rows;
    object_forget_target(task->store, task->object);
    task->object->source_rows = source_rows;
    task->object->target_rows = target_rows;
    failure_copy(&task->row.failure, &withdrawal->cause);
    return FAIL;
}

static const Step step_withdrawn = {
    .name = "withdrawn",
    .effect = EFFECT_NONE,
    .plan = plan_withdrawn,
};

const Flow flow_withdraw = {
    .name = "withdraw",
    .lines =
        LINES({.call = &drop_unproven}, {.step = &step_unmark_source, .when = source_has_marker},
              {.step = &step_withdrawn}),
    .insists = true,
    .finish = finish_migration,
};

Verdict withdraw_if_unproven(Task *task)
{
    if (!task->object->proof.unproven || task_failure_code(task) == CODE_STORE_BEHIND)
        return FAIL;
    failure_copy(&((Withdrawal *)task_record(task, &withdrawal_type))->cause, &task->row.failure);
    task_forgive(task);
    task_forget(task, &evidence_own_target); /* the check may have failed for just that reason */
    return INSTEAD(&flow_withdraw);
}
