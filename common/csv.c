#include "common/csv.h"

#include <stdbool.h>
#include <string.h>

/* Apostrophes are looked past, so that text which starts with one also reads back the same. */
static bool needs_guard(const char *text)
{
    text += strspn(text, "'");
    if (*text == '\t' || *text == '\r')
        return true;
    text += strspn(text, " \t\r\n");
    return *text && strchr("=+-@", *text);
}

void csv_append_quoted(GString *out, const char *text)
{
    if (!text || !*text)
        return;
    if (!strpbrk(text, ",;\t\"\r\n") && *text != ' ' && !g_str_has_suffix(text, " ")) {
        g_string_append(out, text);
        return;
    }
    g_string_append_c(out, '"');
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *c);
    }
    g_string_append_c(out, '"');
}

void csv_append_cell(GString *out, const char *text)
{
    g_autofree char *guarded = text && needs_guard(text) ? g_strconcat("'", text, NULL) : NULL;
    csv_append_quoted(out, guarded ? guarded : text);
}

void csv_append_row(GString *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i)
            g_string_append_c(out, ',');
        csv_append_cell(out, cells[i]);
    }
    g_string_append_c(out, '\n');
}

const char *csv_unguard(const char *cell)
{
    return *cell == '\'' && needs_guard(cell) ? cell + 1 : cell;
}
