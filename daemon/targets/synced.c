#include "daemon/targets/synced.h"

#include "daemon/dialect/copy.h"
#include "daemon/dialect/describe.h"
#include "daemon/looks/compare.h"
#include "daemon/looks/parts.h"
#include "daemon/looks/pieces.h"
#include "daemon/looks/source.h"
#include "daemon/looks/target.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/places.h"
#include "daemon/targets/kind.h"
#include "daemon/targets/phase.h"

bool synced_shares_files(const Task *task)
{
    const Facts *made = made_facts(task);
    return text_equal_ignoring_case(made->type, "EXTERNAL") &&
           places_may_be_one(task->object->facts.location, made->location);
}

static Verdict plan_own(Task *task, Action *action)
{
    const Object *object = task->object;
    const Facts *made = made_facts(task);
    const char *origin = json_text(made->properties, PROPERTY_UPGRADED_FROM);
    bool marked = markers_name_source(made->properties, object, engine_workspace_id(task->engine));
    /* Through a mount, `synced_shares_files` can only guess. */
    bool in_place = object->proof.location ? text_equal(made->location, object->proof.location)
                                           : synced_shares_files(task);
    if (!phase_agrees_with_target(task))
        return FAIL;
    if (text_equal_ignoring_case(made->type, "EXTERNAL") &&
        (marked || (in_place && (!origin || value_is_masked(origin)))))
        return target_is_recognised(task);
    return target_is_not_own(task, "is not the table that Hoist synced");
}

static bool properties_are_unknown(const Task *task)
{
    return !json_get(made_facts(task)->properties, PROPERTY_UPGRADED_FROM);
}

static const Step step_inspect_first = {
    .name = "inspect_first",
    .effect = EFFECT_READ,
    .plan = plan_inspect,
    .absorb = absorb_inspect_with_properties,
    .absorbs_failure = true,
};
static const Step step_check_synced = {
    .name = "check_synced", .effect = EFFECT_NONE, .plan = plan_own};

const Sequence recognise_synced = {
    .name = "recognise_synced",
    .lines = LINES({.step = &step_inspect_first},
                   {.step = &step_target_properties, .when = properties_are_unknown},
                   {.step = &step_check_synced}),
};

static Verdict plan_review(Task *task, Action *action)
{
    const Facts *source = &task->object->facts, *made = made_facts(task);
    if (!synced_shares_files(task) || !text_equal(made->delta_id, source->delta_id))
        return task_fail(task, CODE_VERIFY_MISMATCH,
                         "the source is the table at %s, but the target is another, at %s",
                         source->location, made->location ?: "no location");
    g_autofree char *difference =
        copy_column_differences(source, made) ?: copy_layout_differences(source, made);
    return difference ? task_fail(task, CODE_SCHEMA_MISMATCH, "%s", difference) : NEXT;
}

bool synced_is_compared_whole(const Task *task)
{
    return !source_is_delta(task) && goes_whole(task);
}

static const Flow *pick_parts(const Task *task)
{
    return task_is_within(task, &flow_verify_sync) ? &verify_in_parts : &prove_in_parts;
}

static const Choice compare_in_parts = {
    .name = "compare_in_parts",
    .pick = pick_parts,
    .among = AMONG(&verify_in_parts, &prove_in_parts),
};

static const Step step_identify_synced = {
    .name = "identify_synced",
    .effect = EFFECT_READ,
    .plan = plan_identify,
    .absorb = absorb_identify,
    .absorbs_failure = true,
};
static const Step step_review_synced = {
    .name = "review_synced", .effect = EFFECT_NONE, .plan = plan_review};
static const Step step_verify_synced = {
    .name = "verify_synced",
    .effect = EFFECT_SCAN,
    .plan = plan_checksum,
    .absorb = absorb_checksum,
};

const Sequence prove_synced = {
    .name = "prove_synced",
    .lines =
        LINES({.call = &inspect_columns}, {.step = &step_identify_synced, .when = source_is_delta},
              {.step = &step_review_synced},
              {.step = &step_verify_synced, .when = synced_is_compared_whole},
              {.choose = &compare_in_parts, .when = goes_by_parts},
              {.step = &step_find_differences, .when = rows_differ}),
};

static Verdict plan_verified(Task *task, Action *action)
{
    note_verified(task);
    return NEXT;
}

static const Step step_verified = {
    .name = "sync_verified", .effect = EFFECT_NONE, .plan = plan_verified};

/* New columns, and partitions outside the folder, reach the target only with the next SYNC. */
static Verdict blame_a_changed_source(Task *task)
{
    const Object *object = task->object;
    Code code = task_failure_code(task);
    g_autofree char *shape = facts_shape(&object->facts);
    g_autofree char *message = g_strdup(task->row.failure.message);
    bool moved_on = !text_equal(shape, object->proof.shape) ||
                    !text_equal(object->facts.listing, object->proof.listing);
    if (object->proof.shape && moved_on &&
        (code == CODE_VERIFY_MISMATCH || code == CODE_SCHEMA_MISMATCH))
        return task_fail(task, CODE_SOURCE_CHANGED, "%s", message);
    return FAIL;
}

const Flow flow_verify_sync = {
    .name = "verify_sync",
    .lines = LINES({.call = &prove_synced}, {.step = &step_verified}),
    .rescue = blame_a_changed_source,
};

const TargetKind target_synced = {
    .id = TARGET_SYNCED,
    .is_hoists = true,
    .marks_source = true,
    .recognise = &recognise_synced,
    .compare = &flow_verify_sync,
};
