/* One round of the status mirror: make its two tables if need be, then merge the changed rows. */
#include "daemon/dialect/mirror.h"
#include "daemon/base/log.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/sql.h"
#include "daemon/engine/mirror.h"
#include "daemon/store/mirror.h"
#include "daemon/store/status.h"

enum { BATCH_ROWS = 1000, BATCH_BYTES = 1000 * 1000, MESSAGES_CARRIED = 100 };

static const Step step_schema, step_create, step_merge;

/* Steps run for `databases` and then for `tables`. */
static bool at_databases(const Task *task)
{
    return !json_flag(task->vars, "at_tables");
}

static const MirrorTable *current_table(const Task *task, TableName *name)
{
    const MirrorTable *table = at_databases(task) ? &mirror_databases : &mirror_tables;
    g_auto(GStrv) parts = g_strsplit(json_text(task->vars, "schema"), ".", 2);
    *name = (TableName){g_strdup(parts[0]), g_strdup(parts[1]), g_strdup(table->name)};
    return table;
}

/* Whether it turned from `databases` to `tables`, and not back. */
static bool turn_to_other_table(Task *task)
{
    json_set_flag(task->vars, "at_tables", at_databases(task));
    return !at_databases(task);
}

static int64_t next_stamp(const Task *task)
{
    return store_mirror_stamp(task->store, warehouse_now(engine_warehouse(task->engine)));
}

static Verdict plan_schema(Task *task, Action *action)
{
    g_autoptr(cJSON) state = store_mirror_state(task->store);
    if (json_flag(state, "ready"))
        return GOTO(&step_merge);
    g_auto(TableName) name = {0};
    current_table(task, &name);
    return run_sql(action, sql_format("CREATE SCHEMA IF NOT EXISTS %S", &name));
}

/* Hoist needs no right to make a schema that exists, so a refusal counts only if it does not. */
static Verdict absorb_schema(Task *task, const Outcome *outcome)
{
    if (outcome->status != OUTCOME_SUCCEEDED)
        json_set_text(task->vars, "no_schema", outcome->message);
    return NEXT;
}

static Verdict plan_create(Task *task, Action *action)
{
    g_auto(TableName) name = {0};
    const MirrorTable *table = current_table(task, &name);
    return run_sql(action, sql_mirror_create(table, &name, engine_workspace_id(task->engine)));
}

static Verdict absorb_create(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED)
        return NEXT;
    const char *no_schema = json_text(task->vars, "no_schema");
    return task_fail(task, CODE_MIRROR_FAILED, "%s",
                     no_schema && outcome_is_missing(outcome) ? no_schema : outcome->message);
}

static Verdict plan_owner(Task *task, Action *action)
{
    g_auto(TableName) name = {0};
    current_table(task, &name);
    return run_sql(action, sql_format("SHOW TBLPROPERTIES %T", &name));
}

static Verdict absorb_owner(Task *task, const Outcome *outcome)
{
    g_autoptr(cJSON) properties = properties_parse(outcome->rows);
    if (text_equal(json_text(properties, MIRROR_PROPERTY), engine_workspace_id(task->engine)))
        return NEXT;
    g_auto(TableName) name = {0};
    current_table(task, &name);
    g_autofree char *text = table_name_text(&name);
    return task_fail(task, CODE_MIRROR_FAILED,
                     "%s is not this workspace's mirror, and was left as it is", text);
}

static Verdict plan_clear(Task *task, Action *action)
{
    g_auto(TableName) name = {0};
    current_table(task, &name);
    return run_sql(action, sql_mirror_clear(&name, next_stamp(task)));
}

static Verdict absorb_clear(Task *task, const Outcome *outcome)
{
    if (turn_to_other_table(task))
        return GOTO(&step_create);
    store_mirror_set_ready(task->store, true);
    json_set_flag(task->vars, "made", true);
    return NEXT;
}

static void set_as_text(cJSON *row, const char *key, const cJSON *value)
{
    g_autofree char *text = json_print(value);
    json_set_text(row, key, text);
}

