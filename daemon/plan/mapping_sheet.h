/* The rows of delimited text, each with its place in that text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Sheet Sheet;

typedef struct {
    GPtrArray *cells;
    size_t start, end;   /* the row's bytes, with its line end */
    int line;            /* on which it starts */
    const char *problem; /* why its cells cannot be trusted, or NULL */
} SheetRow;

/* Reads from `offset`, which is on `line`. Borrows the text. */
Sheet *sheet_new(GBytes *text, char delimiter, size_t offset, int line);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* NULL at the end. The row lasts until the next call; an empty line is a row with no cells. */
const SheetRow *sheet_next(Sheet *sheet);

/* "" where the row has no such column. */
const char *sheet_cell(const SheetRow *row, int column);

/* Whether the text has more than `limit` lines, whatever ends them. */
bool sheet_exceeds(GBytes *text, size_t limit);
