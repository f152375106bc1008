#include "daemon/engine/steps/sync.h"

#include "daemon/dialect/copy.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/view.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/places.h"

Verdict plan_target_properties(Task *task, Action *action)
{
    return run_sql(action, sql_format("SHOW TBLPROPERTIES %T", &task->object->target));
}

static Verdict absorb_properties(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return made_read_failed(task, outcome);
    json_set(json_object_at(task->vars, "made"), "properties", properties_parse(outcome->rows));
    return NEXT;
}

const Step step_target_properties = {"target_properties", EFFECT_READ, plan_target_properties,
                                     absorb_properties, true};

bool sync_shares_files(const Task *task)
{
    const cJSON *made = json_get(task->vars, "made");
    return text_same(json_text(made, "type"), "EXTERNAL") &&
           places_may_be_one(task->object->facts.location, json_text(made, "location"));
}

static Verdict plan_own(Task *task, Action *action)
{
    const Object *object = task->object;
    const cJSON *made = json_get(task->vars, "made"), *properties = json_get(made, "properties");
    const char *origin = json_text(properties, PROPERTY_UPGRADED_FROM);
    bool marked = markers_name_source(properties, object, engine_workspace_id(task->engine));
    bool external = text_same(json_text(made, "type"), "EXTERNAL");
    /* Through a mount, `sync_shares_files` can only guess. */
    bool in_place = object->proof.location
                        ? text_equal(json_text(made, "location"), object->proof.location)
                        : sync_shares_files(task);
    if (external && (marked || (in_place && (!origin || value_is_masked(origin)))))
        return NEXT;
    g_autofree char *target = table_name_text(&object->target);
    return task_fail(task, CODE_NOT_OWN, "%s is not the table that Hoist synced", target);
}

const Step step_own_sync = {"check_synced", EFFECT_NONE, plan_own};

static Verdict plan_own_view(Task *task, Action *action)
{
    if (view_is_own(task->object, json_get(json_get(task->vars, "made"), "properties")))
        return NEXT;
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_NOT_OWN, "%s is not the view that Hoist made", target);
}

const Step step_own_view = {"check_view", EFFECT_NONE, plan_own_view};

static Verdict plan_identify_delta(Task *task, Action *action)
{
    return object_is_delta(task->object) ? plan_identify(task, action) : NEXT;
}

static Verdict absorb_identify(Task *task, const Outcome *outcome)
{
    return step_identify.absorb(task, outcome);
}

const Step step_sync_identify = {"identify_synced", EFFECT_READ, plan_identify_delta,
                                 absorb_identify, true};

static Verdict plan_review(Task *task, Action *action)
{
    const Facts *source = &task->object->facts;
    g_auto(Facts) made = {0};
    made_load(task, &made);
    if (!sync_shares_files(task) || !text_equal(made.delta_id, source->delta_id))
        return task_fail(task, CODE_VERIFY_MISMATCH,
                         "the source is the table at %s, but the target is another, at %s",
                         source->location, made.location ?: "no location");
    g_autofree char *difference =
        copy_column_differences(source, &made) ?: copy_layout_differences(source, &made);
    if (difference)
        return task_fail(task, CODE_SCHEMA_MISMATCH, "%s", difference);
    json_set_flag(task->vars, "match", true);
    return NEXT;
}

const Step step_sync_review = {"review_synced", EFFECT_NONE, plan_review};

static Verdict plan_checksum(Task *task, Action *action)
{
    return object_is_delta(task->object) ? NEXT : step_checksum.plan(task, action);
}

static Verdict absorb_checksum(Task *task, const Outcome *outcome)
{
    return step_checksum.absorb(task, outcome);
}

const Step step_sync_checksum = {"verify_synced", EFFECT_SCAN, plan_checksum, absorb_checksum};
