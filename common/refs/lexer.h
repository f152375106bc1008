/* Splits Spark and Databricks SQL into tokens. Comments and white space yield none. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    SQL_END,
    SQL_WORD,     /* a keyword or a plain name: only its position tells which */
    SQL_QUOTED,   /* `name` */
    SQL_VARIABLE, /* a name that holds ${x}, $x or {x}, which are filled in before parsing */
    SQL_STRING,
    SQL_NUMBER,
    SQL_SYMBOL,
    SQL_HINT,     /* a comment that starts with a plus sign */
    SQL_UNCLOSED, /* a string, name or comment that runs to the end of the text */
} SqlTokenKind;

typedef struct {
    SqlTokenKind kind;
    size_t start, end;
} SqlToken;

/* Reads text[at..end), which must be valid UTF-8. */
typedef struct {
    const char *text;
    size_t at, end;
} SqlLexer;

SqlToken sql_lexer_next(SqlLexer *lexer);

/* Whether the token is this keyword or symbol, in any letter case. */
bool sql_token_is(const char *text, const SqlToken *token, const char *word);

/* The name that a word or quoted name stands for, in lower case. */
char *sql_token_name(const char *text, const SqlToken *token);

/* NULL for NULL. */
char *sql_lower_case(const char *name);