static cJSON *read_row(Store *store, const cJSON *change)
{
    const char *database = json_text(change, "database"), *name = json_text(change, "name");
    cJSON *row =
        *name ? store_table_row(store, database, name) : store_database_row(store, database);
    if (!row) {
        row = json_copy(change);
        json_set_flag(row, "gone", true);
    } else if (*name) {
        set_as_text(row, "warnings", json_get(row, "warnings"));
    } else {
        g_autoptr(cJSON) messages = store_database_messages(store, database, MESSAGES_CARRIED);
        set_as_text(row, "upgrade_messages", messages);
        json_set_int(row, "message_count", store_database_message_count(store, database));
    }
    return row;
}

/* As JSON; NULL if nothing changed. Sets `vars.more` if it had to leave rows behind. */
static char *take_batch(Task *task)
{
    g_autoptr(cJSON) changes = store_mirror_changes(task->store, at_databases(task), BATCH_ROWS);
    g_autoptr(GString) rows = g_string_new(NULL);
    store_mirror_begin(task->store);
    for (const cJSON *change = changes->child; change && rows->len < BATCH_BYTES;
         change = change->next) {
        g_autoptr(cJSON) row = read_row(task->store, change);
        g_autofree char *text = json_print(row);
        text_join(rows, ",", text);
        store_mirror_mark(task->store, json_int(change, "id", -1));
    }
    if (rows->len >= BATCH_BYTES || cJSON_GetArraySize(changes) == BATCH_ROWS)
        json_set_flag(task->vars, "more", true);
    return rows->len ? g_strconcat("[", rows->str, "]", NULL) : NULL;
}

/* The tables take turns, so that a backlog in one does not hold up the other. */
static Verdict after_batch(Task *task)
{
    if (turn_to_other_table(task))
        return AGAIN;
    bool more = json_flag(task->vars, "more");
    json_unset(task->vars, "more");
    return more ? AGAIN : DONE;
}

static Verdict plan_merge(Task *task, Action *action)
{
    if (!text_equal(json_text(task->vars, "schema"), task->settings->status_schema))
        return DONE;
    g_autofree char *rows = take_batch(task);
    if (!rows)
        return after_batch(task);
    g_auto(TableName) name = {0};
    const MirrorTable *table = current_table(task, &name);
    return run_sql(action, sql_mirror_merge(table, &name, rows, next_stamp(task)));
}

static Verdict absorb_merge(Task *task, const Outcome *outcome)
{
    if (outcome->status == OUTCOME_SUCCEEDED) {
        store_mirror_sent(task->store);
        return after_batch(task);
    }
    if (!outcome_is_missing(outcome) || json_flag(task->vars, "made"))
        return task_fail(task, CODE_MIRROR_FAILED, "%s", outcome->message);
    /* Someone dropped it. */
    store_mirror_set_ready(task->store, false);
    json_unset(task->vars, "at_tables");
    return GOTO(&step_schema);
}

static Result finish(Task *task, const Failure *failure)
{
    store_mirror_set_failed(task->store, failure != NULL);
    if (!failure)
        return RESULT_OK;
    log_message(LOG_LEVEL_WARNING,
                &(LogFields){.step = failure->step,
                             .statement_id = failure->statement_id,
                             .code = failure->code},
                "the status tables in %s are out of date: %s. %s", json_text(task->vars, "schema"),
                failure->message, code_hint(CODE_MIRROR_FAILED));
    return RESULT_FAILED;
}

static void try_again(Engine *engine)
{
    store_mirror_set_failed(engine_store(engine), false);
}

static const Step step_schema = {"schema", EFFECT_REPEATABLE, plan_schema, absorb_schema, true};
static const Step step_create = {"create", EFFECT_REPEATABLE, plan_create, absorb_create, true};
static const Step step_owner = {"owner", EFFECT_READ, plan_owner, absorb_owner};
static const Step step_clear = {"clear", EFFECT_REPEATABLE, plan_clear, absorb_clear};
static const Step step_merge = {"merge", EFFECT_REPEATABLE, plan_merge, absorb_merge, true};

const Flow flow_mirror = {
    .name = "mirror",
    .steps = STEPS(&step_schema, &step_create, &step_owner, &step_clear, &step_merge),
    .finish = finish,
    .on_start = try_again,
};
