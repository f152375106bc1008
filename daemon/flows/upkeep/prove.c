#include "daemon/flows/upkeep/prove.h"

#include "daemon/base/findings.h"
#include "daemon/flows/shared/finish.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/reread.h"
#include "daemon/looks/source.h"
#include "daemon/looks/source_change.h"
#include "daemon/plan/markers.h"
#include "daemon/store/cutovers.h"
#include "daemon/targets/copy.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"
#include "daemon/targets/synced.h"
#include "daemon/targets/view.h"

static Verdict plan_open(Task *task, Action *action)
{
    if (task->object->proof.replacing)
        return task_fail(task, CODE_OUTCOME_UNKNOWN,
                         "a refresh of the target has no known end, and may yet replace its rows");
    return NEXT;
}

static const Step step_open = {
    .name = "open_proof",
    .effect = EFFECT_NONE,
    .plan = plan_open,
};

/* Whether an adopted target has rows of its own is known only from a look at it. */
static bool adopted_is_unknown(const Task *task)
{
    const Object *object = task->object;
    return target_is_adopted(task) && object->kind == KIND_TABLE &&
           (!object->notes.adopted.seen || object->cutover != CUTOVER_COMMITTED);
}

static bool has_rows_to_prove(const Task *task)
{
    return source_needs_proof(task->object);
}

static bool is_after_commit(const Task *task)
{
    return task->object->cutover == CUTOVER_COMMITTED;
}

static Verdict fail_as_written(Task *task, const char *how)
{
    return task_fail(task, CODE_SOURCE_WRITTEN,
                     "the source changed after its last verified copy: %s", how);
}

/* No refresh follows, so what has changed in a hold, or for an adopted target, can only be said. */
static void report_late_metadata(Object *object)
{
    if (object->cutover == CUTOVER_RUNNING && metadata_has_changed(object) &&
        !object_has_warning(object, CODE_METADATA_LOST))
        object_warn(object, CODE_METADATA_LOST,
                    "the source's comments or properties changed after the target was last brought "
                    "up to date");
}

/* An adopted table that was never verified is taken as it is first seen. */
static Verdict plan_judge(Task *task, Action *action)
{
    const SourceChange *change = source_change_of(task);
    if (change->how)
        return fail_as_written(task, change->how);
    if (!task->object->proof.shape)
        proof_take_source(task, change->sum);
    report_late_metadata(task->object);
    finding_clear(task->object, CODE_SOURCE_WRITTEN);
    return NEXT;
}

static const Step step_judge = {
    .name = "judge_source",
    .effect = EFFECT_NONE,
    .plan = plan_judge,
};

static const Sequence prove_source_rows = {
    .name = "prove_source_rows",
    .lines = LINES({.call = &read_source}, {.call = &find_source_change}, {.step = &step_judge}),
};

const Flow flow_prove = {
    .name = "prove",
    .lines = LINES({.step = &step_open}, {.look = &evidence_phase, .when = is_after_commit},
                   {.look = &evidence_own_target, .when = adopted_is_unknown},
                   {.call = &prove_source_rows, .when = has_rows_to_prove}),
    .finish = finish_verification,
};

/* Nothing tells what an adopted view was made from. It stands for its source as of the lock. */
static bool adopted_view_is_behind(const Task *task)
{
    const Object *view = task->object;
    g_autoptr(Member) member = store_member_of_object(task->store, view->id);
    g_autofree char *digest = view_definition_digest(view);
    return member->definition && !text_equal(digest, member->definition);
}

const char *definition_change(const Task *task)
{
    const Object *object = task->object;
    if (facts_are_of_view(&object->facts) != (object->kind == KIND_VIEW))
        return "another kind of object has taken its name";
    if (object->kind == KIND_VIEW && target_is_adopted(task))
        return adopted_view_is_behind(task) ? "its definition changed" : NULL;
    if (!object->proof.published || target_has_own_rows(task))
        return NULL;
    if (object->kind == KIND_TABLE)
        return text_equal(object->facts.delta_id, object->proof.source_id) &&
                       synced_shares_files(task)
                   ? NULL
                   : "it no longer has its target's files";
    g_autofree char *digest = view_definition_digest(object);
    return text_equal(digest, object->proof.shape) ? NULL : "its definition changed";
}

static Verdict plan_judge_definition(Task *task, Action *action)
{
    g_autoptr(Member) member = store_member(task->store, task->order->cutover_id, task->object->id);
    if (definition_change(task))
        return fail_as_written(task, definition_change(task));
    return source_is_another(task, member)
               ? fail_as_written(task, "another table has taken its name")
               : NEXT;
}

static const Step step_judge_definition = {
    .name = "judge_definition",
    .effect = EFFECT_NONE,
    .plan = plan_judge_definition,
};

static bool is_view(const Task *task)
{
    return task->object->kind == KIND_VIEW;
}

/* The source's rows come last, since it is the source that writers know. */
const Flow flow_prove_both = {
    .name = "prove_both",
    .lines = LINES({.look = &evidence_source_definition}, {.call = &check_source_phase},
                   {.look = &evidence_own_target}, {.look = &evidence_unwritten_target},
                   {.look = &evidence_unaltered_view, .when = is_view},
                   {.step = &step_judge_definition}, {.call = &flow_prove}),
    .finish = finish_verification,
};

static bool is_own_copy(const Task *task)
{
    return target_kind(task->object)->id == TARGET_COPY;
}

static bool is_own_view(const Task *task)
{
    return target_kind(task->object)->id == TARGET_VIEW;
}

static bool shares_log(const Task *task)
{
    return target_kind(task->object)->id == TARGET_SYNCED && source_is_delta(task) &&
           task->object->facts.delta_id;
}

/* An external table that is dropped and made anew keeps its log, and a rename can move a managed
 * one. And the source must still come last. */
static bool source_log_can_tell(const Task *task)
{
    const Object *object = task->object;
    return text_equal_ignoring_case(object->facts.type, "MANAGED") && !object->proof.renamed &&
           task_knows(task, &evidence_unwritten_target);
}

const Flow flow_prove_at_a_glance = {
    .name = "prove_at_a_glance",
    .lines =
        LINES({.step = &step_glance_at_copy, .when = is_own_copy},
              {.step = &step_glance_at_view, .when = is_own_view},
              {.step = &step_glance_at_source, .when = source_log_can_tell},
              {.step = &step_glance_at_shared_log, .when = shares_log}, {.call = &flow_prove_both}),
    .finish = finish_verification,
};
