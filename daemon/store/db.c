#include "daemon/store/connection.h"

#include <string.h>

#include "common/text.h"

/* Evaluates to the statement with the caller's variable arguments bound, or to NULL. */
#define BOUND(store, sql, types)                                               \
    ({                                                                         \
        va_list args;                                                          \
        va_start(args, types);                                                 \
        sqlite3_stmt *bound = bind_all(prepare(store, sql, sql), types, args); \
        va_end(args);                                                          \
        bound;                                                                 \
    })

sqlite3 *db_connection(Store *store)
{
    return store->db;
}

static sqlite3_stmt *prepare(Store *store, const void *key, const char *sql)
{
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, key);
    if (statement)
        return statement;
    if (sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)) {
        store_spoil(store);
        return NULL;
    }
    g_hash_table_insert(store->statements, (void *)key, statement);
    return statement;
}

static void bind_json(sqlite3_stmt *statement, int index, const cJSON *json)
{
    sqlite3_bind_text(statement, index, json ? json_print(json) : NULL, -1, g_free);
}

static sqlite3_stmt *bind_all(sqlite3_stmt *statement, const char *types, va_list args)
{
    for (int i = 1; statement && types[i - 1]; i++)
        switch (types[i - 1]) {
        case 's':
            sqlite3_bind_text(statement, i, va_arg(args, const char *), -1, SQLITE_STATIC);
            break;
        case 'i':
            sqlite3_bind_int64(statement, i, va_arg(args, int64_t));
            break;
        case 'd':
            sqlite3_bind_int(statement, i, va_arg(args, int));
            break;
        case 'j':
            bind_json(statement, i, va_arg(args, const cJSON *));
            break;
        default:
            g_assert_not_reached();
        }
    return statement;
}

static void finish(sqlite3_stmt *statement)
{
    if (!statement)
        return;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

void store_transact(Store *store, const char *sql)
{
    sqlite3_stmt *statement = store->spoilt ? NULL : prepare(store, sql, sql);
    if (statement && sqlite3_step(statement) != SQLITE_DONE)
        store_spoil(store);
    finish(statement);
}

/* True if there is a row. A write opens the transaction, or is dropped if that is spoilt. */
static bool step(Store *store, sqlite3_stmt *statement)
{
    if (!statement)
        return false;
    if (!sqlite3_stmt_readonly(statement)) {
        if (sqlite3_get_autocommit(store->db))
            store_transact(store, "BEGIN IMMEDIATE");
        if (store->spoilt)
            return false;
    }
    int status = sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        store_spoil(store);
    return status == SQLITE_ROW;
}

static const char *column_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

static int64_t column_int(sqlite3_stmt *statement, int column)
{
    if (sqlite3_column_type(statement, column) == SQLITE_NULL)
        return -1;
    return sqlite3_column_int64(statement, column);
}

static int run(Store *store, sqlite3_stmt *statement)
{
    step(store, statement);
    finish(statement);
    return store->spoilt ? 0 : sqlite3_changes(store->db);
}

int db_exec(Store *store, const char *sql, const char *types, ...)
{
    return run(store, BOUND(store, sql, types));
}

int64_t db_last_id(Store *store)
{
    return sqlite3_last_insert_rowid(store->db);
}

int64_t db_int(Store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = BOUND(store, sql, types);
    int64_t value = step(store, statement) ? column_int(statement, 0) : -1;
    finish(statement);
    return value;
}

char *db_text(Store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = BOUND(store, sql, types);
    char *value = step(store, statement) ? g_strdup(column_text(statement, 0)) : NULL;
    finish(statement);
    return value;
}

GArray *db_ids(Store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = BOUND(store, sql, types);
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    while (step(store, statement)) {
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            int64_t id = column_int(statement, i);
            g_array_append_val(ids, id);
        }
    }
    finish(statement);
    return ids;
}

static cJSON *row_to_json(sqlite3_stmt *statement)
{
    cJSON *row = cJSON_CreateObject();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        const char *suffix = strchrnul(name, ':');
        g_autofree char *key = g_strndup(name, suffix - name);
        int type = sqlite3_column_type(statement, i);
        if (type == SQLITE_NULL)
            json_set(row, key, NULL);
        else if (text_equal(suffix, ":json"))
            json_set(row, key, cJSON_Parse(column_text(statement, i)));
        else if (text_equal(suffix, ":flag"))
            json_set_flag(row, key, sqlite3_column_int(statement, i));
        else if (type == SQLITE_INTEGER)
            json_set_int(row, key, sqlite3_column_int64(statement, i));
        else if (type == SQLITE_FLOAT)
            json_set(row, key, cJSON_CreateNumber(sqlite3_column_double(statement, i)));
        else
            json_set_text(row, key, column_text(statement, i));
    }
    return row;
}

