#include "ctl/rewrite/diff.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

enum { CONTEXT = 3 };

typedef struct {
    const char *text;
    size_t length; /* with its line break */
} Line;

static GArray *split_lines(const char *text)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    while (*text) {
        Line line = {text, strcspn(text, "\n")};
        line.length += text[line.length] == '\n';
        g_array_append_val(lines, line);
        text += line.length;
    }
    return lines;
}

static bool differs(const GArray *old, const GArray *new, guint at)
{
    const Line *a = &g_array_index(old, Line, at);
    const Line *b = &g_array_index(new, Line, at);
    return a->length != b->length || memcmp(a->text, b->text, a->length) != 0;
}

static void append_lines(GString *out, char sign, const GArray *lines, guint start, guint end)
{
    for (guint at = start; at < end; at++) {
        const Line *line = &g_array_index(lines, Line, at);
        g_string_append_c(out, sign);
        g_string_append_len(out, line->text, (gssize)line->length);
        if (line->text[line->length - 1] != '\n')
            g_string_append(out, "\n\\ No newline at end of file\n");
    }
}

/* Appends the hunk whose first change is at `first`, and returns the line after it. */
static guint append_hunk(GString *out, const GArray *old, const GArray *new, guint first)
{
    guint last = first;
    for (guint at = first; at < old->len && at <= last + 2 * CONTEXT + 1; at++)
        last = differs(old, new, at) ? at : last;
    guint start = first > CONTEXT ? first - CONTEXT : 0;
    guint end = MIN(last + CONTEXT + 1, old->len);
    g_string_append_printf(out, "@@ -%u,%u +%u,%u @@\n", start + 1, end - start, start + 1,
                           end - start);
    while (start < end) {
        bool changed = differs(old, new, start);
        guint run = start;
        while (run < end && differs(old, new, run) == changed)
            run++;
        append_lines(out, changed ? '-' : ' ', old, start, run);
        if (changed)
            append_lines(out, '+', new, start, run);
        start = run;
    }
    return end;
}

char *diff_unified(const char *path, const char *before, const char *after)
{
    g_autoptr(GArray) old = split_lines(before);
    g_autoptr(GArray) new = split_lines(after);
    g_assert(old->len == new->len);
    /* The tab tells `patch` where a name with spaces ends. */
    const char *tab = strchr(path, ' ') ? "\t" : "";
    GString *out = g_string_new(NULL);
    g_string_printf(out, "--- %s%s\n+++ %s%s\n", path, tab, path, tab);
    for (guint at = 0; at < old->len;)
        at = differs(old, new, at) ? append_hunk(out, old, new, at) : at + 1;
    return g_string_free(out, FALSE);
}
