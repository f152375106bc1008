#include "ctl/report.h"

#include "common/csv.h"
#include "common/text.h"
#include "ctl/output.h"

static const char *const columns[] = {
    "source",         "target",      "kind",        "format",         "size_bytes",
    "workstream",     "strategy",    "state",       "state_since",    "source_rows",
    "target_rows",    "checksum",    "source_id",   "source_version", "target_id",
    "target_version", "verified_at", "warnings",    "error_code",     "error",
    "skip_reason",    "cutover",     "purge_after", "requested_by",   "requested_at",
};

char *report_cell(const cJSON *row, const char *key)
{
    const cJSON *value = json_get(row, key), *warning;
    if (cJSON_IsNumber(value) || cJSON_IsRaw(value))
        return g_strdup_printf("%" G_GINT64_FORMAT, json_int(row, key, 0));
    if (!cJSON_IsArray(value))
        return text_printable(json_text(row, key));
    g_autoptr(GString) list = g_string_new(NULL);
    cJSON_ArrayForEach (warning, value) {
        text_join(list, " | ", json_text(warning, "code"));
        g_string_append_printf(list, ": %s", json_text(warning, "message"));
    }
    return text_printable(list->str);
}

static void add_csv(GString *out, const cJSON *row)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_ptr_array_add(cells, report_cell(row, columns[i]));
    csv_append_row(out, (const char *const *)cells->pdata, cells->len);
}

static void wrap_csv(GString *out, const cJSON *about)
{
    g_autoptr(GString) header = g_string_new(NULL);
    csv_append_row(header, columns, G_N_ELEMENTS(columns));
    g_string_prepend(out, header->str);
}

const ReportFormat report_csv = {add_csv, wrap_csv};

static void add_json(GString *out, const cJSON *row)
{
    g_autofree char *text = json_format(row);
    text_join(out, ",\n", text);
}

static void wrap_json(GString *out, const cJSON *about)
{
    g_autofree char *head = json_format(about);
    head[strlen(head) - 1] = ',';
    g_autofree char *start = g_strconcat(head, "\"objects\":[\n", NULL);
    g_string_prepend(out, start);
    g_string_append(out, "\n]}\n");
}

const ReportFormat report_json = {add_json, wrap_json};
