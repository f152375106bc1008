#include "daemon/flows/cutover/preparation.h"

#include "daemon/engine/answer.h"
#include "daemon/flows/cutover/cutover.h"
#include "daemon/flows/flows.h"
#include "daemon/flows/grants/carry.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/shared/mark.h"
#include "daemon/flows/upkeep/level.h"
#include "daemon/looks/reread.h"
#include "daemon/looks/survey.h"
#include "daemon/targets/copy.h"
#include "daemon/targets/kind.h"

typedef struct {
    bool failed;
} Trial;

static const RecordType trial_type = {
    .name = "preparation", .size = sizeof(Trial), .fields = FIELDS(FIELD(Trial, failed, FLAG))};

static Trial *trial_of(const Task *task)
{
    return task_record(task, &trial_type);
}

static Verdict leave_to_prepare(Task *task)
{
    Code code = task_failure_code(task);
    if (code == CODE_CANCELLED || code == CODE_STORE_BEHIND)
        return FAIL;
    trial_of(task)->failed = true;
    if (task->order->dry_run)
        answer_failure(json_append_object(json_array_at(task->row.answer, "problems")),
                       &task->row.failure);
    return RETURN;
}

static bool is_done(const Task *task)
{
    return task->object->state == STATE_DONE && task->object->kind != KIND_FUNCTION;
}

static bool proof_may_glance(const Task *task)
{
    return is_done(task) && !task->order->dry_run && cutover_runs_through(task);
}

const Sequence try_target = {
    .name = "try_target",
    .lines = LINES({.look = &evidence_own_target, .when = is_done},
                   {.look = &evidence_unwritten_target, .when = is_done},
                   {.step = &step_vouch_for_head, .when = proof_may_glance}),
    .rescue = leave_to_prepare,
};

const Sequence try_source = {
    .name = "try_source",
    .lines = LINES({.call = &survey_source, .when = source_is_level}),
    .rescue = leave_to_prepare,
};

/* The check does not read the grants beneath a view. The commit does, but may be far off. */
bool needs_no_preparing(const Task *task)
{
    if (task->object->kind == KIND_VIEW && !cutover_runs_through(task))
        return false;
    return !trial_of(task)->failed && source_is_level(task) && !target_lacks_marker(task) &&
           grants_are_settled(task);
}

/* ---- After the lock ---- */

static bool has_moved(const Task *task)
{
    return !source_log_is_quiet(task);
}

const Flow flow_refresh_if_moved = {
    .name = "refresh_if_moved",
    .lines = LINES({.step = &step_glance_at_source}, {.call = &flow_refresh, .when = has_moved}),
    .finish = finish_refresh,
};
