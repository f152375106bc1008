/* Dropping abandoned staging tables and twins: an object's as its task ends, and everybody's at
 * each start and whenever the queue drains. */
#include "daemon/engine/internal.h"

#include "daemon/base/log.h"
#include "daemon/dialect/sql.h"
#include "daemon/store/scratch.h"

static Verdict plan_drop(Task *task, Action *action)
{
    g_auto(TableName) scratch = {0};
    if (!store_scratch_next(task->store, task->row.object_id, &scratch))
        return DONE;
    json_set_text(task->vars, "scratch", scratch.name);
    return run_sql(action, sql_format("DROP TABLE IF EXISTS %T", &scratch));
}

static Verdict absorb_drop(Task *task, const Outcome *outcome)
{
    const char *name = json_text(task->vars, "scratch");
    bool dropped = outcome->status == OUTCOME_SUCCEEDED || outcome_is_missing(outcome);
    if (!dropped)
        log_warning("the staging table %s could not be dropped, and will be tried again: %s", name,
                    outcome->message);
    store_scratch_swept(task->store, name, dropped);
    return AGAIN;
}

static const Step step_drop = {"drop_scratch", EFFECT_REPEATABLE, plan_drop, absorb_drop,
                               .absorbs_failure = true};

static Result finish(Task *task, const Failure *failure)
{
    return (Result)json_int(task->vars, "result", RESULT_OK);
}

static bool always(const Task *task)
{
    return true;
}

const Flow flow_tidy = {"tidy", STEPS(&step_drop), .finish = finish, .must_go_on = always};

void sweep_start(Engine *engine)
{
    engine->sweep_due = false;
    store_scratch_new_round(engine->store);
    g_auto(TableName) scratch = {0};
    if (store_scratch_next(engine->store, -1, &scratch) &&
        store_task_in_flow(engine->store, flow_tidy.name) < 0)
        task_add(engine, &(NewTask){&flow_tidy, .rank = RANK_STARTED});
}
