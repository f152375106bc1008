/* Listing the metastore for a request: its catalogs and databases, then each database that the
 * request could name, in a task of its own. */
#include "daemon/flows/discover/discover.h"

#include <string.h>

#include "daemon/dialect/function.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/followers.h"
#include "daemon/engine/retarget.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/selection.h"
#include "daemon/store/containers.h"
#include "daemon/store/functions.h"
#include "daemon/store/objects.h"

typedef struct {
    int64_t row;          /* of the reply that is being read */
    bool added;           /* some object was new */
    char *sought, *after; /* of the objects that the listing lacks */
} Listing;

static const RecordType listing_type = {
    .name = "listing",
    .size = sizeof(Listing),
    .fields = FIELDS(FIELD(Listing, row, COUNT), FIELD(Listing, added, FLAG),
                     FIELD(Listing, sought, TEXT), FIELD(Listing, after, TEXT)),
};

static Listing *listing_of(const Task *task)
{
    return task_record(task, &listing_type);
}

static const char *database_of(const Task *task)
{
    return task->order->database;
}

/* Hands `each` the next slice of one column, in lower case; MORE until all rows are seen. */
static Verdict for_slice(Task *task, const Rows *rows, size_t column,
                         void (*each)(Task *task, const char *name, void *data), void *data)
{
    size_t row = (size_t)listing_of(task)->row;
    for (size_t end = MIN(row + SLICE, rows_count(rows)); row < end; row++) {
        const char *cell = rows_cell(rows, row, column);
        g_autofree char *name = g_utf8_strdown(cell ? cell : "", -1);
        if (*name && !text_equal_ignoring_case(rows_get(rows, row, "isTemporary"), "true"))
            each(task, name, data);
    }
    listing_of(task)->row = row < rows_count(rows) ? (int64_t)row : 0;
    return row < rows_count(rows) ? MORE : NEXT;
}

static Verdict run_listing(Task *task, Action *action, char *sql)
{
    listing_of(task)->row = 0;
    return run_sql(action, sql);
}

static Verdict plan_database(Task *task, Action *action)
{
    return run_sql(action,
                   sql_format("DESCRIBE SCHEMA EXTENDED %N.%N", HIVE_CATALOG, database_of(task)));
}

static Verdict absorb_database(Task *task, const Outcome *outcome)
{
    bool skip = false;
    for (size_t row = 0; row < rows_count(outcome->rows); row++)
        skip |= text_equal(rows_cell(outcome->rows, row, 0), "Properties") &&
                text_mentions(rows_cell(outcome->rows, row, 1), "(" PROPERTY_UCX_SKIP ",true)");
    store_database_set_ucx_skip(task->store, database_of(task), skip);
    return NEXT;
}

static Verdict plan_tables(Task *task, Action *action)
{
    return run_listing(task, action,
                       sql_format("SHOW TABLES IN %N.%N", HIVE_CATALOG, database_of(task)));
}

/* The name under which Hoist knows a source that a cutover renamed. */
static const char *original_name(Task *task, const char *name)
{
    const char *prefix = task->settings->rename_prefix;
    if (text_empty(prefix) || !text_starts(name, prefix))
        return name;
    const char *rest = name + strlen(prefix);
    g_autoptr(Object) object = store_object_named(task->store, database_of(task), rest);
    return object && text_equal_ignoring_case(object->proof.renamed, name) ? rest : name;
}

static void see_table(Task *task, const char *name, void *data)
{
    if (name_is_scratch(name))
        return;
    int64_t id = store_object_listed(task->store, database_of(task), original_name(task, name),
                                     task->row.id);
    g_autoptr(Object) added = id < 0 ? NULL : store_object(task->store, id);
    if (!added)
        return;
    object_retarget(task->engine, added);
    store_object_save(task->store, added);
    listing_of(task)->added = true;
}

static Verdict absorb_tables(Task *task, const Outcome *outcome)
{
    return for_slice(task, outcome->rows, 1, see_table, NULL);
}

