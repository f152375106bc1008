#include "daemon/flows/purge/index.h"

#include "daemon/dialect/describe.h"
#include "daemon/dialect/folders.h"
#include "daemon/dialect/function.h"
#include "daemon/dialect/sql.h"
#include "daemon/dialect/view.h"
#include "daemon/flows/purge/estate.h"
#include "daemon/flows/purge/folders.h"
#include "daemon/store/estate.h"
#include "daemon/store/objects.h"

enum { HISTORY_ROWS = 200, REASON_LENGTH = 150, UNITY_PAGE = 10000 };

extern const Flow flow_index_schema, flow_index_table, flow_index_partition, flow_index_external;
extern const Flow flow_index_function;

/* A task reads the `place` of its order: a catalog, a schema, a table, or a partition of that. */
typedef struct {
    int64_t row; /* of the listing that is being read */
    char *after; /* the last name of a page */
    bool described;
    bool is_successor; /* it has the name of a source that was purged before this reading */
    char *location;
    bool is_delta, lists_files, lists_partitions; /* what is still to be read of a table */
} Indexing;

static const RecordType indexing_type = {
    .name = "indexing",
    .size = sizeof(Indexing),
    .fields = FIELDS(FIELD(Indexing, row, COUNT), FIELD(Indexing, after, TEXT),
                     FIELD(Indexing, described, FLAG), FIELD(Indexing, is_successor, FLAG),
                     FIELD(Indexing, location, TEXT), FIELD(Indexing, is_delta, FLAG),
                     FIELD(Indexing, lists_files, FLAG), FIELD(Indexing, lists_partitions, FLAG)),
};

static Indexing *indexing_of(const Task *task)
{
    return task_record(task, &indexing_type);
}

static TableName name_of(const Task *task)
{
    return task->order->place;
}

static bool is_in_hive(const Task *task)
{
    return text_equal(name_of(task).catalog, HIVE_CATALOG);
}

static void start_reading(Task *task, const Flow *flow, const Order *order, int64_t parent_id)
{
    task_add(task->engine, &(NewTask){.flow = flow,
                                      .rank = (Rank)task->row.rank,
                                      .parent_id = parent_id,
                                      .order = order});
}

/* Those are read whether or not the listing shows them. */
static bool is_known_source(const Task *task, const char *name)
{
    g_autoptr(Object) object =
        is_in_hive(task) ? store_object_named(task->store, name_of(task).schema, name) : NULL;
    return object && !object->gone && !object->proof.renamed;
}

static char *name_in_cell(const Task *task, const Flow *flow, const char *cell)
{
    if (flow == &flow_index_function)
        return function_listed(cell, name_of(task).schema);
    return flow == &flow_index_partition ? g_strdup(cell) : g_utf8_strdown(cell, -1);
}

/* Starts `flow` for the next slice of rows. Each gets `order`, in which `name` is set to its cell.
 */
static Verdict branch(Task *task, const Rows *rows, size_t column, const Flow *flow, Order *order,
                      char **name)
{
    size_t row = (size_t)indexing_of(task)->row;
    for (size_t end = MIN(row + SLICE, rows_count(rows)); row < end; row++) {
        const char *cell = rows_cell(rows, row, column);
        if (!cell || text_equal_ignoring_case(rows_get(rows, row, "isTemporary"), "true") ||
            (flow == &flow_index_schema && !is_in_hive(task) &&
             text_equal_ignoring_case(cell, "information_schema")))
            continue;
        g_autofree char *value = *name = name_in_cell(task, flow, cell);
        if (value && (flow != &flow_index_table || !is_known_source(task, value)))
            start_reading(task, flow, order, task->row.parent_id);
    }
    indexing_of(task)->row = (int64_t)row;
    return row < rows_count(rows) ? MORE : NEXT;
}

