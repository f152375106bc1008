#include "daemon/dialect/history.h"

#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

enum { COMMITS_NAMED = 5 };

static int64_t version_of(const Rows *history, size_t row)
{
    return text_to_int(rows_get(history, row, "version"), -1);
}

/* An operation that is not listed, a future one included, is taken to write. */
bool history_is_harmless(const Rows *history, size_t row)
{
    return text_any(rows_get(history, row, "operation"), text_starts,
                    TEXT_LIST("OPTIMIZE", "VACUUM", "SET TBLPROPERTIES", "UNSET TBLPROPERTIES",
                              "UPGRADE PROTOCOL", "DROP FEATURE", "CLUSTER BY", "ROW TRACKING",
                              "COMPUTE STATS", "REORG"));
}

int64_t history_latest(const Rows *history)
{
    return version_of(history, 0);
}

/* Past the last row if there is none. */
static size_t latest_write(const Rows *history)
{
    size_t row = 0;
    while (row < rows_count(history) && history_is_harmless(history, row))
        row++;
    return row;
}

bool history_ends_in_stream(const Rows *history)
{
    return text_starts(rows_get(history, latest_write(history), "operation"), "STREAMING");
}

int64_t history_cloned_at(const Rows *history)
{
    size_t row = latest_write(history);
    return text_equal(rows_get(history, row, "operation"), "CLONE")
               ? time_parse(rows_get(history, row, "timestamp"))
               : -1;
}

bool history_covers(const Rows *history, int64_t version)
{
    size_t count = rows_count(history);
    return count > 0 && history_latest(history) >= version &&
           version_of(history, count - 1) - 1 <= version;
}

static void name_commit(GString *list, const Rows *history, size_t row)
{
    const char *operation = rows_get(history, row, "operation");
    const char *user = rows_get(history, row, "userName");
    const char *at = rows_get(history, row, "timestamp");
    g_autofree char *text = g_strdup_printf(
        "version %" PRId64 " (%s%s%s%s%s)", version_of(history, row), operation ? operation : "?",
        text_empty(user) ? "" : " by ", user ? user : "", at ? " at " : "", at ? at : "");
    text_join(list, ", ", text);
}

static char *name_gap(int64_t after)
{
    return g_strdup_printf("a gap in the history after version %" PRId64, after);
}

char *history_writes(const Rows *history, int64_t after, int64_t before)
{
    g_autoptr(GString) list = g_string_new(NULL);
    int found = 0;
    for (size_t row = 0; row < rows_count(history); row++) {
        int64_t version = version_of(history, row);
        if (version > after && version < before && !history_is_harmless(history, row) &&
            found++ < COMMITS_NAMED)
            name_commit(list, history, row);
    }
    if (found > COMMITS_NAMED)
        g_string_append_printf(list, " and %d more", found - COMMITS_NAMED);
    if (!history_covers(history, after)) {
        g_autofree char *gap = name_gap(after);
        text_join(list, ", ", gap);
    }
    return list->len ? g_strdup(list->str) : NULL;
}

bool history_sets_only_properties(const Rows *history, int64_t after)
{
    for (size_t row = 0; row < rows_count(history); row++)
        if (version_of(history, row) > after &&
            !text_any(rows_get(history, row, "operation"), text_equal,
                      TEXT_LIST("SET TBLPROPERTIES", "UNSET TBLPROPERTIES")))
            return false;
    return history_covers(history, after);
}

static cJSON *map_in(const Rows *history, size_t row, const char *column)
{
    const char *text = rows_get(history, row, column);
    return text ? json_parse(text, strlen(text), NULL) : NULL;
}

static bool add_settings(cJSON *settings, const Rows *history, size_t row)
{
    g_autoptr(cJSON) parameters = map_in(history, row, "operationParameters");
    const char *text = json_text(parameters, "properties");
    g_autoptr(cJSON) set = text ? json_parse(text, strlen(text), NULL) : NULL;
    if (!text_equal(rows_get(history, row, "operation"), "SET TBLPROPERTIES") || !set ||
        !cJSON_IsObject(set) || !set->child)
        return false;
    for (const cJSON *setting = set->child; setting; setting = setting->next) {
        if (!cJSON_IsString(setting))
            return false;
        json_set_text(settings, setting->string, setting->valuestring);
    }
    return true;
}

