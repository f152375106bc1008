/* The result of a statement: a grid of strings, with NULL for SQL's NULL. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GPtrArray *names, *cells;
    GStringChunk *text;
    int64_t total; /* rows in the result, fetched or not */
} Rows;

Rows *rows_new(void);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* Name every column, then add the cells row by row. */
void rows_add_column(Rows *rows, const char *name);
void rows_add_cell(Rows *rows, const char *value);

size_t rows_count(const Rows *rows);

/* NULL outside the grid. Column names match in any letter case. */
const char *rows_cell(const Rows *rows, size_t row, size_t column);
const char *rows_get(const Rows *rows, size_t row, const char *name);
