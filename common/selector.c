#include "common/selector.h"

#include <string.h>

#include "common/error.h"
#include "common/text.h"

enum { MAX_SELECTOR = 1000 };

static bool is_padding(const char *c)
{
    gunichar u = g_utf8_get_char(c);
    return u == '`' || g_unichar_isspace(u) || g_unichar_type(u) == G_UNICODE_FORMAT;
}

static char *bare_name(const char *start)
{
    const char *end = start + strlen(start);
    while (start < end && is_padding(start))
        start = g_utf8_next_char(start);
    while (start < end && is_padding(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return g_utf8_strdown(start, end - start);
}

static char *refuse(const char *text, const char *why, GError **error)
{
    g_autofree char *shown = text_shorten(text, 80);
    error_set(error, CODE_USAGE, "'%s' is not a selector: %s", shown, why);
    return NULL;
}

char *selector_clean(const char *text, GError **error)
{
    if (strlen(text) > MAX_SELECTOR)
        return refuse(text, "it is longer than 1,000 bytes", error);
    if (!g_utf8_validate(text, -1, NULL))
        return refuse(text, "it is not UTF-8 text", error);

    g_auto(GStrv) parts = g_strsplit(text, ".", -1);
    if (!parts[0])
        return refuse(text, "it is empty", error);
    for (char **part = parts; *part; part++) {
        text_take(part, bare_name(*part));
        if (!**part)
            return refuse(text, "a name is missing; write db or db.table", error);
    }
    char **names = parts + (parts[1] && text_equal(parts[0], "hive_metastore"));
    if (g_strv_length(names) > 2)
        return refuse(text, "name the source in Hive, as db or db.table", error);
    return g_strjoinv(".", names);
}
