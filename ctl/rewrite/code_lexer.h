/* As much of Python and Scala as it takes to find calls and their strings. */
#pragma once

#include "ctl/rewrite/fragment.h"
#include "ctl/rewrite/source.h"

typedef enum { PIECE_END, PIECE_WORD, PIECE_STRING, PIECE_SYMBOL } PieceKind;

typedef struct {
    PieceKind kind;
    size_t start, end;
    guint close; /* for an opening bracket: the index of its partner, or of the end */

    /* A string's contents, and how to read them. */
    size_t body, body_end;
    bool raw, interpolated;
} Piece;

/* Of Piece, without comments, the last being PIECE_END. */
GArray *code_pieces(const char *text, Language language);

/* Appends the next code that a string interpolates from `*at` on, and moves `*at` past it. False
 * if there is no more. */
bool code_append_interpolated(Fragment *fragment, const Piece *string, Language language,
                              size_t *at);

/* Appends a string's value. What it interpolates becomes a variable. */
void code_append_string(Fragment *fragment, const Piece *string, Language language);

/* Appends a `{variable}` that stands for the code between two offsets. */
void code_append_variable(Fragment *fragment, size_t start, size_t end);
