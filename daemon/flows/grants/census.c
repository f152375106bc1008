#include "daemon/flows/grants/census.h"

#include "daemon/dialect/permissions.h"
#include "daemon/flows/grants/changes.h"
#include "daemon/looks/request.h"
#include "daemon/store/granted.h"

/* A few tables are quicker to read one by one. Those past the last row are read so too. */
enum { FEWEST_OBJECTS = 10, MOST_ROWS = 20000 };

static Verdict plan_census(Task *task, Action *action)
{
    const TableName *target = &task->object->target;
    int64_t request_id = task_request(task);
    if (request_id <= 0 || task->order->dry_run || !grants_are_claimed(task))
        return NEXT;
    g_autoptr(Request) request = store_request(task->store, request_id);
    if (!request || request->objects < FEWEST_OBJECTS ||
        !store_census_begin(task->store, target, request_id))
        return NEXT;
    return run_sql(action, table_privileges_sql(target, MOST_ROWS));
}

static Verdict absorb_census(Task *task, const Outcome *outcome)
{
    const TableName *target = &task->object->target;
    int64_t request_id = task_request(task);
    for (size_t i = 0; outcome->status == OUTCOME_SUCCEEDED && i < rows_count(outcome->rows); i++)
        store_grant_seen(task->store,
                         &(Claim){.catalog = target->catalog,
                                  .schema = target->schema,
                                  .name = rows_cell(outcome->rows, i, 0),
                                  .principal = rows_cell(outcome->rows, i, 1),
                                  .privilege = rows_cell(outcome->rows, i, 2)},
                         request_id);
    return NEXT;
}

const Step step_grant_census = {
    .name = "grant_census",
    .effect = EFFECT_READ,
    .plan = plan_census,
    .absorb = absorb_census,
    .absorbs_failure = true,
};
