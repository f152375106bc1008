/* A first copy, by CTAS or clone: built under a staging name, verified, and only then published. */
#include "daemon/engine/steps/copy.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/history.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/grants.h"
#include "daemon/engine/steps/twin.h"
#include "daemon/plan/markers.h"
#include "daemon/store/scratch.h"

/* A rerun finds the copy that an earlier run built, and starts by checking it. */
static Verdict plan_reuse(Task *task, Action *action)
{
    const Object *object = task->object;
    if (!object->staging || !object->proof.built)
        return NEXT;
    json_set_flag(task->vars, "resumed", true);
    return GOTO(&step_identify);
}

static const Step step_reuse = {"reuse", EFFECT_NONE, plan_reuse};

static Verdict plan_create(Task *task, Action *action)
{
    TableName staging = staging_renew(task);
    return run_on_source(task, action,
                         copy_statement(task->engine, task->object, &staging,
                                        json_int(task->vars, "source_version", -1), false));
}

static Verdict absorb_create(Task *task, const Outcome *outcome)
{
    task->object->proof.built = true;
    json_set_flag(task->vars, "copied", true);
    json_set_int(task->vars, "target_version", 0);
    return NEXT;
}

static Verdict absorb_find_copy(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return absorb_create(task, outcome);
    return outcome_is_missing(outcome) ? AGAIN : task_fail_outcome(task, outcome);
}

static const Step probe_create = {"find_copy", EFFECT_READ, plan_identify, absorb_find_copy, true};

/* Each try has a name of its own, so it is safe beside an earlier one that still runs. */
static const Step step_create = {"copy", EFFECT_REPEATABLE, plan_create, absorb_create,
                                 .probe = &probe_create};

/* A table that one statement made, and nothing altered, is at version 0. */
static Verdict plan_pin(Task *task, Action *action)
{
    TableName staging = object_staging(task->object);
    if (json_get(task->vars, "target_version") && !json_flag(task->vars, "restated"))
        return NEXT;
    return run_sql(action, sql_format("DESCRIBE HISTORY %T LIMIT 1", &staging));
}

static Verdict absorb_pin(Task *task, const Outcome *outcome)
{
    json_set_int(task->vars, "target_version", history_latest(outcome->rows));
    return NEXT;
}

static const Step step_pin = {"pin_copy", EFFECT_READ, plan_pin, absorb_pin};

static const char *copy_id(const Task *task)
{
    return json_text(json_get(task->vars, "made"), "delta_id");
}

static Verdict published(Task *task)
{
    Object *object = task->object;
    proof_record(task);
    object->proof.published = true;
    object->proof.built = false;
    object->proof.target_version = json_int(task->vars, "target_version", -1);
    text_set(&object->proof.target_id, copy_id(task));
    store_scratch_remove(task->store, object->staging);
    text_set(&object->staging, NULL);
    json_unset(task->vars, "made");
    task_bind(task);
    return NEXT;
}

static Verdict plan_publish(Task *task, Action *action)
{
    TableName staging = object_staging(task->object);
    if (!copy_id(task))
        return task_fail(task, CODE_PROTOCOL, "DESCRIBE DETAIL shows no id for the copy");
    return run_sql(action,
                   sql_format("ALTER TABLE %T RENAME TO %T", &staging, &task->object->target));
}

/* A name that is taken, or a staging table that is gone, may be the work of an earlier try. */
static Verdict absorb_publish(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return published(task);
    if (!outcome_is_missing(outcome) && !outcome_says(outcome, TEXT_LIST("ALREADY_EXISTS")))
        return task_fail_outcome(task, outcome);
    return task_fail_unless_done(task, outcome);
}

static Verdict plan_find_published(Task *task, Action *action)
{
    return run_sql(action, sql_format("DESCRIBE DETAIL %T", &task->object->target));
}

static Verdict absorb_find_published(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome))
        return AGAIN;
    if (outcome->rows && text_equal(rows_get(outcome->rows, 0, "id"), copy_id(task)))
        return published(task);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_EXISTS, "%s was made by someone else during the copy",
                     target);
}

static const Step probe_publish = {"find_published", EFFECT_READ, plan_find_published,
                                   absorb_find_published, true};
static const Step step_publish = {"publish", EFFECT_REPEATABLE, plan_publish, absorb_publish,
                                  true,      &probe_publish};

static void preview(Engine *engine, const Object *object, cJSON *preview)
{
    TableName staging = {object->target.catalog, object->target.schema, "_hoist_ID"};
    if (!object_is_delta(object) && copy_needs_column_mapping(&object->facts))
        preview_note(preview, "column mapping is turned on, since a column's name needs it; "
                              "that raises the reader version");
    if (object->facts.on_cluster)
        preview_note(preview, "only the cluster can read it, so it is copied and verified there");
    if (twin_is_needed(engine_settings(engine), object))
        twin_preview(engine, object, &staging, preview);
    else
        preview_sql(preview, copy_statement(engine, object, &staging, -1, false));
    preview_sql(preview, sql_format("ALTER TABLE %T RENAME TO %T", &staging, &object->target));
}

#define STEPS_PROVE_AND_PUBLISH                                                           \
    STEPS_INSPECT, &step_review, &step_restate, &step_pin, &step_checksum, &step_recheck, \
        &step_differences, &step_publish, &step_mark_target, STEPS_GRANT, &step_quiet,    \
        &step_mark_source

const Flow flow_ctas = {
    "ctas",
    STEPS(STEPS_PREPARE, &step_glance, &step_reuse, &step_zone, STEPS_TWIN, &step_create,
          &step_identify, &step_presume, STEPS_PROVE_AND_PUBLISH),
    .rescue = rescue_copy,
    .finish = finish_object,
    .must_go_on = task_is_bound,
    .preview = preview,
};

const Flow flow_clone = {
    "clone",
    STEPS(STEPS_PREPARE, &step_glance, &step_source_version, &step_reuse, &step_create,
          &step_identify, STEPS_PROVE_AND_PUBLISH),
    .rescue = rescue_copy,
    .finish = finish_object,
    .must_go_on = task_is_bound,
    .preview = preview,
};
