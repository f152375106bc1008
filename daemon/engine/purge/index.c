/* Reading the whole workspace for a purge. Hoist's own inventory would not do: it may be stale, and
 * it lacks Unity Catalog and whatever nobody has assessed. */
#include "daemon/dialect/describe.h"
#include "daemon/dialect/folders.h"
#include "daemon/dialect/sql.h"
#include "daemon/dialect/view.h"
#include "daemon/engine/internal.h"
#include "daemon/engine/purge/purge.h"
#include "daemon/store/estate.h"

enum { HISTORY_ROWS = 200, REASON_LENGTH = 150 };

extern const Flow flow_index_schema, flow_index_table, flow_index_partition;

int64_t purge_id_of(const Task *task)
{
    return json_int(task->vars, "purge", -1);
}

static TableName name_of(const Task *task)
{
    return (TableName){(char *)json_text(task->vars, "catalog"),
                       (char *)json_text(task->vars, "schema"),
                       (char *)json_text(task->vars, "table")};
}

static bool is_in_hive(const Task *task)
{
    return text_equal(json_text(task->vars, "catalog"), HIVE_CATALOG);
}

/* Starts `flow` for the next slice of rows, with that column as `vars[key]`. */
static Verdict branch(Task *task, const Rows *rows, size_t column, const Flow *flow,
                      const char *key)
{
    const Task parent = {.row.id = task->row.parent_id};
    g_autoptr(cJSON) vars = json_copy(task->vars);
    size_t row = (size_t)json_int(task->vars, "row", 0);
    json_unset(vars, "row");
    for (size_t end = MIN(row + SLICE, rows_count(rows)); row < end; row++) {
        const char *cell = rows_cell(rows, row, column);
        if (!cell || text_same(rows_get(rows, row, "isTemporary"), "true") ||
            (flow == &flow_index_schema && !is_in_hive(task) &&
             text_same(cell, "information_schema")))
            continue;
        g_autofree char *value =
            flow == &flow_index_partition ? g_strdup(cell) : g_utf8_strdown(cell, -1);
        json_set_text(vars, key, value);
        task_add(task->engine,
                 &(NewTask){
                     .flow = flow, .rank = (Rank)task->row.rank, .parent = &parent, .vars = vars});
    }
    json_set_int(task->vars, "row", (int64_t)row);
    return row < rows_count(rows) ? MORE : DONE;
}

/* Nothing more is read once every source of the request has been cancelled. */
static Verdict run_if_wanted(const Task *task, Action *action, char *sql)
{
    g_autoptr(Request) request = store_request(task->store, purge_id_of(task));
    if (request && !request_is_finished(request))
        return run_sql(action, sql);
    g_free(sql);
    return DONE;
}

static Verdict run_listing(Task *task, Action *action, char *sql)
{
    json_unset(task->vars, "row");
    return run_if_wanted(task, action, sql);
}

static Verdict plan_schemas(Task *task, Action *action)
{
    return run_listing(task, action, sql_format("SHOW SCHEMAS IN %N", name_of(task).catalog));
}

static Verdict absorb_schemas(Task *task, const Outcome *outcome)
{
    return branch(task, outcome->rows, 0, &flow_index_schema, "schema");
}

static Verdict plan_tables(Task *task, Action *action)
{
    TableName schema = name_of(task);
    return run_listing(task, action, sql_format("SHOW TABLES IN %S", &schema));
}

static Verdict absorb_tables(Task *task, const Outcome *outcome)
{
    return branch(task, outcome->rows, 1, &flow_index_table, "table");
}

static const Step step_history, step_folders, step_partitions;

static Verdict plan_describe(Task *task, Action *action)
{
    TableName table = name_of(task);
    return run_if_wanted(task, action, sql_format("DESCRIBE TABLE EXTENDED %T", &table));
}

/* A foreign table is another metastore's entry, shown again. */
static Verdict absorb_describe(Task *task, const Outcome *outcome)
{
    TableName table = name_of(task);
    g_auto(Facts) facts = {0};
    record_init(facts_fields, &facts);
    describe_parse(outcome->rows, &facts);
    json_set_flag(task->vars, "described", true);
    if (facts_are_of_view(&facts) && is_in_hive(task)) {
        g_autoptr(cJSON) reads = view_reads(&facts);
        store_estate_add_reads(task->store, purge_id_of(task), &table, reads);
    }
    if (!facts.location || text_same(facts.type, "FOREIGN"))
        return DONE;
    index_folder(task, &table, facts.location, "table");
    json_set_text(task->vars, "location", facts.location);
    json_set_flag(task->vars, "delta", text_equal(facts.provider, "delta"));
    if (json_flag(task->vars, "delta"))
        return NEXT;
    if (!facts.partitions->child)
        return DONE;
    return GOTO(text_equal(facts.provider, "hive") ? &step_partitions : &step_folders);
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
    return run_sql(action, outer_folders_sql(&table, json_text(task->vars, "location")));
}

static Verdict absorb_folders(Task *task, const Outcome *outcome)
{
    TableName table = name_of(task);
    bool delta = json_flag(task->vars, "delta");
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
    return branch(task, outcome->rows, 0, &flow_index_partition, "partition");
}

static Verdict plan_partition(Task *task, Action *action)
{
    TableName table = name_of(task);
    return run_if_wanted(task, action,
                         describe_partition_sql(&table, json_text(task->vars, "partition")));
}

static Verdict absorb_partition(Task *task, const Outcome *outcome)
{
    TableName table = name_of(task);
    const char *location = partition_location(outcome->rows);
    if (!location)
        return task_fail(task, CODE_PROTOCOL, "the partition %s shows no location",
                         json_text(task->vars, "partition"));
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
    store_estate_add_gap(task->store, purge_id_of(task), name,
                         is_in_hive(task) && !json_flag(task->vars, "described"), reason);
    return DONE;
}

static const Step step_schemas = {"index_schemas", EFFECT_READ, plan_schemas, absorb_schemas};
static const Step step_tables = {"index_tables", EFFECT_READ, plan_tables, absorb_tables};
static const Step step_table = {"index_table", EFFECT_READ, plan_describe, absorb_describe};
static const Step step_history = {"index_history", EFFECT_READ, plan_history, absorb_history, true};
static const Step step_folders = {"index_folders", EFFECT_SCAN, plan_folders, absorb_folders, true};
static const Step step_partitions = {"index_partitions", EFFECT_READ, plan_partitions,
                                     absorb_partitions};
static const Step step_partition = {"index_partition", EFFECT_READ, plan_partition,
                                    absorb_partition};

const Flow flow_index_catalog = {"index_catalog", STEPS(&step_schemas), rescue};
const Flow flow_index_schema = {"index_schema", STEPS(&step_tables), rescue};
const Flow flow_index_table = {
    "index_table", STEPS(&step_table, &step_history, &step_folders, &step_partitions), rescue};
const Flow flow_index_partition = {"index_partition", STEPS(&step_partition), rescue};
