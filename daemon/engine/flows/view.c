/* A view: made anew from its own text, once all that it reads is published. `vars.query` is that
 * text with the targets' names, and `proof.target_id` is the new view's VIEW_ID_PROPERTY. */
#include "daemon/engine/view.h"
#include "common/units.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/steps/grants.h"
#include "daemon/engine/steps/sync.h"
#include "daemon/plan/markers.h"
#include "daemon/store/dependencies.h"

static Verdict plan_await(Task *task, Action *action)
{
    Object *view = task->object;
    bool migrating = json_flag(task->vars, "migrating");
    switch (view_readiness(task->store, view)) {
    case VIEW_READY:
        return NEXT;
    case VIEW_IN_CYCLE:
        return task_fail(task, CODE_VIEW_CYCLE, "it reads itself through other views");
    case VIEW_SOON:
        return PARK(0);
    case VIEW_BLOCKED:
        break;
    }
    g_autofree char *blockers = view_blockers(task->store, view);
    if (!migrating || view->proof.published)
        return task_fail(task, CODE_VIEW_WAITING, "it is waiting for %s", blockers);
    object_set_state(view, STATE_WAITING);
    object_set_error(view, "await", CODE_VIEW_WAITING, "it is waiting for %s", blockers);
    return DONE;
}

static const Step step_await = {"await", EFFECT_NONE, plan_await};

static Verdict plan_rewrite(Task *task, Action *action)
{
    Object *view = task->object;
    g_autofree char *doubt = NULL;
    bool has_star = false;
    g_autofree char *query = view_rewrite(task->store, view, false, &doubt, &has_star);
    if (doubt && view->proof.published)
        return task_fail(task, CODE_VIEW_UNSURE, "%s", doubt);
    if (doubt) {
        view->strategy = STRATEGY_MANUAL;
        object_set_state(view, STATE_MANUAL);
        object_set_error(view, "rewrite", CODE_VIEW_UNSURE, "%s", doubt);
        return DONE;
    }
    json_set_text(task->vars, "query", query);
    if (!has_star || view_evolves(&view->facts))
        return NEXT;
    return run_sql(action, sql_format("DESCRIBE QUERY %s", query));
}

static Verdict absorb_rewrite(Task *task, const Outcome *outcome)
{
    g_autofree char *query =
        view_freeze_star(&task->object->facts, json_text(task->vars, "query"), outcome->rows);
    if (!query)
        return task_fail(task, CODE_SCHEMA_MISMATCH,
                         "a column that its * stood for is not in the migrated tables");
    json_set_text(task->vars, "query", query);
    return NEXT;
}

static const Step step_rewrite = {"rewrite", EFFECT_READ, plan_rewrite, absorb_rewrite};

static char *definition_digest(const Object *view)
{
    g_autoptr(cJSON) properties = properties_portable(view->facts.properties);
    return view_digest(&view->facts, properties);
}

static char *create_sql(Engine *engine, const Object *view, const char *query, const char *id)
{
    g_autoptr(cJSON) properties = properties_portable(view->facts.properties);
    markers_add_origin(properties, view, engine_workspace_id(engine));
    json_set_text(properties, VIEW_ID_PROPERTY, id);
    return view_create_sql(&view->target, &view->facts, properties, query, view->proof.published);
}

static Verdict plan_create(Task *task, Action *action)
{
    Proof *proof = &task->object->proof;
    if (!proof->target_id)
        text_take(&proof->target_id, g_uuid_string_random());
    text_set(&proof->shape, NULL);
    return run_sql(action, create_sql(task->engine, task->object, json_text(task->vars, "query"),
                                      proof->target_id));
}

static Verdict created(Task *task)
{
    json_set_flag(task->vars, "unproven", !task->object->proof.published);
    task->object->proof.published = true;
    task_bind(task);
    return NEXT;
}

static Verdict absorb_create(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return created(task);
    if (task->object->proof.published || !outcome_says(outcome, TEXT_LIST("ALREADY_EXISTS")))
        return task_fail_outcome(task, outcome);
    return task_fail_unless_done(task, outcome);
}

