/* Making a migration's comparison again, of both sides as they are now. It writes nothing. */
#include "common/hint.h"
#include "daemon/base/findings.h"
#include "daemon/engine/step.h"
#include "daemon/flows/copy/owed_proof.h"
#include "daemon/flows/cutover/fence.h"
#include "daemon/flows/flows.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/flows/upkeep/prove.h"
#include "daemon/looks/history.h"
#include "daemon/looks/source.h"
#include "daemon/looks/target.h"
#include "daemon/targets/adopted.h"
#include "daemon/targets/copy.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

/* A view's comparison would pass a table on its columns alone. */
static Verdict plan_same_kind(Task *task, Action *action)
{
    bool is_view = facts_are_of_view(&task->object->facts);
    if (is_view == (task->object->kind == KIND_VIEW))
        return NEXT;
    task_fail(task, CODE_SOURCE_CHANGED, "the source was a %s, but a %s has its name now",
              is_view ? "table" : "view", is_view ? "view" : "table");
    return task_advise(task, target_is_adopted(task)
                                 ? "Run `hoistctl adopt DB.TABLE CATALOG.SCHEMA.TABLE`, then "
                                   "`hoistctl verify DB.TABLE --wait`."
                                 : HINT_START_AGAIN);
}

static const Step step_same_kind = {
    .name = "compare_kinds",
    .effect = EFFECT_NONE,
    .plan = plan_same_kind,
};

typedef struct {
    bool used;
} SecondPin;

static const RecordType second_pin_type = {
    .name = "second_pin",
    .size = sizeof(SecondPin),
    .fields = FIELDS(FIELD(SecondPin, used, FLAG)),
    .outlives_pass = true,
};

static Verdict pin_again_once(Task *task)
{
    SecondPin *second = task_record(task, &second_pin_type);
    if (second->used || !pinned_version_has_lapsed(task))
        return FAIL;
    second->used = true;
    return START_OVER;
}

static const Sequence compare_with_source = {
    .name = "compare_with_source",
    .lines = LINES({.call = &read_source}, {.call = &check_source_phase}, {.step = &step_same_kind},
                   {.choose = &compare_target}),
    .rescue = pin_again_once,
};

static bool is_cut_over(const Task *task)
{
    return task->object->cutover == CUTOVER_COMMITTED;
}

static bool is_not_cut_over(const Task *task)
{
    return !is_cut_over(task);
}

/* ---- An adopted copy that was cut over without a proof ---- */

static bool is_unproved_copy(const Task *task)
{
    const Object *object = task->object;
    return is_cut_over(task) && target_is_adopted(task) && target_has_own_rows(task) &&
           source_needs_proof(object) && (!object->verified_at || object_has_mismatch(object));
}

typedef struct {
    bool is_in_use; /* the target may have been written since the commit */
} LateProof;

static const RecordType late_proof_type = {
    .name = "late_proof",
    .size = sizeof(LateProof),
    .fields = FIELDS(FIELD(LateProof, is_in_use, FLAG)),
};

static Verdict take_as_in_use(Task *task)
{
    if (task_failure_code(task) != CODE_TARGET_WRITTEN)
        return FAIL;
    ((LateProof *)task_record(task, &late_proof_type))->is_in_use = true;
    return RETURN;
}

static const Sequence find_target_use = {
    .name = "find_target_use",
    .lines = LINES({.look = &evidence_own_target}, {.look = &evidence_unwritten_target}),
    .rescue = take_as_in_use,
};

/* A target in use is meant to differ, so that proves nothing either way. */
static Verdict leave_unproved(Task *task)
{
    const LateProof *late = task_record(task, &late_proof_type);
    Code code = task_failure_code(task);
    const Proof *proof = &task->object->proof;
    bool is_unwritten = !late->is_in_use && (proof->target_version >= 0 || proof->target_listing);
    bool differs = code == CODE_VERIFY_MISMATCH || code == CODE_SCHEMA_MISMATCH;
    if (!differs || is_unwritten)
        return FAIL;
    g_autofree char *name = table_name_short(&task->object->source);
    g_autofree char *note =
        g_strdup_printf("%s is not proved: its target differs from the source, but may have been "
                        "written since the cutover",
                        name);
    json_append_text(json_array_at(task->row.answer, "notes"), note);
    json_set_flag(task->row.answer, "unproved", true);
    return RETURN;
}

static const Sequence compare_late = {
    .name = "compare_late",
    .lines = LINES({.call = &find_target_use}, {.call = &flow_verify_copy}),
    .rescue = leave_unproved,
};

/* After a cutover the target moves on, and mostly all that can be proved is that the source has
 * not. */
const Flow flow_verify = {
    .name = "verify",
    .lines = LINES({.call = &read_fence_back, .when = fence_is_in_doubt},
                   {.call = &flow_prove_owed, .when = proof_is_owed},
                   {.call = &flow_prove, .when = is_cut_over},
                   {.call = &compare_late, .when = is_unproved_copy},
                   {.call = &compare_with_source, .when = is_not_cut_over},
                   {.look = &evidence_target_owner, .when = target_awaits_owner}),
    .finish = finish_verification,
};

/* ---- An adopted target, for a cutover ---- */

static bool was_verified(const Task *task)
{
    const Object *object = task->object;
    return object->verified_at && !object_has_mismatch(object) && target_has_own_rows(task);
}

static Verdict plan_open(Task *task, Action *action)
{
    if (!was_verified(task))
        adopted_forget_baseline(task->object);
    return NEXT;
}

static const Step step_open = {
    .name = "open_recheck",
    .effect = EFFECT_NONE,
    .plan = plan_open,
};

static Verdict forget_baseline_if_moved(Task *task)
{
    if (task_failure_code(task) != CODE_NOT_OWN && task_failure_code(task) != CODE_TARGET_WRITTEN)
        return FAIL;
    adopted_forget_baseline(task->object);
    return RETURN;
}

static const Sequence check_baseline = {
    .name = "check_baseline",
    .lines = LINES({.look = &evidence_own_target}, {.look = &evidence_unwritten_target}),
    .rescue = forget_baseline_if_moved,
};

static bool has_moved_since_verified(const Task *task)
{
    return was_verified(task) && !task->object->proof.target_id;
}

const Flow flow_recheck_adopted = {
    .name = "recheck_adopted",
    .lines = LINES({.step = &step_open}, {.call = &check_baseline, .when = was_verified},
                   {.call = &compare_with_source, .when = has_moved_since_verified}),
    .finish = finish_refresh,
};
