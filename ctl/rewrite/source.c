/* Cuts files into cells, and hands each to the reader of its language. */
#include "ctl/rewrite/source.h"

#include <string.h>

#include "common/error.h"
#include "common/json.h"
#include "common/text.h"
#include "ctl/rewrite/code.h"
#include "ctl/rewrite/fragment.h"

static const struct {
    const char *extension, *name, *comment;
} languages[] = {
    [LANGUAGE_SQL] = {"sql", "sql", "--"},
    [LANGUAGE_PYTHON] = {"py", "python", "#"},
    [LANGUAGE_SCALA] = {"scala", "scala", "//"},
    [LANGUAGE_IPYNB] = {"ipynb"},
};

Language language_of_file(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (Language language = LANGUAGE_SQL; dot && language <= LANGUAGE_IPYNB; language++)
        if (text_same(dot + 1, languages[language].extension))
            return language;
    return LANGUAGE_OTHER;
}

static Language language_named(const char *name)
{
    for (Language language = LANGUAGE_SQL; language < LANGUAGE_IPYNB; language++)
        if (text_same(name, languages[language].name) ||
            text_same(name, languages[language].extension))
            return language;
    return LANGUAGE_OTHER;
}

/* Whether the rest of the cell is still in the notebook's language. IPython's %magics take one
 * line, unlike its %%magics and those by which Databricks picks a language. */
static bool keeps_language(const char *magic, size_t signs, Language language)
{
    if (text_any(magic, text_same, TEXT_LIST("time", "timeit", "capture", "matplotlib")))
        return true;
    return signs == 1 && language == LANGUAGE_PYTHON && language_named(magic) == LANGUAGE_OTHER &&
           !text_any(magic, text_same, TEXT_LIST("r", "md", "sh", "fs"));
}

/* A first word such as %sql gives the cell its language. It is blanked out of the text. */
static Language take_magic(char *text, Language language, Findings *findings)
{
    char *magic = text + strspn(text, " \t\r\n");
    size_t signs = strspn(magic, "%");
    size_t length = strspn(magic + signs, G_CSET_a_2_z G_CSET_A_2_Z);
    g_autofree char *name = g_strndup(magic + signs, length);
    if (signs == 0 || keeps_language(name, signs, language))
        return language;
    memset(magic, ' ', signs + length);
    if (text_same(name, "r"))
        findings_note(findings, (size_t)(magic - text), g_strdup("R is not read"));
    return language_named(name);
}

static void repoint_cell(Fragment *cell, Language language, const Repointer *repointer,
                         Findings *findings)
{
    g_autoptr(Findings) inner = findings_new();
    language = take_magic(cell->text->str, language, inner);
    if (language == LANGUAGE_SQL) {
        g_autoptr(RefsScan) scan = refs_scan(cell->text->str, repointer->session);
        findings_add_scan(inner, scan, repointer);
    } else if (language != LANGUAGE_OTHER) {
        code_repoint(cell->text->str, language, repointer, inner);
    }
    fragment_lift(cell, inner, findings);
}

/* Databricks exports a notebook as one file, with its cells between COMMAND comments, and those in
 * another language behind MAGIC comments. A plain file is a notebook of one cell. */
static size_t repoint_exported_cell(const char *text, size_t at, Language language,
                                    const Repointer *repointer, Findings *findings)
{
    g_autofree char *divider =
        g_strconcat(languages[language].comment, " COMMAND ----------", NULL);
    g_autofree char *magic = g_strconcat(languages[language].comment, " MAGIC", NULL);
    g_autoptr(Fragment) plain = fragment_new(text);
    g_autoptr(Fragment) foreign = fragment_new(text);
    for (bool divided = false; text[at] && !divided;) {
        size_t end = at + strcspn(text + at, "\n");
        end += text[end] == '\n';
        divided = strncmp(text + at, divider, strlen(divider)) == 0;
        if (strncmp(text + at, magic, strlen(magic)) == 0)
            fragment_copy(foreign, at + strlen(magic), end);
        else
            fragment_copy(plain, at, end);
        at = end;
    }
    repoint_cell(plain, language, repointer, findings);
    if (foreign->text->str[strspn(foreign->text->str, " \t\r\n")] == '%')
        repoint_cell(foreign, language, repointer, findings);
    return at;
}