static Verdict absorb_find_view(Task *task, const Outcome *outcome)
{
    if (outcome_is_missing(outcome) || task->object->proof.published)
        return AGAIN;
    Verdict verdict = step_target_properties.absorb(task, outcome);
    if (verdict.kind != VERDICT_NEXT)
        return verdict;
    if (view_is_own(task->object, json_get(json_get(task->vars, "made"), "properties")))
        return created(task);
    g_autofree char *target = table_name_text(&task->object->target);
    return task_fail(task, CODE_TARGET_EXISTS, "%s was made by someone else meanwhile", target);
}

static const Step probe_create = {"find_view", EFFECT_READ, plan_target_properties,
                                  absorb_find_view, true};
static const Step step_create = {"create_view", EFFECT_REPEATABLE, plan_create, absorb_create,
                                 true,          &probe_create};

static Verdict plan_review(Task *task, Action *action)
{
    Object *view = task->object;
    g_auto(Facts) made = {0};
    made_load(task, &made);
    g_autofree char *digest = definition_digest(view);
    g_autofree char *shortfall = view_shortfall(&view->facts, &made, view->proof.published);
    if (view->proof.shape && !text_equal(digest, view->proof.shape))
        return task_fail(task, CODE_SOURCE_CHANGED, "the view's definition has changed");
    if (shortfall)
        return task_fail(task, CODE_SCHEMA_MISMATCH, "the new view does not match: %s", shortfall);
    if (view->proof.published)
        text_set(&view->proof.shape, digest);
    view->proof.disproved = false;
    json_unset(task->vars, "unproven");
    text_take(&view->verified_at, time_now());
    object_unwarn(view, CODE_NOT_VERIFIED);
    return NEXT;
}

static const Step step_review = {"review_view", EFFECT_NONE, plan_review};

static void preview(Engine *engine, const Object *view, cJSON *preview)
{
    g_autofree char *query = view_rewrite(engine_store(engine), view, true, NULL, NULL);
    g_autofree char *blockers =
        view_unselected(engine_store(engine), view, json_int(preview, "request_id", -1));
    if (store_in_cycle(engine_store(engine), view))
        preview_problem(preview, CODE_VIEW_CYCLE, "it reads itself through other views");
    else if (blockers)
        preview_problem(preview, CODE_VIEW_WAITING, "it would wait for %s", blockers);
    preview_sql(preview, create_sql(engine, view, query, "ID"));
}

#define STEPS_DEFINE \
    &step_create, STEPS_INSPECT, &step_review, STEPS_GRANT, &step_quiet, &step_mark_source

const Flow flow_view = {
    "view",
    STEPS(&step_await, STEPS_PREPARE, &step_glance, &step_rewrite, STEPS_DEFINE),
    .rescue = rescue_in_place,
    .finish = finish_object,
    .must_go_on = task_is_bound,
    .preview = preview,
};

static Verdict plan_weigh(Task *task, Action *action)
{
    const Object *view = task->object;
    g_autofree char *digest = definition_digest(view);
    if (text_equal(digest, view->proof.shape) && !view->proof.disproved)
        return GOTO(&step_grants_source);
    json_set_flag(json_object_at(task->vars, "findings"), "refreshed", true);
    return NEXT;
}

static const Step step_weigh = {"weigh_view", EFFECT_NONE, plan_weigh};

const Flow flow_refresh_view = {
    "refresh_view",
    STEPS(&step_target_properties, &step_own_view, &step_await, &step_weigh, &step_rewrite,
          STEPS_DEFINE),
    .rescue = rescue_in_place,
    .finish = finish_object,
    .must_go_on = task_is_bound,
};

static Verdict plan_rows(Task *task, Action *action)
{
    return json_flag(json_get(task->vars, "options"), "rows") ? NEXT : DONE;
}

static const Step step_rows = {"want_rows", EFFECT_NONE, plan_rows};

/* The tables may have moved on, and that is no fault of the view's. */
static Verdict rescue_rows(Task *task)
{
    g_autofree char *message = g_strdup(task->row.failure.message);
    if (code_parse(task->row.failure.code) == CODE_VERIFY_MISMATCH)
        return task_fail(task, CODE_VIEW_ROWS_DIFFER, "%s", message);
    return FAIL;
}

const Flow flow_verify_view = {
    "verify_view",
    STEPS(STEPS_INSPECT, &step_review, &step_rows, &step_checksum, &step_differences),
    .rescue = rescue_rows,
    .finish = finish_object,
};
