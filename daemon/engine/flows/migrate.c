/* The start of every migration: assess, then take a place in the queue by size. */
#include "common/units.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/operation.h"
#include "daemon/engine/steps/grants.h"
#include "daemon/engine/steps/steps.h"

const Flow *strategy_flow(Strategy strategy)
{
    static const Flow *const flows[] = {
        [STRATEGY_VIEW] = &flow_view,   [STRATEGY_CONVERT] = &flow_convert,
        [STRATEGY_CLONE] = &flow_clone, [STRATEGY_CTAS] = &flow_ctas,
        [STRATEGY_SYNC] = &flow_sync,
    };
    return flows[strategy];
}

static Verdict plan_resume(Task *task, Action *action)
{
    Object *object = task->object;
    json_set_flag(task->vars, "migrating", true);
    if (object->state != STATE_RUNNING)
        object_set_state(object, STATE_QUEUED);
    object_clear_error(object);
    if (!object->proof.published)
        return NEXT;
    object_set_state(object, STATE_RUNNING);
    object->attempts++;
    return SWITCH(&flow_refresh, NULL);
}

static const Step step_resume = {"resume", EFFECT_NONE, plan_resume};

/* `schema_grants = keep` must know all of a database's grants before it makes the first. */
static Verdict plan_early_grants(Task *task, Action *action)
{
    return task->settings->schema_grants == SCHEMA_GRANTS_KEEP ? step_read_grants.plan(task, action)
                                                               : NEXT;
}

static Verdict absorb_early_grants(Task *task, const Outcome *outcome)
{
    return step_read_grants.absorb(task, outcome);
}

static const Step step_early_grants = {"survey_grants", EFFECT_READ, plan_early_grants,
                                       absorb_early_grants, true};

static Verdict plan_filter(Task *task, Action *action)
{
    Object *object = task->object;
    if (json_flag(task->vars, "cutover") || object->attempts > 0 ||
        !requests_narrow(task->engine, object))
        return object_may_move(object) ? NEXT : DONE;
    object->enqueued = false;
    if (object->state == STATE_QUEUED)
        object_set_state(object, STATE_ASSESSED);
    return DONE;
}

/* Only now is it known whether the object is in the workstream that was asked for. */
static const Step step_filter = {"filter", EFFECT_NONE, plan_filter};

static bool size_is_needed(const Task *task)
{
    return object_is_copy(task->object) && task->object->size_bytes < 0 &&
           task->settings->max_table_size >= 0 && !task_option(task, "any_size");
}

static Verdict plan_analyze(Task *task, Action *action)
{
    if (!size_is_needed(task))
        return NEXT;
    return run_about_source(
        task, action,
        sql_format("ANALYZE TABLE %T COMPUTE STATISTICS NOSCAN", &task->object->source));
}

static const Step step_analyze = {"analyze", EFFECT_REPEATABLE, plan_analyze,
                                  .absorbs_failure = true};

static Verdict plan_measure(Task *task, Action *action)
{
    return size_is_needed(task) ? plan_describe(task, action) : NEXT;
}

static Verdict absorb_measure(Task *task, const Outcome *outcome)
{
    g_auto(Facts) facts = {0};
    record_init(facts_fields, &facts);
    describe_parse(outcome->rows, &facts);
    task->object->size_bytes = describe_size(&facts);
    return NEXT;
}

static const Step step_measure = {"measure", EFFECT_READ, plan_measure, absorb_measure};

static Verdict plan_admit(Task *task, Action *action)
{
    Object *object = task->object;
    if (object_stop_if_too_large(task))
        return DONE;
    store_requests_set_result(task->store, object, RESULT_PENDING, NULL); /* with its size */
    if (object->state == STATE_QUEUED && !json_flag(task->vars, "cutover") &&
        !json_flag(task->vars, "placed"))
        task_requeue(task, RANK_WORK, object_is_copy(object) ? object->size_bytes : 0);
    json_set_flag(task->vars, "placed", true);
    object->facts.read_at = clock_wall(); /* however long the reading took */
    return SWITCH(strategy_flow(object->strategy), NULL);
}

static const Step step_admit = {"admit", EFFECT_NONE, plan_admit};

const Flow flow_migrate = {
    "migrate",
    STEPS(&step_resume, STEPS_FACTS, STEPS_SURVEY, &step_marker, &step_classify, &step_early_grants,
          &step_filter, &step_analyze, &step_measure, &step_admit),
    .finish = finish_object,
};
