#include "daemon/engine/steps/twin.h"

#include "daemon/dialect/history.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/copy.h"
#include "daemon/plan/markers.h"
#include "daemon/store/scratch.h"

bool twin_is_needed(const Settings *settings, const Object *object)
{
    return !object_is_delta(object) && !copy_is_relaxed(object) &&
           !object_has_warning(object, CODE_VOID_COLUMN) &&
           !object_has_warning(object, CODE_BUCKETING_LOST) &&
           (settings->metadata == METADATA_LIKE || copy_has_defaults(&object->facts));
}

TableName staging_renew(Task *task)
{
    Object *object = task->object;
    if (!object->staging || !task_was_never_sent(task))
        text_take(&object->staging, staging_name_new());
    TableName staging = object_staging(object);
    store_scratch_add(task->store, &staging, object->id);
    return staging;
}

static char *statement(Engine *engine, const Object *object, char *(*build)(const Copy *),
                       const TableName *from, const TableName *to)
{
    g_autoptr(cJSON) properties = properties_for_copy(object, engine_workspace_id(engine));
    return build(&(Copy){from, to, &object->facts, properties});
}

static char *clone_sql(const Copy *copy)
{
    return copy_clone_sql(copy, -1);
}

static Verdict plan_make_twin(Task *task, Action *action)
{
    Object *object = task->object;
    if (!twin_is_needed(task->settings, object))
        return NEXT;
    if (!object->twin || !task_was_never_sent(task))
        text_take(&object->twin, twin_name_new());
    TableName twin = object_twin(object);
    store_scratch_add(task->store, &twin, object->id);
    return run_about_source(task, action,
                            statement(task->engine, object, copy_like_sql, &object->source, &twin));
}

const Step step_make_twin = {"make_twin", EFFECT_REPEATABLE, plan_make_twin};

static Verdict plan_clone_twin(Task *task, Action *action)
{
    if (!task->object->twin)
        return NEXT;
    TableName twin = object_twin(task->object), staging = staging_renew(task);
    json_set_flag(task->vars, "hollow", true);
    return run_sql(action, statement(task->engine, task->object, clone_sql, &twin, &staging));
}

static Verdict absorb_find_hollow(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return NEXT;
    return outcome_is_missing(outcome) ? AGAIN : task_fail_outcome(task, outcome);
}

static const Step probe_clone_twin = {"find_hollow", EFFECT_READ, plan_identify, absorb_find_hollow,
                                      true};
const Step step_clone_twin = {"clone_twin", EFFECT_REPEATABLE, plan_clone_twin,
                              .probe = &probe_clone_twin};

static Verdict plan_drop_twin(Task *task, Action *action)
{
    TableName twin = object_twin(task->object);
    return twin.name ? run_sql(action, sql_format("DROP TABLE IF EXISTS %T", &twin)) : NEXT;
}

static Verdict absorb_drop_twin(Task *task, const Outcome *outcome)
{
    store_scratch_swept(task->store, task->object->twin, true);
    text_set(&task->object->twin, NULL);
    return NEXT;
}

const Step step_drop_twin = {"drop_twin", EFFECT_REPEATABLE, plan_drop_twin, absorb_drop_twin};

static Verdict plan_fill(Task *task, Action *action)
{
    const Object *object = task->object;
    TableName staging = object_staging(object);
    if (!json_flag(task->vars, "hollow") || !staging.name)
        return NEXT;
    return run_on_source(task, action,
                         statement(task->engine, object, copy_fill_sql, &object->source, &staging));
}

static Verdict absorb_fill(Task *task, const Outcome *outcome)
{
    task->object->proof.built = true;
    json_unset(task->vars, "hollow");
    json_set_flag(task->vars, "copied", true);
    return GOTO(&step_identify);
}

static Verdict plan_find_fill(Task *task, Action *action)
{
    TableName staging = object_staging(task->object);
    return run_history(task, action, &staging);
}

static Verdict absorb_find_fill(Task *task, const Outcome *outcome)
{
    g_autofree char *writes = history_writes(outcome->rows, 0, INT64_MAX);
    return writes ? absorb_fill(task, outcome) : AGAIN;
}

static const Step probe_fill = {"find_fill", EFFECT_READ, plan_find_fill, absorb_find_fill};
const Step step_fill = {"fill", EFFECT_WRITE, plan_fill, absorb_fill, .probe = &probe_fill};

void twin_preview(Engine *engine, const Object *object, const TableName *staging, cJSON *preview)
{
    TableName twin = {object->source.catalog, object->source.schema, "hoist_twin_ID"};
    preview_sql(preview, statement(engine, object, copy_like_sql, &object->source, &twin));
    preview_sql(preview, statement(engine, object, clone_sql, &twin, staging));
    preview_sql(preview, sql_format("DROP TABLE IF EXISTS %T", &twin));
    preview_sql(preview, statement(engine, object, copy_fill_sql, &object->source, staging));
}
