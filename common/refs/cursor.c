/* Looking at a statement's tokens. */
#include "common/refs/parser.h"

#include "common/words.h"

/* The last item is SQL_END, and stands for everything after it. */
static const Item *item(const Parser *parser, guint ahead)
{
    return &g_array_index(parser->items, Item, MIN(parser->at + ahead, parser->items->len - 1));
}

const SqlToken *parser_token(const Parser *parser, guint ahead)
{
    return &item(parser, ahead)->token;
}

bool parser_is(const Parser *parser, guint ahead, const char *words)
{
    const SqlToken *token = parser_token(parser, ahead);
    return (token->kind == SQL_WORD || token->kind == SQL_SYMBOL) &&
           words_contain(words, parser->scan->sql + token->start, token->end - token->start, true);
}

bool parser_is_name(const Parser *parser, guint ahead)
{
    SqlTokenKind kind = parser_token(parser, ahead)->kind;
    return kind == SQL_WORD || kind == SQL_QUOTED || kind == SQL_VARIABLE;
}

bool parser_is_end(const Parser *parser, guint ahead)
{
    return parser_token(parser, ahead)->kind == SQL_END || parser_is(parser, ahead, ")");
}

bool parser_accept(Parser *parser, const char *words)
{
    bool found = parser_is(parser, 0, words);
    parser->at += found;
    return found;
}

guint parser_after(const Parser *parser, guint ahead)
{
    guint close = item(parser, ahead)->close;
    return close ? close + 1 - parser->at : ahead + 1;
}

void parser_skip(Parser *parser)
{
    if (!parser_is_end(parser, 0))
        parser->at += parser_after(parser, 0);
}

size_t parser_last_end(const Parser *parser)
{
    return g_array_index(parser->items, Item, parser->at - 1).token.end;
}

void parser_note(Parser *parser, RefsNoteKind kind, size_t start, size_t end)
{
    RefsNote note = {kind, start, end};
    g_array_append_val(parser->scan->notes, note);
}

void parser_give_up(Parser *parser)
{
    guint back = parser->at > 0 ? parser->at - 1 : 0;
    if (!parser->unreadable)
        parser_note(parser, REFS_UNREADABLE, g_array_index(parser->items, Item, back).token.start,
                    parser_token(parser, 1)->end);
    parser->unreadable = true;
}
