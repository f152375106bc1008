/* Any DESCRIBE result is read without a fault, and the SQL built from it keeps names in quotes.
 * The input is a row a line, with tabs between the cells. */
#include <stdint.h>
#include <string.h>

#include "common/text.h"
#include "daemon/dialect/checksum.h"
#include "daemon/dialect/copy.h"
#include "daemon/dialect/describe.h"
#include "daemon/dialect/types.h"
#include "daemon/plan/markers.h"
#include "daemon/plan/strategy.h"
#include "daemon/plan/warnings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Rows *rows_from(const char *text)
{
    Rows *rows = rows_new();
    for (const char *const *name = TEXT_LIST("col_name", "data_type", "comment"); *name; name++)
        rows_add_column(rows, *name);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", 3);
        for (guint i = 0; i < 3; i++)
            rows_add_cell(rows, i < g_strv_length(cells) ? cells[i] : NULL);
    }
    return rows;
}

/* Outside quotes there is no comment and no second statement, and the brackets pair up. */
static void check_sql(char *owned)
{
    g_autofree char *sql = owned;
    char quote = 0;
    int depth = 0;
    for (const char *c = sql ? sql : ""; *c; c++) {
        if (quote == '\'' && *c == '\\')
            g_assert(*++c);
        else if (*c == quote)
            quote = 0;
        else if (!quote && (*c == '`' || *c == '\''))
            quote = *c;
        else if (!quote) {
            depth += (*c == '(') - (*c == ')');
            g_assert(depth >= 0 && !strchr(";/\"$", *c) && strncmp(c, "--", 2) != 0);
        }
    }
    g_assert(!quote && !depth);
}

static void check_type(const char *text)
{
    g_autoptr(Type) type = type_parse(text);
    g_assert(types_agree(text, text) == (type != NULL));
    if (!type)
        return;
    char *relaxed = type_relaxed(type);
    g_assert(types_agree(text, relaxed));
    check_sql(relaxed);
}

static void check_statements(const Facts *facts)
{
    const TableName table = {"c", "s", "t"};
    const Copy copy = {&table, &table, facts, .relaxed = true};
    const Side side = {&table, -1};
    check_sql(describe_types_sql(&table, facts));
    check_sql(checksum_sql(facts->columns, side, side));
    check_sql(checksum_columns_sql(facts->columns, side, side));
    check_sql(copy_ctas_sql(&copy));
    g_autoptr(cJSON) repairs = copy_repairs(&copy, facts, (const char *const[]){NULL});
    g_assert_null(repairs->child);
    g_assert_null(copy_column_differences(facts, facts));
    g_assert_null(copy_layout_differences(facts, facts));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autoptr(Rows) rows = rows_from(text);
    g_autoptr(Object) object = object_new();
    describe_parse(rows, &object->facts);
    describe_parse_types(rows, &object->facts);
    const cJSON *column;
    cJSON_ArrayForEach (column, object->facts.columns)
        check_type(json_text(column, "type"));

    g_assert(describe_size(&object->facts) >= -1);
    g_free(facts_shape(&object->facts));
    g_free(facts_metadata(&object->facts));
    g_free(strategy_choose(object, NULL));
    warnings_review(object);
    if (object_is_copy(object))
        check_statements(&object->facts);
    return 0;
}