/* Nothing more is read once every source of the request has been cancelled. */
static Verdict run_if_wanted(const Task *task, Action *action, char *sql)
{
    g_autoptr(Request) request = store_request(task->store, task->order->selection_of);
    if (request && !request_is_finished(request))
        return run_sql(action, sql);
    g_free(sql);
    return DONE;
}

static Verdict run_listing(Task *task, Action *action, char *sql)
{
    indexing_of(task)->row = 0;
    return run_if_wanted(task, action, sql);
}

static Verdict plan_unity(Task *task, Action *action)
{
    if (is_in_hive(task))
        return NEXT;
    return run_listing(
        task, action,
        unity_tables_sql(name_of(task).catalog, indexing_of(task)->after, UNITY_PAGE));
}

/* A managed table has only its own files. Any other may have some elsewhere, and so is read. */
static void index_unity_table(Task *task, const Rows *rows, size_t row)
{
    const char *type = rows_cell(rows, row, UNITY_TYPE),
               *folder = rows_cell(rows, row, UNITY_FOLDER);
    Order order = {.selection_of = task->order->selection_of,
                   .place = {name_of(task).catalog, (char *)rows_cell(rows, row, UNITY_SCHEMA),
                             (char *)rows_cell(rows, row, UNITY_NAME)}};
    index_folder(task, &order.place, folder, "table");
    if (text_any(type, text_equal,
                 TEXT_LIST("MANAGED", "STREAMING_TABLE", "MATERIALIZED_VIEW", "METRIC_VIEW")))
        return;
    bool is_placed = text_equal(type, "MANAGED_SHALLOW_CLONE") ||
                     (text_equal(type, "EXTERNAL") && !text_empty(folder));
    start_reading(task, is_placed ? &flow_index_external : &flow_index_table, &order,
                  task->row.parent_id);
}

static Verdict absorb_unity(Task *task, const Outcome *outcome)
{
    Indexing *indexing = indexing_of(task);
    if (outcome->status != OUTCOME_SUCCEEDED) /* its schemas are then walked, as Hive's are */
        return NEXT;
    size_t row = (size_t)indexing->row, count = rows_count(outcome->rows);
    for (size_t end = MIN(row + SLICE, count); row < end; row++)
        index_unity_table(task, outcome->rows, row);
    indexing->row = (int64_t)row;
    if (row < count)
        return MORE;
    if (count < UNITY_PAGE)
        return DONE;
    text_set(&indexing->after, rows_cell(outcome->rows, count - 1, UNITY_FULL_NAME));
    return AGAIN;
}

static Verdict plan_schemas(Task *task, Action *action)
{
    return run_listing(task, action, sql_format("SHOW SCHEMAS IN %N", name_of(task).catalog));
}

static Verdict absorb_schemas(Task *task, const Outcome *outcome)
{
    Order order = *task->order;
    return branch(task, outcome->rows, 0, &flow_index_schema, &order, &order.place.schema);
}

static Verdict plan_tables(Task *task, Action *action)
{
    TableName schema = name_of(task);
    return run_listing(task, action, sql_format("SHOW TABLES IN %S", &schema));
}

static Verdict absorb_tables(Task *task, const Outcome *outcome)
{
    Order order = *task->order;
    return branch(task, outcome->rows, 1, &flow_index_table, &order, &order.place.name);
}

static Verdict plan_functions(Task *task, Action *action)
{
    return run_listing(task, action, functions_list_sql(name_of(task).schema));
}

static Verdict absorb_functions(Task *task, const Outcome *outcome)
{
    Order order = *task->order;
    return branch(task, outcome->rows, 0, &flow_index_function, &order, &order.place.name);
}

static Verdict plan_function(Task *task, Action *action)
{
    return run_if_wanted(task, action, function_describe_sql(&task->order->place));
}

