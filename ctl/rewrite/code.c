#include "ctl/rewrite/code.h"

#include <string.h>

#include "common/words.h"
#include "ctl/rewrite/code_lexer.h"

/* Strings in the code of strings are followed this far. */
enum { MAX_INTERPOLATION = 4 };

typedef enum {
    TAKES_SQL,
    TAKES_TABLE,
    TAKES_STORED,        /* a table, even if a temporary view has its name */
    TAKES_STORED_SECOND, /* after the session, which Scala may leave out */
    TAKES_TABLE_ALONE,   /* with a second argument, one of the two is a database */
    TAKES_NEW_TEMPORARY,
    TAKES_OLD_TEMPORARY,
    TAKES_SCHEMA,
    TAKES_CATALOG,
} Takes;

typedef struct {
    Takes takes;
    const char *names;
    const char *keywords; /* by which the argument may be given instead */
} Call;

static const Call calls[] = {
    {TAKES_SQL, "sql", "sqlQuery sqlText"},
    {TAKES_TABLE,
     "table insertInto mergeInto read_table refreshTable cacheTable uncacheTable isCached "
     "recoverPartitions",
     "name table tableName"},
    {TAKES_STORED, "saveAsTable writeTo toTable tableName to_table createTable",
     "name table tableName identifier"},
    {TAKES_STORED_SECOND, "forName", "tableName tableOrViewName"},
    {TAKES_TABLE_ALONE, "tableExists getTable listColumns", "tableName"},
    {TAKES_NEW_TEMPORARY, "createOrReplaceTempView createTempView registerTempTable",
     "name viewName"},
    {TAKES_OLD_TEMPORARY, "dropTempView dropTempTable", "viewName tableName"},
    {TAKES_SCHEMA, "setCurrentDatabase", "dbName"},
    {TAKES_CATALOG, "setCurrentCatalog", "catalogName"},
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
    return p->kind != PIECE_STRING &&
           words_contain(words, code->text + p->start, p->end - p->start, false);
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
    if (takes == TAKES_NEW_TEMPORARY || takes == TAKES_OLD_TEMPORARY) {
        (takes == TAKES_NEW_TEMPORARY ? refs_session_add_temporary
                                      : refs_session_drop_temporary)(session, value);
        return refs_scan("", session);
    }
    if (takes == TAKES_STORED || takes == TAKES_STORED_SECOND)
        return refs_scan_stored_name(value, session);
    if (takes != TAKES_SCHEMA && takes != TAKES_CATALOG)
        return refs_scan_name(value, session);
    g_autofree char *use =
        g_strconcat(takes == TAKES_SCHEMA ? "USE " : "USE CATALOG ", value, NULL);
    refs_scan_free(refs_scan(use, session));
    return refs_scan("", session);
}

/* Where the argument starts: at its keyword, or else at its place. */
static guint find_argument(const Program *code, guint open, const Call *call)
{
    guint close = piece(code, open)->close, second = find(code, open + 1, close, ",") + 1;
    for (guint named = open + 1; named < close; named = find(code, named, close, ",") + 1)
        if (is(code, named, call->keywords) && is(code, named + 1, "="))
            return named + 2;
    /* Class and Charset have a forName of one argument too. */
    bool alone = second >= close && open >= 3 && is(code, open - 3, "DeltaTable");
    return call->takes == TAKES_STORED_SECOND && !alone ? second : open + 1;
}

static void repoint_call(const Program *code, guint open, const Call *call,
                         const Repointer *repointer, Findings *findings)
{
    guint close = piece(code, open)->close;
    guint at = find_argument(code, open, call), end = find(code, at, close, ",");
    if (at >= end)
        return;
    if (call->takes == TAKES_TABLE_ALONE && find(code, open + 1, close, ",") + 1 < close) {
        findings_note(findings, piece(code, at)->start,
                      g_strdup("the database and the table are given apart"));
        return;
    }
    g_autoptr(Fragment) value = fragment_new(code->text);
    append_sum(code, at, end, value, 0);
    if (value->text->len == 0)
        return;
    g_autoptr(RefsScan) scan = scan_argument(value->text->str, call->takes, repointer->session);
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

static void repoint_code(const char *text, Language language, const Repointer *repointer,
                         Findings *findings, int depth);

static void repoint_interpolated(const Program *code, const Piece *string,
                                 const Repointer *repointer, Findings *findings, int depth)
{
    if (depth == MAX_INTERPOLATION || !code->text[string->body_end]) {
        findings_note(findings, string->start, g_strdup("cannot follow the code in this string"));
        return;
    }
    for (size_t at = string->body;;) {
        g_autoptr(Fragment) inside = fragment_new(code->text);
        if (!code_append_interpolated(inside, string, code->language, &at))
            return;
        g_autoptr(Findings) inner = findings_new();
        repoint_code(inside->text->str, code->language, repointer, inner, depth + 1);
        fragment_lift(inside, inner, findings);
    }
}

static bool is_sql_magic(const Program *code, guint at)
{
    size_t start = piece(code, at)->start;
    return start > 0 && code->text[start - 1] == '\n' && is(code, at, "%") &&
           piece(code, at + 1)->start == start + 1 && is(code, at + 1, "sql");
}

static void repoint_code(const char *text, Language language, const Repointer *repointer,
                         Findings *findings, int depth)
{
    g_autoptr(GArray) pieces = code_pieces(text, language);
    Program code = {text, language, pieces};
    for (guint at = 0; at < pieces->len; at++) {
        if (piece(&code, at)->interpolated)
            repoint_interpolated(&code, piece(&code, at), repointer, findings, depth);
        if (is_sql_magic(&code, at))
            findings_note(findings, piece(&code, at)->start,
                          g_strdup("%sql is read only at the start of a cell"));
        for (size_t i = 0; i < G_N_ELEMENTS(calls) && is_spark_call(&code, at); i++)
            if (is(&code, at, calls[i].names))
                repoint_call(&code, at + 1, &calls[i], repointer, findings);
    }
}

void code_repoint(const char *text, Language language, const Repointer *repointer,
                  Findings *findings)
{
    repoint_code(text, language, repointer, findings, 0);
}
