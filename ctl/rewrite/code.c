#include "ctl/rewrite/code.h"

#include <string.h>

#include "ctl/rewrite/code_lexer.h"

typedef enum {
    TAKES_SQL,
    TAKES_TABLE,
    TAKES_TABLE_SECOND, /* after the session */
    TAKES_TABLE_ALONE,  /* with a second argument, one of the two is a database */
    TAKES_TEMPORARY,
    TAKES_SCHEMA,
    TAKES_CATALOG,
} Takes;

static const struct {
    Takes takes;
    const char *names;
} calls[] = {
    {TAKES_SQL, "sql"},
    {TAKES_TABLE, "table saveAsTable insertInto writeTo toTable mergeInto tableName read_table "
                  "to_table createTable refreshTable cacheTable uncacheTable isCached "
                  "recoverPartitions"},
    {TAKES_TABLE_SECOND, "forName"},
    {TAKES_TABLE_ALONE, "tableExists getTable listColumns"},
    {TAKES_TEMPORARY, "createOrReplaceTempView createTempView registerTempTable"},
    {TAKES_SCHEMA, "setCurrentDatabase"},
    {TAKES_CATALOG, "setCurrentCatalog"},
};

/* Their table(), read_table() and sql() are not Spark's. */
static const char other_libraries[] = "ax dlt dp duckdb pa plt pd pq pyarrow st";

typedef struct {
    const char *text;
    Language language;
    GArray *pieces;
} Program;

static const Piece *piece(const Program *code, guint at)
{
    return &g_array_index(code->pieces, Piece, MIN(at, code->pieces->len - 1));
}

/* Whether the piece is one of these words or symbols, which have spaces between them. */
static bool is(const Program *code, guint at, const char *words)
{
    const Piece *p = piece(code, at);
    for (const char *word = words; *word && p->kind != PIECE_STRING;) {
        size_t size = strcspn(word, " ");
        if (size == p->end - p->start && memcmp(code->text + p->start, word, size) == 0)
            return true;
        word += size + (word[size] == ' ');
    }
    return false;
}

static guint after(const Program *code, guint at)
{
    return MAX(at, piece(code, at)->close) + 1;
}

static guint find(const Program *code, guint at, guint end, const char *words)
{
    while (at < end && !is(code, at, words))
        at = after(code, at);
    return MIN(at, end);
}

static void blank_margins(GString *text, size_t from)
{
    bool in_margin = true;
    for (char *c = text->str + from; *c; c++) {
        bool bar = in_margin && *c == '|';
        in_margin = *c == '\n' || (in_margin && g_ascii_isspace(*c));
        if (bar)
            *c = ' ';
    }
}

/* %s and %(name)s become variables of the same length. */
static void mark_conversions(GString *text, size_t from)
{
    for (char *c = text->str + from; *c; c++) {
        if (*c != '%')
            continue;
        size_t name =
            c[1] == '(' ? strspn(c + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_()") : 1;
        if (c[1] && strchr("sdr", c[name])) {
            c[0] = '{';
            c[name] = '}';
        }
        c += c[1] == '%';
    }
}

static void append_sum(const Program *code, guint at, guint end, Fragment *value, int depth);

/* Whether all that follows a string keeps the names in it. */
static bool only_formats(const Program *code, guint at, guint end)
{
    while (at < end && is(code, at, ".") && is(code, at + 1, "format strip stripMargin trim"))
        at = is(code, at + 2, "(") ? after(code, at + 2) : at + 2;
    return at >= end || is(code, at, "%");
}

/* One term of a sum: strings, perhaps in parentheses and formatted; or anything else. */
static void append_term(const Program *code, guint at, guint end, Fragment *value, int depth)
{
    guint open = at + (is(code, at, "textwrap") ? 2 : 0);
    open += is(code, open, "dedent");
    bool enclosed = is(code, open, "(") && open < end && depth < REFS_MAX_NESTING;
    guint rest = enclosed ? after(code, open) : at;
    while (!enclosed && rest < end && piece(code, rest)->kind == PIECE_STRING)
        rest++;
    if (rest == at || !only_formats(code, rest, end)) {
        code_append_variable(value, piece(code, at)->start, piece(code, end - 1)->end);
        return;
    }
    size_t from = value->text->len;
    if (enclosed)
        append_sum(code, open + 1, rest - 1, value, depth + 1);
    for (; !enclosed && at < rest; at++)
        code_append_string(value, piece(code, at), code->language);
    if (find(code, rest, end, "stripMargin") < end)
        blank_margins(value->text, from);
    if (find(code, rest, end, code->language == LANGUAGE_SCALA ? "format" : "%") < end)
        mark_conversions(value->text, from);
}

static void append_sum(const Program *code, guint at, guint end, Fragment *value, int depth)
{
    while (at < end) {
        guint plus = find(code, at, end, "+");
        if (plus > at)
            append_term(code, at, plus, value, depth);
        at = plus + 1;
    }
}

static RefsScan *scan_argument(const char *value, Takes takes, RefsSession *session)
{
    if (takes == TAKES_SQL)
        return refs_scan(value, session);
    if (takes == TAKES_TEMPORARY) {
        refs_session_add_temporary(session, value);
        return refs_scan("", session);
    }
    if (takes != TAKES_SCHEMA && takes != TAKES_CATALOG)
        return refs_scan_name(value, session);
    g_autofree char *use =
        g_strconcat(takes == TAKES_SCHEMA ? "USE " : "USE CATALOG ", value, NULL);
    refs_scan_free(refs_scan(use, session));
    return refs_scan("", session);
}

static void repoint_call(const Program *code, guint open, Takes takes, const Repointer *repointer,
                         Findings *findings)
{
    guint close = piece(code, open)->close;
    guint at = takes == TAKES_TABLE_SECOND ? find(code, open + 1, close, ",") + 1 : open + 1;
    for (guint named = at; named < close; named = find(code, named, close, ",") + 1)
        if (is(code, named, "name tableName sqlQuery tableOrViewName") && is(code, named + 1, "="))
            at = named + 2;
    guint end = find(code, at, close, ",");
    if (at >= end)
        return;
    if (takes == TAKES_TABLE_ALONE && end + 1 < close) {
        findings_note(findings, piece(code, at)->start,
                      g_strdup("the database and the table are given apart"));
        return;
    }
    g_autoptr(Fragment) value = fragment_new(code->text);
    append_sum(code, at, end, value, 0);
    if (value->text->len == 0)
        return;
    g_autoptr(RefsScan) scan = scan_argument(value->text->str, takes, repointer->session);
    g_autoptr(Findings) inner = findings_new();
    findings_add_scan(inner, scan, repointer);
    fragment_lift(value, inner, findings);
}

static bool is_spark_call(const Program *code, guint at)
{
    if (piece(code, at)->kind != PIECE_WORD || !is(code, at + 1, "("))
        return false;
    if (at >= 1 && is(code, at - 1, "def @"))
        return false;
    return !(at >= 2 && is(code, at - 1, ".") && is(code, at - 2, other_libraries));
}

void code_repoint(const char *text, Language language, const Repointer *repointer,
                  Findings *findings)
{
    g_autoptr(GArray) pieces = code_pieces(text, language);
    Program code = {text, language, pieces};
    for (guint at = 0; at < pieces->len; at++)
        for (size_t i = 0; i < G_N_ELEMENTS(calls) && is_spark_call(&code, at); i++)
            if (is(&code, at, calls[i].names))
                repoint_call(&code, at + 1, calls[i].takes, repointer, findings);
}