/* A DENY, such as a cutover's own, may hide a table from the listing. So each known object that the
 * listing lacks is asked for by name. */
static Verdict plan_unlisted(Task *task, Action *action)
{
    Listing *listing = listing_of(task);
    g_autoptr(cJSON) next =
        store_unlisted_sources(task->store, database_of(task), task->row.id, listing->after, 1);
    if (!next->child) {
        store_objects_prune(task->store, database_of(task), task->row.id);
        return NEXT;
    }
    text_set(&listing->sought, json_text(next->child, "name"));
    return run_sql(action, sql_format("SHOW TBLPROPERTIES %N.%N.%N", HIVE_CATALOG,
                                      database_of(task), json_text(next->child, "stored_as")));
}

static Verdict absorb_unlisted(Task *task, const Outcome *outcome)
{
    Listing *listing = listing_of(task);
    if (outcome->status == OUTCOME_SUCCEEDED || outcome_code(outcome) != CODE_NOT_FOUND)
        see_table(task, listing->sought, NULL);
    text_set(&listing->after, listing->sought);
    return AGAIN;
}

static Verdict plan_views(Task *task, Action *action)
{
    if (!listing_of(task)->added)
        return NEXT;
    return run_listing(task, action, sql_format("SHOW VIEWS IN %N", database_of(task)));
}

static void see_view(Task *task, const char *name, void *data)
{
    store_object_set_kind(task->store, database_of(task), name, KIND_VIEW);
}

/* One broken table can fail this listing, and assessment tells views apart in any case. */
static Verdict absorb_views(Task *task, const Outcome *outcome)
{
    return for_slice(task, outcome->rows, 1, see_view, NULL);
}

static Verdict plan_functions(Task *task, Action *action)
{
    if (!task->order->lists_functions)
        return NEXT;
    return run_listing(task, action, functions_list_sql(database_of(task)));
}

static void see_function(Task *task, const char *cell, void *data)
{
    g_autofree char *name = function_listed(cell, database_of(task));
    int64_t id =
        name ? store_function_listed(task->store, database_of(task), name, task->row.id) : -1;
    g_autoptr(Object) added = id < 0 ? NULL : store_object(task->store, id);
    if (!added)
        return;
    object_retarget(task->engine, added);
    store_object_save(task->store, added);
}

static Verdict absorb_functions(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return task->order->needs_functions ? task_fail_outcome(task, outcome) : NEXT;
    Verdict verdict = for_slice(task, outcome->rows, 0, see_function, NULL);
    if (verdict.kind == VERDICT_NEXT)
        store_functions_prune(task->store, database_of(task), task->row.id);
    return verdict;
}

static Result finish_list(Task *task, const Failure *failure)
{
    if (failure)
        request_database_failed(task, database_of(task));
    else
        store_database_listed(task->store, database_of(task), NULL);
    return RESULT_OK;
}

static const Step step_database = {
    .name = "describe_database",
    .effect = EFFECT_READ,
    .plan = plan_database,
    .absorb = absorb_database,
};
static const Step step_tables = {
    .name = "list_tables",
    .effect = EFFECT_READ,
    .plan = plan_tables,
    .absorb = absorb_tables,
};
static const Step step_unlisted = {
    .name = "find_unlisted",
    .effect = EFFECT_READ,
    .plan = plan_unlisted,
    .absorb = absorb_unlisted,
    .absorbs_failure = true,
};
static const Step step_views = {
    .name = "list_views",
    .effect = EFFECT_READ,
    .plan = plan_views,
    .absorb = absorb_views,
    .absorbs_failure = true,
};
static const Step step_functions = {
    .name = "list_functions",
    .effect = EFFECT_READ,
    .plan = plan_functions,
    .absorb = absorb_functions,
    .absorbs_failure = true,
};

const Flow flow_list = {.name = "list",
                        .lines = LINES({.step = &step_database}, {.step = &step_tables},
                                       {.step = &step_unlisted}, {.step = &step_views},
                                       {.step = &step_functions}),
                        .finish = finish_list};