/* What a function in a JAR reads cannot be known. */
static Verdict absorb_function(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        return outcome_is_missing(outcome) ? DONE : task_fail_outcome(task, outcome);
    g_auto(Facts) facts = {0};
    record_init(facts_fields, &facts);
    function_parse(outcome->rows, &facts);
    g_autoptr(RefsScan) scan = function_scan(&facts, ANY_DATABASE);
    if (view_has_note(scan, REFS_UNREADABLE))
        return task_fail(task, CODE_VIEW_UNSURE, "Hoist cannot follow its body");
    g_autoptr(cJSON) reads = scan_reads(scan);
    store_estate_add_reads(task->store, task->order->selection_of, &task->order->place, reads);
    return DONE;
}

/* A DENY, such as a cutover's own, may hide a table from the listing. */
static Verdict plan_known(Task *task, Action *action)
{
    Indexing *indexing = indexing_of(task);
    Order order = *task->order;
    g_autoptr(cJSON) page =
        store_unlisted_sources(task->store, order.place.schema, INT64_MAX, indexing->after, SLICE);
    for (const cJSON *source = page->child; source; source = source->next) {
        order.place.name = (char *)json_text(source, "stored_as");
        start_reading(task, &flow_index_table, &order, task->row.parent_id);
        text_set(&indexing->after, json_text(source, "name"));
    }
    return cJSON_GetArraySize(page) < SLICE ? NEXT : SLEEP(1);
}

static Verdict plan_describe(Task *task, Action *action)
{
    TableName table = name_of(task);
    g_autoptr(Object) known =
        is_in_hive(task) ? store_object_named(task->store, table.schema, table.name) : NULL;
    indexing_of(task)->is_successor = known && known->cutover == CUTOVER_PURGED;
    return run_if_wanted(task, action, sql_format("DESCRIBE TABLE EXTENDED %T", &table));
}

/* A view that is listed with its catalog is never taken for a source that has been cut over. */
static void index_view(Task *task, const Facts *facts)
{
    TableName view = name_of(task);
    g_autoptr(cJSON) reads = view_reads(facts);
    store_estate_add_reads(task->store, task->order->selection_of, &view, reads);
    g_autofree char *schema = g_strjoin(".", view.catalog, view.schema, NULL);
    view.schema = schema;
    if (indexing_of(task)->is_successor)
        store_estate_add_reads(task->store, task->order->selection_of, &view, reads);
}

/* A foreign table is another metastore's entry, shown again. */
static Verdict absorb_describe(Task *task, const Outcome *outcome)
{
    TableName table = name_of(task);
    g_auto(Facts) facts = {0};
    record_init(facts_fields, &facts);
    describe_parse(outcome->rows, &facts);
    Indexing *indexing = indexing_of(task);
    indexing->described = true;
    if (facts_are_of_view(&facts) && is_in_hive(task))
        index_view(task, &facts);
    if (!facts.location || text_equal_ignoring_case(facts.type, "FOREIGN"))
        return DONE;
    index_folder(task, &table, facts.location, "table");
    text_set(&indexing->location, facts.location);
    indexing->is_delta = text_equal(facts.provider, "delta");
    indexing->lists_partitions = !indexing->is_delta && facts.partitions->child;
    indexing->lists_files =
        indexing->is_delta || (indexing->lists_partitions && !text_equal(facts.provider, "hive"));
    return NEXT;
}

static bool is_delta(const Task *task)
{
    return indexing_of(task)->is_delta;
}

static bool lists_files(const Task *task)
{
    return indexing_of(task)->lists_files;
}

static bool lists_partitions(const Task *task)
{
    return indexing_of(task)->lists_partitions;
}

static Verdict plan_history(Task *task, Action *action)
{
    TableName table = name_of(task);
    return run_sql(action,
                   sql_format("DESCRIBE HISTORY %T LIMIT %i", &table, (int64_t)HISTORY_ROWS));
}

static Verdict absorb_history(Task *task, const Outcome *outcome)
{
    return outcome->status != OUTCOME_SUCCEEDED || history_may_borrow(outcome->rows) ? NEXT : DONE;
}

