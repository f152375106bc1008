#include "ctl/selectors.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/error.h"
#include "common/padding.h"
#include "common/selector.h"
#include "common/text.h"
#include "common/wire.h"

/* What a spreadsheet or a copied list puts around its one column. */
static const char wrapping[] = ",;\"'";

static bool add_line(cJSON *select, const char *start, size_t length, GError **error)
{
    if (!g_utf8_validate_len(start, length, NULL))
        return error_set(error, CODE_BAD_INPUT, "this is not UTF-8 text; save the file as UTF-8");
    g_autofree char *line = padding_trim(start, start + length, wrapping);
    if (!*line || *line == '#' || text_starts(line, "sep="))
        return true;
    if (strpbrk(line, ",;\t"))
        return error_set(error, CODE_BAD_INPUT,
                         "there is more than one column; write one db or db.table a line");
    g_autofree char *selector = selector_clean(line, error);
    if (!selector)
        return false;
    if (strchr(selector, ' '))
        return error_set(error, CODE_BAD_INPUT,
                         "a name has no spaces; if this is a title, start the line with #");
    json_append_text(select, selector);
    return true;
}

bool selectors_add_list(cJSON *select, const char *path, const char *text, size_t size,
                        GError **error)
{
    g_autoptr(GError) cause = NULL;
    const cJSON *last_before = select->child ? select->child->prev : NULL;
    for (size_t start = 0, line = 1; start < size; line++) {
        size_t end = start;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        if (!add_line(select, text + start, end - start, &cause))
            return error_set(error, CODE_BAD_INPUT, "%s:%zu: %s", path, line, cause->message);
        start = end + 1 + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n');
    }
    if (!select->child || select->child->prev == last_before)
        return error_set(error, CODE_BAD_INPUT, "%s is empty: it names no database or table", path);
    return true;
}

static bool add_file(cJSON *select, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FILE *file = fopen(text_equal(path, "-") ? "/dev/stdin" : path, "re");
    char part[65536];
    size_t size;
    while (file && text->len <= WIRE_MAX_SELECT && (size = fread(part, 1, sizeof part, file)))
        g_string_append_len(text, part, (gssize)size);
    int fault = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);

    if (fault)
        return error_set(error, CODE_BAD_INPUT, "cannot read %s: %s", path, g_strerror(fault));
    if (text->len > WIRE_MAX_SELECT)
        return error_set(error, CODE_BAD_INPUT, "%s is larger than a list may be, 32 MB", path);
    return selectors_add_list(select, path, text->str, text->len, error);
}

bool selectors_add(cJSON *select, const char *word, GError **error)
{
    if (*word == '@')
        return add_file(select, word + 1, error);
    g_autofree char *selector = selector_clean(word, error);
    if (selector)
        json_append_text(select, selector);
    return selector != NULL;
}
