#include "ctl/rewrite/fragment.h"

#include <string.h>

Fragment *fragment_new(const char *outer)
{
    Fragment *fragment = g_new0(Fragment, 1);
    *fragment = (Fragment){outer, g_string_new(NULL), g_array_new(FALSE, FALSE, sizeof(size_t))};
    return fragment;
}

void fragment_free(Fragment *fragment)
{
    g_string_free(fragment->text, TRUE);
    g_array_unref(fragment->origins);
    g_free(fragment);
}

void fragment_copy(Fragment *fragment, size_t start, size_t end)
{
    g_string_append_len(fragment->text, fragment->outer + start, (gssize)(end - start));
    for (size_t at = start; at < end; at++)
        g_array_append_val(fragment->origins, at);
}

void fragment_put(Fragment *fragment, const char *text, size_t origin)
{
    g_string_append(fragment->text, text);
    while (fragment->origins->len < fragment->text->len)
        g_array_append_val(fragment->origins, origin);
}

/* \uXXXX. Half of a surrogate pair is never part of a name, so any character can stand for it. */
static bool unescape_code_point(Fragment *fragment, size_t at, size_t end)
{
    enum { LENGTH = 6 };
    if (end - at < LENGTH || fragment->outer[at + 1] != 'u')
        return false;
    gunichar character = 0;
    for (size_t i = 2; i < LENGTH; i++) {
        int digit = g_ascii_xdigit_value(fragment->outer[at + i]);
        if (digit < 0)
            return false;
        character = character * 16 + (gunichar)digit;
    }
    char text[8] = {0};
    g_unichar_to_utf8(character && g_unichar_validate(character) ? character : 0xFFFD, text);
    fragment_put(fragment, text, at);
    return true;
}

/* Python, Scala and JSON agree on the escapes that can matter to SQL. */
size_t fragment_unescape(Fragment *fragment, size_t at, size_t end)
{
    static const char *const escapes[][2] = {
        {"\\n", "\n"},  {"\\r", "\r"}, {"\\t", "\t"}, {"\\\\", "\\"}, {"\\'", "'"},
        {"\\\"", "\""}, {"\\/", "/"},  {"\\\n", ""},  {"\\\r\n", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++) {
        size_t length = strlen(escapes[i][0]);
        if (length <= end - at && memcmp(fragment->outer + at, escapes[i][0], length) == 0) {
            fragment_put(fragment, escapes[i][1], at);
            return at + length;
        }
    }
    if (unescape_code_point(fragment, at, end))
        return at + strlen("\\uXXXX");
    fragment_copy(fragment, at, at + 1);
    return at + 1;
}

static size_t origin(const Fragment *fragment, size_t at)
{
    const GArray *origins = fragment->origins;
    return origins->len ? g_array_index(origins, size_t, MIN(at, origins->len - 1)) : 0;
}

/* An insertion belongs to the byte before it, since the next may be in another string. */
static size_t anchor(const RefsEdit *edit)
{
    return edit->start - (edit->start == edit->end);
}

/* Whether the bytes that it replaces stand in the outer text as they are, in one piece, and the
 * new ones can too. */
static bool can_lift(const Fragment *fragment, const RefsEdit *edit)
{
    size_t first = anchor(edit);
    for (size_t at = first; at < edit->end; at++)
        if (origin(fragment, at) != origin(fragment, first) + at - first ||
            fragment->outer[origin(fragment, at)] != fragment->text->str[at])
            return false;
    return !strpbrk(edit->text, "\\'\"{}$%");
}

void fragment_lift(const Fragment *fragment, const Findings *inner, Findings *outer)
{
    for (guint i = 0; i < inner->notes->len; i++) {
        const SourceNote *note = &g_array_index(inner->notes, SourceNote, i);
        findings_note(outer, origin(fragment, note->at), g_strdup(note->message));
    }
    /* All or none: a column's qualifier must not change without its table. */
    for (guint i = 0; i < inner->edits->len; i++) {
        const RefsEdit *edit = &g_array_index(inner->edits, RefsEdit, i);
        if (!can_lift(fragment, edit)) {
            findings_note(outer, origin(fragment, edit->start),
                          g_strdup("a name is split, or needs escapes, so this string or cell was "
                                   "left alone"));
            return;
        }
    }
    for (guint i = 0; i < inner->edits->len; i++) {
        const RefsEdit *edit = &g_array_index(inner->edits, RefsEdit, i);
        findings_add_edit(outer, origin(fragment, anchor(edit)) + edit->start - anchor(edit), edit);
    }
}