cJSON *db_row(Store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = BOUND(store, sql, types);
    cJSON *row = step(store, statement) ? row_to_json(statement) : NULL;
    finish(statement);
    return row;
}

cJSON *db_rows(Store *store, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = BOUND(store, sql, types);
    cJSON *rows = cJSON_CreateArray();
    while (step(store, statement))
        cJSON_AddItemToArray(rows, row_to_json(statement));
    finish(statement);
    return rows;
}

typedef enum { RECORD_SELECT, RECORD_INSERT, RECORD_UPDATE } RecordVerb;

static sqlite3_stmt *prepare_record(Store *store, const Table *table, RecordVerb verb)
{
    const void *key = (const char *)table + verb;
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, key);
    if (statement)
        return statement;

    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (int i = 1; table->fields[i].name; i++) {
        text_join(names, ", ", table->fields[i].name);
        g_string_append_printf(marks, "%s?%d", i > 1 ? ", " : "", i + 1);
    }
    g_autofree char *sql = NULL;
    if (verb == RECORD_SELECT)
        sql = g_strdup_printf("SELECT id, %s FROM %s WHERE id = ?", names->str, table->name);
    else if (verb == RECORD_INSERT)
        sql = g_strdup_printf("INSERT INTO %s (id, %s) VALUES (?1, %s)", table->name, names->str,
                              marks->str);
    else /* An unchanged row is left alone, which spares the log its pages. */
        sql = g_strdup_printf("UPDATE %s SET (%s) = (%s) WHERE id = ?1 AND (%s) IS NOT (%s)",
                              table->name, names->str, marks->str, names->str, marks->str);
    return prepare(store, key, sql);
}

static void read_field(sqlite3_stmt *statement, int column, const Field *field, void *record)
{
    if (field->kind == FIELD_TEXT)
        text_set(&FIELD_IN(char *, field, record), column_text(statement, column));
    else if (field->kind == FIELD_INT || field->kind == FIELD_COUNT)
        FIELD_IN(int64_t, field, record) = column_int(statement, column);
    else if (field->kind == FIELD_FLAG)
        FIELD_IN(bool, field, record) = sqlite3_column_int(statement, column);
    else if (field->kind == FIELD_ENUM)
        FIELD_IN(int, field, record) =
            MAX(enum_parse(field->detail, column_text(statement, column)), 0);
    else
        field_from_json(field, record, cJSON_Parse(column_text(statement, column)));
}

static void bind_field(sqlite3_stmt *statement, int index, const Field *field, const void *record)
{
    if (field->kind == FIELD_TEXT) {
        sqlite3_bind_text(statement, index, FIELD_IN(char *, field, record), -1, SQLITE_STATIC);
    } else if (field->kind == FIELD_INT || field->kind == FIELD_COUNT) {
        if (FIELD_IN(int64_t, field, record) >= 0)
            sqlite3_bind_int64(statement, index, FIELD_IN(int64_t, field, record));
    } else if (field->kind == FIELD_FLAG) {
        sqlite3_bind_int(statement, index, FIELD_IN(bool, field, record));
    } else if (field->kind == FIELD_ENUM) {
        const EnumNames *names = field->detail;
        sqlite3_bind_text(statement, index, names->names[FIELD_IN(int, field, record)], -1,
                          SQLITE_STATIC);
    } else if (field->kind == FIELD_RECORD) {
        g_autoptr(cJSON) json = record_to_json(field->detail, &FIELD_IN(char, field, record));
        bind_json(statement, index, json);
    } else {
        bind_json(statement, index, FIELD_IN(cJSON *, field, record));
    }
}

bool db_load(Store *store, const Table *table, int64_t id, void *record)
{
    sqlite3_stmt *statement = prepare_record(store, table, RECORD_SELECT);
    if (statement)
        sqlite3_bind_int64(statement, 1, id);
    bool found = step(store, statement);
    for (int i = 0; found && table->fields[i].name; i++)
        read_field(statement, i, &table->fields[i], record);
    finish(statement);
    return found;
}

void db_save(Store *store, const Table *table, void *record)
{
    int64_t *id = &FIELD_IN(int64_t, table->fields, record);
    sqlite3_stmt *statement = prepare_record(store, table, *id < 0 ? RECORD_INSERT : RECORD_UPDATE);
    for (int i = 0; statement && table->fields[i].name; i++)
        bind_field(statement, i + 1, &table->fields[i], record);
    if (run(store, statement) && *id < 0)
        *id = db_last_id(store);
}