cJSON *history_settings_since(const Rows *history, int64_t version, const char *at)
{
    int64_t commits = history_latest(history) - version;
    if (!at || commits < 0 || version_of(history, (size_t)commits) != version ||
        !text_equal(rows_get(history, (size_t)commits, "timestamp"), at))
        return NULL;
    g_autoptr(cJSON) settings = cJSON_CreateObject();
    for (size_t row = (size_t)commits; row-- > 0;)
        if (!add_settings(settings, history, row))
            return NULL;
    return g_steal_pointer(&settings);
}

char *history_head(const Rows *history)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *const *column = TEXT_LIST("version", "timestamp", "operation",
                                               "operationParameters", "operationMetrics");
         *column; column++)
        g_string_append_printf(text, "%s\n", rows_get(history, 0, *column) ?: "");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA1, text->str, -1);
}

int64_t history_past_metadata(const Rows *history, int64_t after)
{
    for (size_t row = rows_count(history); row-- > 0;)
        if (version_of(history, row) == after + 1 &&
            (history_is_harmless(history, row) ||
             text_any(rows_get(history, row, "operation"), text_equal,
                      TEXT_LIST("CHANGE COLUMN", "ADD CONSTRAINT", "DROP CONSTRAINT",
                                "REMOVE COLUMN MAPPING"))))
            after++;
    return after;
}

int64_t history_replace_after(const Rows *history, int64_t after, const char *user)
{
    for (size_t row = rows_count(history); row-- > 0;) {
        const char *operation = rows_get(history, row, "operation");
        const char *by = rows_get(history, row, "userName");
        if (version_of(history, row) > after &&
            (text_empty(by) || text_equal_ignoring_case(by, user)) &&
            text_any(operation, text_mentions, TEXT_LIST("REPLACE TABLE", "CLONE")))
            return version_of(history, row);
    }
    return -1;
}

static bool is_write_by(const Rows *history, size_t row, const char *user, const char *mode)
{
    const char *by = rows_get(history, row, "userName");
    g_autoptr(cJSON) parameters = map_in(history, row, "operationParameters");
    return (text_empty(by) || text_equal_ignoring_case(by, user)) &&
           text_equal(rows_get(history, row, "operation"), "WRITE") &&
           text_equal_ignoring_case(json_text(parameters, "mode"), mode);
}

int64_t history_past_append(const Rows *history, int64_t after, const char *user, int64_t rows)
{
    int64_t before = after;
    for (size_t row = rows_count(history); row-- > 0;) {
        if (version_of(history, row) != before + 1)
            continue;
        g_autoptr(cJSON) metrics = map_in(history, row, "operationMetrics");
        if (is_write_by(history, row, user, "Append") &&
            json_int(metrics, "numOutputRows", -1) == rows)
            return before + 1;
        before += history_is_harmless(history, row);
    }
    return after;
}

static bool replaces_partitions(const Rows *history, size_t row, const char *user)
{
    g_autoptr(cJSON) parameters = map_in(history, row, "operationParameters");
    const char *predicate = json_text(parameters, "predicate");
    return is_write_by(history, row, user, "Overwrite") && !text_empty(predicate) &&
           !text_equal(predicate, "[]");
}

int64_t history_past_parts(const Rows *history, int64_t after, const char *user, int64_t *writes)
{
    for (size_t row = rows_count(history); row-- > 0 && *writes > 0;) {
        if (version_of(history, row) != after + 1)
            continue;
        bool is_part = replaces_partitions(history, row, user);
        *writes -= is_part;
        after += is_part || history_is_harmless(history, row);
    }
    return after;
}

char *history_rewind(const Rows *history, int64_t after)
{
    for (size_t row = 0; row < rows_count(history); row++)
        if (version_of(history, row) > after &&
            text_any(rows_get(history, row, "operation"), text_mentions,
                     TEXT_LIST("RESTORE", "CLONE", "REPLACE TABLE", "CONVERT", "DROP COLUMN",
                               "RENAME COLUMN", "REPLACE COLUMN"))) {
            GString *text = g_string_new(NULL);
            name_commit(text, history, row);
            return g_string_free(text, false);
        }
    return history_covers(history, after) ? NULL : name_gap(after);
}