static Verdict plan_folders(Task *task, Action *action)
{
    TableName table = name_of(task);
    return run_sql(action, outer_folders_sql(&table, indexing_of(task)->location));
}

static Verdict absorb_folders(Task *task, const Outcome *outcome)
{
    TableName table = name_of(task);
    bool delta = is_delta(task);
    if (outcome->status != OUTCOME_SUCCEEDED) /* not every table has `_metadata` */
        return delta ? task_fail_outcome(task, outcome) : NEXT;
    for (size_t row = 0; row < rows_count(outcome->rows); row++)
        index_folder(task, &table, rows_cell(outcome->rows, row, 0),
                     delta ? ROLE_BORROWER : "partition");
    return DONE;
}

static Verdict plan_partitions(Task *task, Action *action)
{
    TableName table = name_of(task);
    return run_listing(task, action, sql_format("SHOW PARTITIONS %T", &table));
}

static Verdict absorb_partitions(Task *task, const Outcome *outcome)
{
    Order order = *task->order;
    return branch(task, outcome->rows, 0, &flow_index_partition, &order, &order.partition);
}

static Verdict plan_partition(Task *task, Action *action)
{
    TableName table = name_of(task);
    return run_if_wanted(task, action, describe_partition_sql(&table, task->order->partition));
}

static Verdict absorb_partition(Task *task, const Outcome *outcome)
{
    TableName table = name_of(task);
    const char *location = partition_location(outcome->rows);
    if (!location)
        return task_fail(task, CODE_PROTOCOL, "the partition %s shows no location",
                         task->order->partition);
    index_folder(task, &table, location, "partition");
    return DONE;
}

/* What has been dropped meanwhile uses no files. Anything else is a gap. */
static Verdict rescue(Task *task)
{
    const Failure *failure = &task->row.failure;
    TableName table = name_of(task);
    Code code = code_parse(failure->code);
    if (code == CODE_NOT_FOUND || code == CODE_CATALOG_MISSING)
        return DONE;
    g_autofree char *name = g_strjoin(".", table.catalog, table.schema, table.name, NULL);
    g_autofree char *reason = text_shorten(failure->message, REASON_LENGTH);
    store_estate_add_gap(task->store, task->order->selection_of, name,
                         is_in_hive(task) && !indexing_of(task)->described, reason);
    return DONE;
}

static const Step step_unity = {
    .name = "index_unity",
    .effect = EFFECT_READ,
    .plan = plan_unity,
    .absorb = absorb_unity,
    .absorbs_failure = true,
};
static const Step step_schemas = {
    .name = "index_schemas",
    .effect = EFFECT_READ,
    .plan = plan_schemas,
    .absorb = absorb_schemas,
};
static const Step step_tables = {
    .name = "index_tables",
    .effect = EFFECT_READ,
    .plan = plan_tables,
    .absorb = absorb_tables,
};
static const Step step_known = {
    .name = "index_known",
    .effect = EFFECT_NONE,
    .plan = plan_known,
};
static const Step step_functions = {
    .name = "index_functions",
    .effect = EFFECT_READ,
    .plan = plan_functions,
    .absorb = absorb_functions,
};
static const Step step_function = {
    .name = "index_function",
    .effect = EFFECT_READ,
    .plan = plan_function,
    .absorb = absorb_function,
    .absorbs_failure = true,
};
static const Step step_table = {
    .name = "index_table",
    .effect = EFFECT_READ,
    .plan = plan_describe,
    .absorb = absorb_describe,
};
static const Step step_history = {
    .name = "index_history",
    .effect = EFFECT_READ,
    .plan = plan_history,
    .absorb = absorb_history,
    .absorbs_failure = true,
};
static const Step step_folders = {
    .name = "index_folders",
    .effect = EFFECT_SCAN,
    .plan = plan_folders,
    .absorb = absorb_folders,
    .absorbs_failure = true,
};
static const Step step_partitions = {
    .name = "index_partitions",
    .effect = EFFECT_READ,
    .plan = plan_partitions,
    .absorb = absorb_partitions,
};
static const Step step_partition = {
    .name = "index_partition",
    .effect = EFFECT_READ,
    .plan = plan_partition,
    .absorb = absorb_partition,
};

