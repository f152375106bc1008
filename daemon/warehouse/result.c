/* Results, as rows. */
#include "daemon/warehouse/reply.h"

static Rows *rows_with_columns(const cJSON *columns)
{
    Rows *rows = rows_new();
    const cJSON *column;
    cJSON_ArrayForEach (column, columns)
        rows_add_column(rows, json_text(column, "name"));
    return rows;
}

static void add_cell(Rows *rows, const cJSON *cell)
{
    if (cJSON_IsString(cell) || cJSON_IsNull(cell)) {
        rows_add_cell(rows, cJSON_GetStringValue(cell));
        return;
    }
    g_autofree char *text = json_print(cell);
    rows_add_cell(rows, text);
}

static bool add_rows(Rows *rows, const cJSON *data)
{
    const cJSON *row, *cell;
    cJSON_ArrayForEach (row, data) {
        if (!cJSON_IsArray(row) || (guint)cJSON_GetArraySize(row) != rows->names->len)
            return false;
        cJSON_ArrayForEach (cell, row)
            add_cell(rows, cell);
    }
    return true;
}

Rows *result_begin(const cJSON *manifest)
{
    if (!cJSON_IsObject(manifest))
        return NULL;
    Rows *rows = rows_with_columns(json_get(json_get(manifest, "schema"), "columns"));
    rows->total = json_int(manifest, "total_row_count", -1);
    return rows;
}

bool result_add_chunk(Rows *rows, const cJSON *chunk)
{
    int64_t read = (int64_t)rows_count(rows);
    return json_int(chunk, "row_offset", read) == read &&
           add_rows(rows, json_get(chunk, "data_array"));
}

Rows *result_of_command(const cJSON *results)
{
    g_autoptr(Rows) rows = rows_with_columns(json_get(results, "schema"));
    if (!add_rows(rows, json_get(results, "data")))
        return NULL;
    rows->total = (int64_t)rows_count(rows);
    return g_steal_pointer(&rows);
}
