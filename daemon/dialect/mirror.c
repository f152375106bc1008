#include "daemon/dialect/mirror.h"

#include "daemon/dialect/sql.h"

static const MirrorColumn database_columns[] = {
    {"database", "STRING"},        {"upgrade_assessment", "INT"},  {"target_catalog", "STRING"},
    {"target_database", "STRING"}, {"workspace_id", "STRING"},     {"views", "INT"},
    {"upgrade_status", "INT"},     {"upgrade_messages", "STRING"}, {"objects", "BIGINT"},
    {"objects_done", "BIGINT"},    {"objects_failed", "BIGINT"},   {"bytes_left", "BIGINT"},
    {"target_datbase", "STRING"},  {"message_count", "BIGINT"},    {0},
};

static const MirrorColumn table_columns[] = {
    {"database", "STRING"},       {"name", "STRING"},           {"kind", "STRING"},
    {"format", "STRING"},         {"size_bytes", "BIGINT"},     {"workstream", "STRING"},
    {"strategy", "STRING"},       {"target", "STRING"},         {"state", "STRING"},
    {"state_since", "TIMESTAMP"}, {"activity", "STRING"},       {"attempts", "INT"},
    {"source_rows", "BIGINT"},    {"target_rows", "BIGINT"},    {"verified_at", "TIMESTAMP"},
    {"error_code", "STRING"},     {"error", "STRING"},          {"warnings", "STRING"},
    {"cutover", "STRING"},        {"purge_after", "TIMESTAMP"}, {0},
};

const MirrorTable mirror_databases = {"databases", "The migration of each Hive database, by Hoist",
                                      1, database_columns};
const MirrorTable mirror_tables = {"tables", "The migration of each Hive table and view, by Hoist",
                                   2, table_columns};

char *sql_mirror_create(const MirrorTable *table, const TableName *name, const char *workspace_id)
{
    GString *sql = g_string_new(NULL);
    sql_append(sql, "CREATE TABLE IF NOT EXISTS %T (", name);
    for (const MirrorColumn *column = table->columns; column->name; column++)
        sql_append(sql, "%N %s, ", column->name, column->type);
    sql_append(sql, "`mirrored_at` TIMESTAMP) USING DELTA COMMENT %L TBLPROPERTIES (%L = %L)",
               table->comment, MIRROR_PROPERTY, workspace_id);
    return g_string_free(sql, false);
}

char *sql_mirror_clear(const TableName *name, int64_t stamp)
{
    return sql_format("DELETE FROM %T WHERE `mirrored_at` < timestamp_millis(%i)", name, stamp);
}

/* One literal for all rows: the warehouse parses it far faster than as many VALUES. */
char *sql_mirror_merge(const MirrorTable *table, const TableName *name, const char *rows,
                       int64_t stamp)
{
    g_autoptr(GString) fields = g_string_new(NULL), keys = g_string_new(NULL);
    g_autoptr(GString) updates = g_string_new(NULL), names = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (const MirrorColumn *column = table->columns; column->name; column++) {
        const char *c = column->name;
        sql_append(fields, "%N: %s, ", c, column->type);
        sql_append(names, "%N, ", c);
        sql_append(values, "s.%N, ", c);
        if (column - table->columns < table->key_columns)
            sql_append(keys, "%st.%N = s.%N", keys->len ? " AND " : "", c, c);
        else
            sql_append(updates, "%N = s.%N, ", c, c);
    }
    g_autofree char *type = g_strdup_printf("ARRAY<STRUCT<%sgone: BOOLEAN>>", fields->str);
    g_autofree char *at = sql_format("timestamp_millis(%i)", stamp);
    return sql_format("MERGE INTO %T AS t USING (SELECT inline(from_json(%L, %L))) AS s ON %s"
                      " WHEN MATCHED AND t.`mirrored_at` < %s AND s.gone THEN DELETE"
                      " WHEN MATCHED AND t.`mirrored_at` < %s THEN UPDATE SET %s`mirrored_at` = %s"
                      " WHEN NOT MATCHED AND s.gone IS NULL THEN INSERT (%s`mirrored_at`)"
                      " VALUES (%s%s)",
                      name, rows, type, keys->str, at, at, updates->str, at, names->str,
                      values->str, at);
}
