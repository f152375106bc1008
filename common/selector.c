#include "common/selector.h"

#include <string.h>

#include "common/error.h"
#include "common/hive.h"
#include "common/padding.h"
#include "common/text.h"

enum { MAX_SELECTOR = 1000 };

static char *bare_name(const char *text)
{
    g_autofree char *name = padding_trim(text, text + strlen(text), "`");
    return g_utf8_strdown(name, -1);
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
    char **names = parts + (parts[1] && text_equal(parts[0], HIVE_CATALOG));
    if (g_strv_length(names) > 2)
        return refuse(text, "name the source in Hive, as db or db.table", error);
    return g_strjoinv(".", names);
}

char *selector_exact(const char *name)
{
    /* Cleaning drops one catalog, which must not be a database of that name. */
    g_autofree char *selector =
        g_strconcat(text_starts(name, HIVE_CATALOG ".") ? HIVE_CATALOG "." : "", name, NULL);
    g_autofree char *clean = selector_clean(selector, NULL);
    return text_equal(clean, name) && !strpbrk(name, "*?") ? g_steal_pointer(&selector) : NULL;
}