const Flow flow_index_catalog = {.name = "index_catalog",
                                 .lines = LINES({.step = &step_unity}, {.step = &step_schemas}),
                                 .rescue = rescue};
const Flow flow_index_schema = {.name = "index_schema",
                                .lines = LINES({.step = &step_tables},
                                               {.step = &step_known, .when = is_in_hive},
                                               {.step = &step_functions, .when = is_in_hive}),
                                .rescue = rescue};
const Flow flow_index_function = {
    .name = "index_function", .lines = LINES({.step = &step_function}), .rescue = rescue};
const Flow flow_index_partition = {
    .name = "index_partition", .lines = LINES({.step = &step_partition}), .rescue = rescue};

static const Line table_lines[] = {
    {.step = &step_table},
    {.step = &step_history, .when = is_delta},
    {.step = &step_folders, .when = lists_files},
    {.step = &step_partitions, .when = lists_partitions},
    {0},
};

const Flow flow_index_table = {.name = "index_table", .lines = table_lines, .rescue = rescue};

/* Its folder is known, and Unity Catalog gives its readers a credential for that folder alone. */
static Verdict excuse_if_forbidden(Task *task)
{
    return task_failure_code(task) == CODE_PERMISSION_DENIED ? DONE : rescue(task);
}

const Flow flow_index_external = {
    .name = "index_external", .lines = table_lines, .rescue = excuse_if_forbidden};

/* ---- The whole workspace ---- */

static Verdict plan_catalogs(Task *task, Action *action)
{
    g_autoptr(Estate) estate = estate_of(task);
    store_estate_clear(task->store, task->order->selection_of);
    estate->began = stamp_now(task);
    cJSON_Delete(estate->mounts);
    estate->mounts = cJSON_CreateObject();
    estate_save(task, estate);
    return run_if_wanted(task, action, sql_format("SHOW CATALOGS"));
}

static void start_catalog(Task *task, const char *catalog)
{
    Order order = {.selection_of = task->order->selection_of, .place.catalog = (char *)catalog};
    task_add(task->engine, &(NewTask){.flow = &flow_index_catalog,
                                      .rank = (Rank)task->row.rank,
                                      .parent_id = task->row.id,
                                      .order = &order});
}

static Verdict absorb_catalogs(Task *task, const Outcome *outcome)
{
    start_catalog(task, HIVE_CATALOG);
    for (size_t row = 0; row < rows_count(outcome->rows); row++) {
        g_autofree char *name = g_utf8_strdown(rows_cell(outcome->rows, row, 0) ?: "", -1);
        if (!text_any(name, text_equal, TEXT_LIST("", HIVE_CATALOG, "system", "samples")))
            start_catalog(task, name);
    }
    return NEXT;
}

static const Step step_catalogs = {
    .name = "index_catalogs",
    .effect = EFFECT_READ,
    .plan = plan_catalogs,
    .absorb = absorb_catalogs,
};
static const Step step_await_catalogs = {
    .name = "await_index",
    .effect = EFFECT_NONE,
    .plan = plan_await_children,
};

static Result finish_estate(Task *task, const Failure *failure)
{
    g_autoptr(Estate) estate = estate_of(task);
    estate->task_id = -1;
    estate->took = MAX(stamp_age(task, estate->began), 0);
    if (failure)
        failure_copy(&estate->failure, failure);
    estate_save(task, estate);
    store_task_wake_children(task->store, task->row.parent_id);
    return RESULT_OK;
}

const Flow flow_index_estate = {
    .name = "index_estate",
    .lines =
        LINES({.step = &step_catalogs}, {.step = &step_await_catalogs}, {.call = &resolve_mounts}),
    .finish = finish_estate,
};
