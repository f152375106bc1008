#include "daemon/dialect/access.h"

#include <string.h>

#include "common/function_name.h"
#include "common/text.h"
#include "daemon/dialect/sql.h"

const EnumNames level_names = {(const char *const[]){"table", "schema", "catalog"}, LEVEL_COUNT};

static char *securable(Level level, const TableName *name)
{
    if (level == LEVEL_CATALOG)
        return sql_format("CATALOG %N", name->catalog);
    if (level == LEVEL_TABLE && name_is_function(name->name))
        return sql_format("FUNCTION %F", name);
    return sql_format(level == LEVEL_SCHEMA ? "SCHEMA %S" : "TABLE %T", name);
}

char *level_text(Level level, const TableName *name)
{
    if (level == LEVEL_TABLE)
        return table_name_text(name);
    return g_strjoin(".", name->catalog, level == LEVEL_SCHEMA ? name->schema : NULL, NULL);
}

char *sql_show_grants(Level level, const TableName *name)
{
    g_autofree char *on = securable(level, name);
    return g_strconcat("SHOW GRANTS ON ", on, NULL);
}

char *sql_describe_owner(Level level, const TableName *name)
{
    if (level == LEVEL_TABLE)
        return sql_format("DESCRIBE TABLE EXTENDED %T", name);
    g_autofree char *what = securable(level, name);
    return g_strconcat("DESCRIBE ", what, NULL);
}

/* The last such row, since a table's columns come first and may have any name. */
const char *owner_parse(const Rows *rows)
{
    for (size_t i = rows_count(rows); i-- > 0;)
        if (text_equal(rows_cell(rows, i, 0), "Owner"))
            return rows_cell(rows, i, 1);
    return NULL;
}

bool principal_is_group(const char *principal)
{
    return !strchr(principal, '@') && !g_uuid_string_is_valid(principal);
}

char *sql_show_groups(const char *principal)
{
    return sql_format("SHOW GROUPS WITH %s %N", principal_is_group(principal) ? "GROUP" : "USER",
                      principal);
}

static char *change(const char *verb, const char *privileges, Level level, const TableName *name,
                    const char *principal)
{
    g_autofree char *on = securable(level, name);
    return sql_format("%s %s ON %s %s %N", verb, privileges, on,
                      text_equal(verb, "REVOKE") ? "FROM" : "TO", principal);
}

char *sql_grant(const char *privileges, Level level, const TableName *name, const char *principal)
{
    return change("GRANT", privileges, level, name, principal);
}

char *sql_revoke(const char *privileges, Level level, const TableName *name, const char *principal)
{
    return change("REVOKE", privileges, level, name, principal);
}

char *sql_deny(const char *privilege, const TableName *name, const char *principal)
{
    /* A bare SELECT after DENY has been a syntax error on Databricks. */
    g_autofree char *quoted = sql_format("%N", privilege);
    return change("DENY", text_equal(privilege, "SELECT") ? quoted : privilege, LEVEL_TABLE, name,
                  principal);
}

char *sql_set_owner(Kind kind, const TableName *name, const char *principal)
{
    return sql_format("ALTER %s %T OWNER TO %N", sql_kind(kind), name, principal);
}

static int level_of_type(const char *type)
{
    if (text_any(type, text_equal_ignoring_case, TEXT_LIST("TABLE", "VIEW", "FUNCTION")))
        return LEVEL_TABLE;
    if (text_any(type, text_equal_ignoring_case, TEXT_LIST("DATABASE", "SCHEMA")))
        return LEVEL_SCHEMA;
    return text_starts(type, "CATALOG") ? LEVEL_CATALOG : -1;
}

void access_add(cJSON *rows, const char *principal, const char *action, Level level)
{
    cJSON *row = json_append_object(rows);
    json_set_text(row, "principal", principal);
    json_set_text(row, "action", action);
    json_set_text(row, "on", level_names.names[level]);
}

cJSON *access_parse(const Rows *rows)
{
    cJSON *parsed = cJSON_CreateArray();
    for (size_t i = 0; i < rows_count(rows); i++) {
        const char *principal = rows_get(rows, i, "principal");
        const char *action = rows_get(rows, i, "actionType");
        int level = level_of_type(rows_get(rows, i, "objectType"));
        if (!principal || !action || level < 0)
            continue;
        g_autofree char *upper = g_ascii_strup(action, -1);
        access_add(parsed, principal, g_strdelimit(upper, " ", '_'), (Level)level);
    }
    return parsed;
}

Level access_level(const cJSON *row)
{
    return (Level)MAX(0, enum_parse(&level_names, json_text(row, "on")));
}

bool access_has(const cJSON *rows, const char *principal, const char *action, Level level)
{
    g_autofree char *wanted = g_strdelimit(g_strdup(action), " ", '_');
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        if (text_equal_ignoring_case(json_text(row, "principal"), principal) &&
            text_equal(json_text(row, "action"), wanted) && access_level(row) == level)
            return true;
    return false;
}

struct AccessSet {
    GHashTable *keys;
};

static char *key_of(const char *principal, const char *action, Level level)
{
    g_autofree char *word = g_strdelimit(g_strdup(action ?: ""), " ", '_');
    return g_strjoin(" ", level_names.names[level], word, principal, NULL);
}

AccessSet *access_set_new(const cJSON *rows)
{
    AccessSet *set = g_new(AccessSet, 1);
    set->keys = text_table_new(g_free, NULL);
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        access_set_add_row(set, row);
    return set;
}

void access_set_free(AccessSet *set)
{
    g_hash_table_unref(set->keys);
    g_free(set);
}

bool access_set_has(const AccessSet *set, const char *principal, const char *action, Level level)
{
    g_autofree char *key = key_of(principal, action, level);
    return g_hash_table_contains(set->keys, key);
}

bool access_set_has_row(const AccessSet *set, const cJSON *row)
{
    return access_set_has(set, json_text(row, "principal"), json_text(row, "action"),
                          access_level(row));
}

void access_set_add_row(AccessSet *set, const cJSON *row)
{
    g_hash_table_add(set->keys, key_of(json_text(row, "principal"), json_text(row, "action"),
                                       access_level(row)));
}

bool access_denies_writes(const cJSON *rows)
{
    return access_has(rows, EVERYONE, DENIED "MODIFY", LEVEL_TABLE);
}

const char *access_owner(const cJSON *rows)
{
    const cJSON *row;
    cJSON_ArrayForEach (row, rows)
        if (text_equal(json_text(row, "action"), "OWN") && access_level(row) == LEVEL_TABLE)
            return json_text(row, "principal");
    return NULL;
}
