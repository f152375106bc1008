#include "common/refs/lexer.h"

#include <string.h>

static char peek(const SqlLexer *lexer, size_t ahead)
{
    return lexer->at + ahead < lexer->end ? lexer->text[lexer->at + ahead] : (char)'\0';
}

static bool accept(SqlLexer *lexer, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length > lexer->end - lexer->at || memcmp(lexer->text + lexer->at, prefix, length) != 0)
        return false;
    lexer->at += length;
    return true;
}

static gunichar character(const SqlLexer *lexer)
{
    return lexer->at < lexer->end ? g_utf8_get_char(lexer->text + lexer->at) : 0;
}

static void advance(SqlLexer *lexer)
{
    if (lexer->at < lexer->end)
        lexer->at += (size_t)g_utf8_skip[(guchar)lexer->text[lexer->at]];
}

static bool at_word_character(const SqlLexer *lexer)
{
    return peek(lexer, 0) == '_' || g_unichar_isalnum(character(lexer));
}

static void skip_space_and_line_comments(SqlLexer *lexer)
{
    for (;;) {
        if (g_unichar_isspace(character(lexer)) || peek(lexer, 0) == '\v') {
            advance(lexer);
        } else if (accept(lexer, "--")) {
            /* Spark carries a comment over a line that ends in a backslash. */
            while (peek(lexer, 0) && peek(lexer, 0) != '\n' && peek(lexer, 0) != '\r')
                if (!accept(lexer, "\\\n"))
                    lexer->at++;
        } else {
            return;
        }
    }
}

/* Comments nest, but a hint inside one opens nothing. */
static bool close_comment(SqlLexer *lexer)
{
    size_t depth = 1;
    while (depth > 0 && lexer->at < lexer->end) {
        if (accept(lexer, "*/"))
            depth--;
        else if (peek(lexer, 2) != '+' && accept(lexer, "/*"))
            depth++;
        else
            lexer->at++;
    }
    return depth == 0;
}

static SqlTokenKind read_string(SqlLexer *lexer, bool raw)
{
    char quote = lexer->text[lexer->at++];
    while (lexer->at < lexer->end) {
        char c = lexer->text[lexer->at++];
        if (c == quote)
            return SQL_STRING;
        if (c == '\\' && !raw)
            advance(lexer);
    }
    return SQL_UNCLOSED;
}

/* The body of a Python function, between two pairs of dollar signs. */
static SqlTokenKind read_dollar_string(SqlLexer *lexer)
{
    for (; lexer->at < lexer->end; lexer->at++)
        if (accept(lexer, "$$"))
            return SQL_STRING;
    return SQL_UNCLOSED;
}

static SqlTokenKind read_quoted_name(SqlLexer *lexer)
{
    SqlTokenKind kind = SQL_QUOTED;
    while (lexer->at < lexer->end) {
        if (accept(lexer, "``"))
            continue;
        if (accept(lexer, "`"))
            return kind;
        if (lexer->text[lexer->at++] == '{')
            kind = SQL_VARIABLE;
    }
    return SQL_UNCLOSED;
}

static bool close_braces(SqlLexer *lexer)
{
    size_t depth = 1;
    while (depth > 0 && lexer->at < lexer->end) {
        char c = lexer->text[lexer->at++];
        depth += c == '{';
        depth -= c == '}';
    }
    return depth == 0;
}

/* A name may start with digits, so what it is shows only after them. */
static SqlTokenKind read_word(SqlLexer *lexer)
{
    size_t start = lexer->at;
    while (g_ascii_isdigit(peek(lexer, 0)))
        lexer->at++;
    size_t digits_end = lexer->at;
    bool decimal = digits_end > start && accept(lexer, ".");
    SqlTokenKind kind = decimal ? SQL_NUMBER : SQL_WORD;
    for (;;) {
        if (at_word_character(lexer)) {
            advance(lexer);
        } else if (accept(lexer, "$")) {
            kind = SQL_VARIABLE;
        } else if (accept(lexer, "{")) {
            if (!close_braces(lexer))
                return SQL_UNCLOSED;
            kind = SQL_VARIABLE;
        } else {
            return lexer->at == digits_end ? SQL_NUMBER : kind;
        }
    }
}

static SqlTokenKind read_token(SqlLexer *lexer)
{
    char c = peek(lexer, 0);
    if (lexer->at >= lexer->end)
        return SQL_END;
    if (c == '\'' || c == '"')
        return read_string(lexer, false);
    if (g_ascii_tolower(c) == 'r' && (peek(lexer, 1) == '\'' || peek(lexer, 1) == '"')) {
        lexer->at++;
        return read_string(lexer, true);
    }
    if (accept(lexer, "$$"))
        return read_dollar_string(lexer);
    if (accept(lexer, "`"))
        return read_quoted_name(lexer);
    if (at_word_character(lexer) || c == '$' || c == '{')
        return read_word(lexer);
    if (!accept(lexer, "::") && !accept(lexer, "|>") && !accept(lexer, "||"))
        advance(lexer);
    return SQL_SYMBOL;
}

SqlToken sql_lexer_next(SqlLexer *lexer)
{
    for (;;) {
        skip_space_and_line_comments(lexer);
        SqlToken token = {.start = lexer->at};
        if (accept(lexer, "/*")) {
            bool hint = peek(lexer, 0) == '+';
            bool closed = close_comment(lexer);
            if (closed && !hint)
                continue;
            token.kind = closed ? SQL_HINT : SQL_UNCLOSED;
        } else {
            token.kind = read_token(lexer);
        }
        token.end = lexer->at;
        return token;
    }
}

bool sql_token_is(const char *text, const SqlToken *token, const char *word)
{
    size_t length = token->end - token->start;
    return (token->kind == SQL_WORD || token->kind == SQL_SYMBOL) &&
           g_ascii_strncasecmp(text + token->start, word, length) == 0 && word[length] == '\0';
}

char *sql_token_name(const char *text, const SqlToken *token)
{
    size_t quote = token->kind == SQL_QUOTED ? 1 : 0;
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t at = token->start + quote; at < token->end - quote; at++) {
        g_string_append_c(name, text[at]);
        at += quote && text[at] == '`';
    }
    return sql_lower_case(name->str);
}

char *sql_lower_case(const char *name)
{
    return name ? g_utf8_strdown(name, -1) : NULL;
}