static Verdict plan_catalogs(Task *task, Action *action)
{
    return run_sql(action, sql_format("SHOW CATALOGS"));
}

static Verdict absorb_catalogs(Task *task, const Outcome *outcome)
{
    store_containers_clear(task->store);
    for (size_t row = 0; row < rows_count(outcome->rows); row++) {
        const char *cell = rows_cell(outcome->rows, row, 0);
        g_autofree char *name = g_utf8_strdown(cell ? cell : "", -1);
        store_container_set(task->store, name, NULL, CONTAINER_FOUND);
    }
    return NEXT;
}

static Verdict plan_databases(Task *task, Action *action)
{
    return run_listing(task, action, sql_format("SHOW SCHEMAS IN %N", HIVE_CATALOG));
}

static void see_database(Task *task, const char *name, void *selection)
{
    g_auto(TableName) target = {0};
    store_database_add(task->store, name);
    database_retarget(task->engine, name, &target);
    if (!selection_reaches(selection, name))
        return;
    g_autoptr(Request) request = store_request(task->store, task->row.request_id);
    Order order = {.database = (char *)name,
                   .needs_functions = selection_wants_functions(selection)};
    order.lists_functions =
        order.needs_functions ||
        (request && text_any(request->command, text_equal, TEXT_LIST("assess", "adopt")));
    task_add(task->engine, &(NewTask){.flow = &flow_list,
                                      .rank = RANK_LOOK,
                                      .request_id = task->row.request_id,
                                      .parent_id = task->row.id,
                                      .order = &order});
}

static void forget_vanished(Task *task, const Rows *rows)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t row = 0; row < rows_count(rows); row++)
        if (rows_cell(rows, row, 0))
            g_hash_table_add(listed, g_utf8_strdown(rows_cell(rows, row, 0), -1));
    g_autoptr(cJSON) known = store_databases(task->store);
    const cJSON *database;
    cJSON_ArrayForEach (database, known)
        if (!g_hash_table_contains(listed, json_text(database, "name")))
            store_database_vanished(task->store, json_text(database, "name"), task->row.id);
}

static Verdict absorb_databases(Task *task, const Outcome *outcome)
{
    g_autoptr(cJSON) args = store_request_args(task->store, task->row.request_id);
    g_autoptr(GError) error = NULL;
    g_autoptr(Selection) selection = selection_parse(args, &error);
    if (!selection)
        return task_fail(task, error_code(error), "%s", error->message);
    Verdict verdict = for_slice(task, outcome->rows, 0, see_database, selection);
    if (verdict.kind == VERDICT_NEXT)
        forget_vanished(task, outcome->rows);
    return verdict;
}

static Result finish_discover(Task *task, const Failure *failure)
{
    g_autoptr(Request) request = store_request(task->store, task->row.request_id);
    if (!request)
        return RESULT_OK;
    request->phase = failure ? PHASE_REFUSED : PHASE_MATCHING;
    if (failure) {
        text_set(&request->error_code, failure->code);
        text_take(&request->error,
                  g_strdup_printf("the metastore could not be listed: %s", failure->message));
    }
    store_request_save(task->store, request);
    engine_poke(task->engine);
    return RESULT_OK;
}

static const Step step_catalogs = {
    .name = "list_catalogs",
    .effect = EFFECT_READ,
    .plan = plan_catalogs,
    .absorb = absorb_catalogs,
};
static const Step step_databases = {
    .name = "list_databases",
    .effect = EFFECT_READ,
    .plan = plan_databases,
    .absorb = absorb_databases,
};
static const Step step_gather = {
    .name = "gather",
    .effect = EFFECT_NONE,
    .plan = plan_await_children,
};

const Flow flow_discover = {
    .name = "discover",
    .lines = LINES({.step = &step_catalogs}, {.step = &step_databases}, {.step = &step_gather}),
    .finish = finish_discover};