static Language notebook_language(const cJSON *notebook)
{
    static const char *const places[][2] = {
        {"application/vnd.databricks.v1+notebook", "language"},
        {"kernelspec", "language"},
        {"language_info", "name"},
    };
    const cJSON *metadata = json_get(notebook, "metadata");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        const char *name = json_text(json_get(metadata, places[i][0]), places[i][1]);
        if (name)
            return language_named(name);
    }
    return LANGUAGE_PYTHON;
}

/* Reads the JSON string at or after `at`, into `value` unless that is NULL. Returns its end. */
static size_t read_json_string(const char *text, size_t at, Fragment *value)
{
    size_t start = at + strcspn(text + at, "\"") + 1;
    size_t end = start;
    while (text[end] != '"')
        end += text[end] == '\\' ? 2 : 1;
    for (at = start; value && at < end;) {
        size_t plain = at + strcspn(text + at, "\\\"");
        fragment_copy(value, at, plain);
        at = plain < end ? fragment_unescape(value, plain, end) : end;
    }
    return end + 1;
}

typedef struct {
    const char *text;
    size_t at;
    const cJSON *cells;
    Language language;
    const Repointer *repointer;
    Findings *findings;
} Notebook;

/* cJSON keeps no offsets, so the text is followed beside the tree: both have the same strings in
 * the same order. cJSON limits the depth. */
static void walk(Notebook *notebook, const cJSON *node, const cJSON *parent, Fragment *source)
{
    if (cJSON_IsString(node))
        notebook->at = read_json_string(notebook->text, notebook->at, source);
    bool code_cell = parent == notebook->cells && text_equal(json_text(node, "cell_type"), "code");
    for (const cJSON *child = node->child; child; child = child->next) {
        if (child->string)
            notebook->at = read_json_string(notebook->text, notebook->at, NULL);
        if (code_cell && text_equal(child->string, "source")) {
            g_autoptr(Fragment) cell = fragment_new(notebook->text);
            walk(notebook, child, node, cell);
            repoint_cell(cell, notebook->language, notebook->repointer, notebook->findings);
        } else {
            walk(notebook, child, node, source);
        }
    }
}

static bool repoint_notebook(const char *text, size_t start, const Repointer *repointer,
                             Findings *findings, GError **error)
{
    g_autoptr(cJSON) root = json_parse(text + start, strlen(text + start), NULL);
    const cJSON *cells = json_get(root, "cells");
    if (!cJSON_IsArray(cells))
        return error_set(error, CODE_BAD_INPUT,
                         "not a notebook: expected JSON with a list of cells");
    Notebook notebook = {text, start, cells, notebook_language(root), repointer, findings};
    if (notebook.language == LANGUAGE_OTHER)
        findings_note(findings, 0, g_strdup("only SQL, Python and Scala cells are read"));
    walk(&notebook, root, NULL, NULL);
    return true;
}

static int by_offset(const void *a, const void *b)
{
    size_t left = ((const SourceNote *)a)->at;
    size_t right = ((const SourceNote *)b)->at;
    return (left > right) - (left < right);
}

Findings *source_repoint(const char *text, Language language, const Repointer *repointer,
                         GError **error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t at = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    g_autoptr(Findings) findings = findings_new();
    if (language == LANGUAGE_IPYNB && !repoint_notebook(text, at, repointer, findings, error))
        return NULL;
    while (language != LANGUAGE_IPYNB && text[at])
        at = repoint_exported_cell(text, at, language, repointer, findings);
    refs_edits_sort(findings->edits);
    g_array_sort(findings->notes, by_offset);
    return g_steal_pointer(&findings);
}
