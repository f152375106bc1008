/* Writing cells that a spreadsheet shows as the text they are. */
#pragma once

#include <glib.h>

/* Appends one cell, quoted if need be. NULL is an empty cell. */
void csv_append_quoted(GString *out, const char *text);

/* The same, with an apostrophe before text that a spreadsheet would run as a formula. */
void csv_append_cell(GString *out, const char *text);

/* `count` such cells, with commas between them and a newline after. */
void csv_append_row(GString *out, const char *const *cells, size_t count);

/* The cell without the apostrophe that `csv_append_cell` added. */
const char *csv_unguard(const char *cell);
