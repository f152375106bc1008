#include "ctl/rewrite/code_lexer.h"

#include <string.h>

enum { VARIABLE_LENGTH = 40 };

static bool is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t skip_block_comment(const char *text, size_t at)
{
    size_t depth = 0;
    do {
        bool opens = starts(text + at, "/*");
        bool closes = starts(text + at, "*/");
        depth = depth + opens - closes;
        at += opens || closes ? 2 : 1;
    } while (depth > 0 && text[at]);
    return at;
}

static size_t skip_space(const char *text, size_t at, Language language)
{
    for (;;) {
        if (g_ascii_isspace(text[at]) || text[at] == '\\')
            at++;
        else if (starts(text + at, language == LANGUAGE_SCALA ? "//" : "#"))
            at += strcspn(text + at, "\r\n");
        else if (language == LANGUAGE_SCALA && starts(text + at, "/*"))
            at = skip_block_comment(text, at);
        else
            return at;
    }
}

/* Where the code that a string interpolates at `at` ends; `at` itself if there is none. */
static size_t skip_interpolation(const char *text, size_t at, Language language)
{
    bool scala = language == LANGUAGE_SCALA;
    if (!starts(text + at, scala ? "${" : "{"))
        return at;
    at += scala;
    size_t depth = 0;
    do {
        depth = depth + (text[at] == '{') - (text[at] == '}');
        at++;
    } while (depth > 0 && text[at]);
    return at;
}

static bool at_doubled_marker(const char *text, Language language)
{
    return language == LANGUAGE_SCALA ? starts(text, "$$")
                                      : starts(text, "{{") || starts(text, "}}");
}

/* In Python a backslash keeps a quote in the string even if that is raw, but escapes no brace. */
static bool at_escape(const char *text, const Piece *string, bool scala, bool triple)
{
    if (text[0] != '\\' || !text[1])
        return false;
    return scala ? !triple && !string->raw : !strchr("{}", text[1]);
}

/* The string's prefix, if any, runs from `piece->start` to its first quote at `at`. */
static void read_string(const char *text, size_t at, Language language, Piece *piece)
{
    g_autofree char *prefix = g_ascii_strdown(text + piece->start, (gssize)(at - piece->start));
    bool scala = language == LANGUAGE_SCALA;
    bool triple = text[at + 1] == text[at] && text[at + 2] == text[at];
    g_autofree char *quote = g_strnfill(triple ? 3 : 1, text[at]);
    piece->kind = PIECE_STRING;
    piece->interpolated = scala ? *prefix != '\0' : strchr(prefix, 'f') != NULL;
    piece->raw = scala ? g_str_equal(prefix, "raw") || (triple && !*prefix) : !!strchr(prefix, 'r');
    piece->body = at += strlen(quote);
    while (text[at] && !starts(text + at, quote) && (triple || text[at] != '\n')) {
        if (starts(text + at, "\\\r\n"))
            at += 3;
        else if (at_escape(text + at, piece, scala, triple) ||
                 (piece->interpolated && at_doubled_marker(text + at, language)))
            at += 2;
        else
            at = MAX(at + 1, piece->interpolated ? skip_interpolation(text, at, language) : 0);
    }
    /* Scala closes a long string with the last three quotes of a run. */
    while (scala && triple && starts(text + at, "\"\"\"\""))
        at++;
    piece->body_end = at;
    piece->end = at + (starts(text + at, quote) ? strlen(quote) : 0);
}

/* In Scala a single quote starts a character, or a symbol that nothing closes. */
static size_t scala_character_length(const char *text)
{
    if (text[0] != '\'' || !text[1])
        return 1;
    size_t length = text[1] == '\\' && text[2] ? 3 : 2;
    return text[length] == '\'' ? length + 1 : 1;
}

static Piece read_piece(const char *text, size_t at, Language language)
{
    bool scala = language == LANGUAGE_SCALA;
    Piece piece = {.kind = PIECE_END, .start = at};
    while (is_word_byte(text[at]))
        at++;
    size_t word = at - piece.start;
    bool prefix = scala || (word <= 2 && strspn(text + piece.start, "rRbBuUfF") >= word);
    piece.end = at;
    if (prefix && (text[at] == '"' || (text[at] == '\'' && !scala))) {
        read_string(text, at, language, &piece);
    } else if (word > 0) {
        piece.kind = PIECE_WORD;
    } else if (text[at]) {
        piece.kind = PIECE_SYMBOL;
        piece.end += scala_character_length(text + at);
    }
    return piece;
}

GArray *code_pieces(const char *text, Language language)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    Piece piece = {0};
    do {
        piece = read_piece(text, skip_space(text, piece.end, language), language);
        bool symbol = piece.kind == PIECE_SYMBOL;
        if (symbol && strchr("([{", text[piece.start]))
            g_array_append_val(open, pieces->len);
        bool closes = symbol && strchr(")]}", text[piece.start]);
        for (; open->len > 0 && (closes || piece.kind == PIECE_END); closes = false) {
            guint partner = g_array_index(open, guint, open->len - 1);
            g_array_index(pieces, Piece, partner).close = pieces->len;
            g_array_set_size(open, open->len - 1);
        }
        g_array_append_val(pieces, piece);
    } while (piece.kind != PIECE_END);
    return pieces;
}

void code_append_variable(Fragment *fragment, size_t start, size_t end)
{
    g_autofree char *name = g_strndup(fragment->outer + start, MIN(end - start, VARIABLE_LENGTH));
    /* Quotes and the like could end the SQL string or name that the variable stands in. */
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.()[] ", '_');
    g_autofree char *variable = g_strdup_printf("{%s}", name);
    fragment_put(fragment, variable, start);
}

bool code_append_interpolated(Fragment *fragment, const Piece *string, Language language,
                              size_t *at)
{
    while (string->interpolated && *at < string->body_end) {
        bool doubled = at_doubled_marker(fragment->outer + *at, language);
        size_t start = *at,
               end = doubled ? start : skip_interpolation(fragment->outer, start, language);
        *at = MAX(end, start + 1 + doubled);
        if (end > start) {
            fragment_copy(fragment, start + (language == LANGUAGE_SCALA ? 2 : 1), end);
            return true;
        }
    }
    return false;
}

void code_append_string(Fragment *fragment, const Piece *string, Language language)
{
    const char *text = fragment->outer;
    for (size_t at = string->body; at < string->body_end;) {
        bool doubled = string->interpolated && at_doubled_marker(text + at, language);
        size_t code_end =
            string->interpolated && !doubled ? skip_interpolation(text, at, language) : at;
        if (doubled) {
            fragment_copy(fragment, at, at + 1);
            at += 2;
        } else if (code_end > at) {
            size_t code = at + (language == LANGUAGE_SCALA ? 2 : 1);
            code_append_variable(fragment, code, MAX(code, code_end - 1));
            at = code_end;
        } else if (text[at] == '\\' && !string->raw) {
            at = fragment_unescape(fragment, at, string->body_end);
        } else {
            fragment_copy(fragment, at, at + 1);
            at++;
        }
    }
}
