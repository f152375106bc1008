#include "common/text.h"

#include <string.h>

enum { NEAREST_MAX_LENGTH = 300 };

bool text_equal(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

bool text_equal_ignoring_case(const char *a, const char *b)
{
    return a && b ? g_ascii_strcasecmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool text_mentions(const char *text, const char *part)
{
    return text && strcasestr(text, part);
}

bool text_any(const char *text, bool (*match)(const char *, const char *), const char *const *list)
{
    for (; list && *list; list++)
        if (match(text, *list))
            return true;
    return false;
}

static guint hash_ignoring_case(const void *text)
{
    guint hash = 5381;
    for (const char *c = text; c && *c; c++)
        hash = hash * 33 + (guchar)g_ascii_tolower(*c);
    return hash;
}

static gboolean keys_are_equal(const void *a, const void *b)
{
    return text_equal_ignoring_case(a, b);
}

GHashTable *text_table_new(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_ignoring_case, keys_are_equal, free_key, free_value);
}

void text_set(char **slot, const char *value)
{
    text_take(slot, g_strdup(value));
}

void text_take(char **slot, char *value)
{
    g_free(*slot);
    *slot = value;
}

int64_t text_to_int(const char *text, int64_t fallback)
{
    gint64 value;
    if (text && g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &value, NULL))
        return value;
    return fallback;
}

size_t text_count_lines(const char *text, size_t length)
{
    size_t count = 0;
    for (size_t at = 0; at < length; at++)
        count += text[at] == '\n';
    return count;
}

char *text_shorten(const char *text, size_t limit)
{
    char *valid = g_utf8_make_valid(text ? text : "", -1);
    if ((size_t)g_utf8_strlen(valid, -1) > limit) {
        *g_utf8_offset_to_pointer(valid, (glong)limit - 1) = '\0';
        text_take(&valid, g_strconcat(valid, "…", NULL));
    }
    return valid;
}

bool character_is_control(gunichar character)
{
    bool reorders = (character >= 0x2028 && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return g_unichar_iscntrl(character) || reorders;
}

char *text_printable(const char *text)
{
    const char *end = text ?: "";
    while (g_ascii_isprint(*end))
        end++;
    if (!*end)
        return g_strdup(text ?: "");
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *out = g_string_new(NULL);
    for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
        gunichar u = g_utf8_get_char(c);
        if (u == '\n')
            g_string_append(out, "\\n");
        else if (character_is_control(u))
            g_string_append_printf(out, u < 0x100 ? "\\x%02x" : "\\u%04x", u);
        else
            g_string_append_unichar(out, u);
    }
    return g_string_free(out, false);
}

char *text_shell_word(const char *text)
{
    return g_regex_match_simple("^[\\w.]+\\z", text, 0, 0) ? g_strdup(text) : g_shell_quote(text);
}

void text_join(GString *list, const char *separator, const char *item)
{
    if (list->len)
        g_string_append(list, separator);
    g_string_append(list, item);
}

bool text_glob(const char *pattern, const char *text)
{
    /* Only the latest star is ever retried, which keeps the cost at pattern times text. */
    const char *star = NULL, *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = text;
        } else if (*pattern == '?' && *text != '.') {
            pattern++;
            do
                text++;
            while ((*text & 0xc0) == 0x80);
        } else if (g_ascii_tolower(*pattern) == g_ascii_tolower(*text)) {
            pattern++;
            text++;
        } else if (star && *resume != '.') {
            pattern = star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

/* Insertions, deletions, changes and swaps of neighbours, in any letter case. */
static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
    size_t rows[3][NEAREST_MAX_LENGTH + 1] = {0};
    size_t i = 0;
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (; a[i]; i++) {
        const size_t *before = rows[(i + 2) % 3], *last = rows[i % 3];
        size_t *row = rows[(i + 1) % 3];
        row[0] = i + 1;
        for (size_t j = 0; j < b_length; j++) {
            size_t change = last[j] + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j]));
            row[j + 1] = MIN(change, MIN(last[j + 1], row[j]) + 1);
            if (i && j && a[i] == b[j - 1] && a[i - 1] == b[j])
                row[j + 1] = MIN(row[j + 1], before[j - 1] + 1);
        }
    }
    return rows[i % 3][b_length];
}

void nearest_offer(Nearest *nearest, const char *candidate)
{
    size_t wanted = strlen(nearest->wanted), length = strlen(candidate);
    size_t limit = nearest->best ? nearest->distance : MAX(wanted / 3, 2) + 1;
    if (length > NEAREST_MAX_LENGTH || MAX(wanted, length) - MIN(wanted, length) >= limit)
        return;
    size_t distance = edit_distance(nearest->wanted, candidate, length);
    if (distance < limit) {
        text_set(&nearest->best, candidate);
        nearest->distance = distance;
    }
}

void nearest_clear(Nearest *nearest)
{
    g_clear_pointer(&nearest->best, g_free);
}
