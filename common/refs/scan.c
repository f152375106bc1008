/* Cuts text into statements, and runs the finder over each. */
#include "common/refs/parser.h"

#include <string.h>

enum { EXCERPT_CHARACTERS = 80 };

static GHashTable *name_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

RefsSession *refs_session_new(const char *catalog, const char *schema)
{
    RefsSession *session = g_new0(RefsSession, 1);
    session->catalog = catalog_canonical(sql_lower_case(catalog));
    session->schema = sql_lower_case(schema);
    session->temporary = name_set_new();
    return session;
}

void refs_session_add_temporary(RefsSession *session, const char *view)
{
    g_hash_table_add(session->temporary, sql_lower_case(view));
}

void refs_session_drop_temporary(RefsSession *session, const char *view)
{
    g_autofree char *name = sql_lower_case(view);
    g_hash_table_remove(session->temporary, name);
}

void refs_session_free(RefsSession *session)
{
    g_free(session->catalog);
    g_free(session->schema);
    g_hash_table_unref(session->temporary);
    g_free(session);
}

static RefsScan *scan_new(const char *sql)
{
    RefsScan *scan = g_new0(RefsScan, 1);
    scan->sql = g_strdup(sql);
    scan->refs = g_ptr_array_new_with_free_func(mention_free);
    scan->notes = g_array_new(FALSE, FALSE, sizeof(RefsNote));
    scan->correlated_names = name_set_new();
    return scan;
}

void refs_scan_free(RefsScan *scan)
{
    g_free(scan->sql);
    g_ptr_array_unref(scan->refs);
    g_array_unref(scan->notes);
    g_hash_table_unref(scan->correlated_names);
    g_free(scan);
}

static void parser_clear(Parser *parser)
{
    g_array_unref(parser->items);
    g_hash_table_unref(parser->ctes);
    g_hash_table_unref(parser->heads);
    g_ptr_array_unref(parser->scopes);
    g_array_unref(parser->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parser, parser_clear)

static Parser parser_new(RefsScan *scan, RefsSession *session)
{
    return (Parser){
        .scan = scan,
        .session = session,
        .items = g_array_new(FALSE, FALSE, sizeof(Item)),
        .ctes = name_set_new(),
        .heads = name_set_new(),
        .scopes = g_ptr_array_new_with_free_func(scope_free),
        .columns = scope_columns_new(),
    };
}

/* A hint names relations as a column's qualifier does, so they must keep their names for it. */
static void read_hint(Parser *parser, const SqlToken *hint)
{
    const char *sql = parser->scan->sql;
    SqlLexer lexer = {sql, hint->start + strlen("/*+"), hint->end - strlen("*/")};
    for (SqlToken t = sql_lexer_next(&lexer); t.kind != SQL_END; t = sql_lexer_next(&lexer))
        if (t.kind == SQL_WORD || t.kind == SQL_QUOTED)
            g_hash_table_add(parser->heads, sql_token_name(sql, &t));
}

/* Takes the tokens up to the next semicolon. */
static void read_items(Parser *parser, SqlLexer *lexer)
{
    for (;;) {
        Item item = {.token = sql_lexer_next(lexer)};
        if (item.token.kind == SQL_HINT) {
            read_hint(parser, &item.token);
            continue;
        }
        if (sql_token_is(lexer->text, &item.token, ";"))
            item.token = (SqlToken){SQL_END, item.token.start, item.token.start};
        g_array_append_val(parser->items, item);
        if (item.token.kind == SQL_END)
            return;
    }
}

/* Leaves the cursor at the fault, if there is one. The limit bounds the finder's recursion. */
static bool match_parentheses(Parser *parser)
{
    guint open[REFS_MAX_NESTING];
    guint depth = 0;
    for (; parser_token(parser, 0)->kind != SQL_END; parser->at++) {
        if (parser_token(parser, 0)->kind == SQL_UNCLOSED)
            return false;
        if (parser_is(parser, 0, "(")) {
            if (depth == REFS_MAX_NESTING)
                return false;
            open[depth++] = parser->at;
        } else if (parser_is(parser, 0, ")")) {
            if (depth == 0)
                return false;
            g_array_index(parser->items, Item, open[--depth]).close = parser->at;
        }
    }
    parser->at = depth ? open[depth - 1] : 0;
    return depth == 0;
}

static void scan_statement(RefsScan *scan, RefsSession *session, SqlLexer *lexer)
{
    g_auto(Parser) parser = parser_new(scan, session);
    guint found = scan->refs->len;
    read_items(&parser, lexer);
    if (match_parentheses(&parser))
        statement_read(&parser);
    else
        parser_give_up(&parser);
    if (parser.unreadable)
        g_ptr_array_set_size(scan->refs, (int)found);
}

static bool check_encoding(RefsScan *scan)
{
    if (g_utf8_validate(scan->sql, -1, NULL))
        return true;
    RefsNote note = {REFS_UNREADABLE, 0, 0};
    g_array_append_val(scan->notes, note);
    return false;
}

RefsScan *refs_scan(const char *sql, RefsSession *session)
{
    RefsScan *scan = scan_new(sql);
    SqlLexer lexer = {scan->sql, 0, check_encoding(scan) ? strlen(sql) : 0};
    while (lexer.at < lexer.end)
        scan_statement(scan, session, &lexer);
    return scan;
}

RefsScan *refs_scan_name(const char *name, RefsSession *session)
{
    RefsScan *scan = scan_new(name);
    if (!check_encoding(scan))
        return scan;
    g_auto(Parser) parser = parser_new(scan, session);
    Dotted dotted;
    if (dotted_from_text(name, 0, strlen(name), &dotted) && dotted.count <= NAME_PARTS)
        parser_mention(&parser, &dotted, false);
    else
        parser_note(&parser, strpbrk(name, "${") ? REFS_DYNAMIC : REFS_UNREADABLE, 0, strlen(name));
    return scan;
}

RefsScan *refs_scan_stored_name(const char *name, RefsSession *session)
{
    return refs_scan_name(name, &(RefsSession){session->catalog, session->schema});
}

/* The start of the text, with each run of white space or control characters as one space. */
static char *excerpt(const char *text, size_t length)
{
    GString *out = g_string_new(NULL);
    const char *c = text;
    for (int n = 0; c < text + length && n < EXCERPT_CHARACTERS; c = g_utf8_next_char(c), n++) {
        gunichar character = g_utf8_get_char(c);
        if (!g_unichar_isspace(character) && !g_unichar_iscntrl(character))
            g_string_append_unichar(out, character);
        else if (out->len > 0 && out->str[out->len - 1] != ' ')
            g_string_append_c(out, ' ');
    }
    if (c < text + length)
        g_string_append(out, "...");
    return g_strchomp(g_string_free(out, FALSE));
}

char *refs_note_describe(RefsNoteKind kind, const char *text, size_t length)
{
    static const char *const phrases[] = {
        [REFS_UNREADABLE] = "cannot follow the SQL near",
        [REFS_DYNAMIC] = "built at run time",
        [REFS_AMBIGUOUS] = "cannot be repointed without risk to its meaning",
        [REFS_PATH] = "names files by path",
        [REFS_TIME_TRAVEL] = "reads a table's history, which a copy does not share",
        [REFS_FUNCTION] = "calls a function that is neither built in nor in Unity Catalog",
        [REFS_IS_MEMBER] = "tests workspace groups, not account groups",
    };
    g_autofree char *shown = excerpt(text, length);
    return g_strdup_printf("%s: %s", phrases[kind], shown);
}
