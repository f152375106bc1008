#include "daemon/plan/mapping_sheet.h"

#include <csv.h>
#include <string.h>

enum { MAX_ROW_BYTES = 64000 };

struct Sheet {
    const char *text;
    size_t size, offset;
    int line;
    char delimiter;
    struct csv_parser csv;
    SheetRow row;
    bool row_ended;
};

Sheet *sheet_new(GBytes *text, char delimiter, size_t offset, int line)
{
    Sheet *sheet = g_new0(Sheet, 1);
    sheet->text = g_bytes_get_data(text, &sheet->size);
    sheet->offset = offset;
    sheet->line = line;
    sheet->delimiter = delimiter;
    sheet->row.cells = g_ptr_array_new_with_free_func(g_free);
    csv_init(&sheet->csv, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&sheet->csv, delimiter);
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    csv_free(&sheet->csv);
    g_ptr_array_unref(sheet->row.cells);
    g_free(sheet);
}

static void on_cell(void *cell, size_t length, void *data)
{
    Sheet *sheet = data;
    g_ptr_array_add(sheet->row.cells, g_strndup(cell ? cell : "", length));
}

static void on_row_end(int terminator, void *data)
{
    Sheet *sheet = data;
    sheet->row_ended = true;
}

/* Past the line end, or a little past `limit` if the line goes on. */
static size_t line_end(const Sheet *sheet, size_t limit)
{
    size_t at = sheet->offset;
    while (at < sheet->size && at <= limit) {
        char c = sheet->text[at++];
        if (c == '\r' && at < sheet->size && sheet->text[at] == '\n')
            at++;
        if (c == '\r' || c == '\n')
            break;
    }
    return at;
}

/* A stray quote is harmless within a line. Across lines it would swallow entries in silence. */
static bool quotes_pair_up(const Sheet *sheet)
{
    struct csv_parser strict;
    csv_init(&strict, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&strict, sheet->delimiter);
    size_t length = sheet->row.end - sheet->row.start;
    const char *start = sheet->text + sheet->row.start;
    bool paired = csv_parse(&strict, start, length, NULL, NULL, NULL) == length &&
                  csv_fini(&strict, NULL, NULL, NULL) == 0;
    csv_free(&strict);
    return paired;
}

static const char *row_problem(const Sheet *sheet, bool spans_lines)
{
    const SheetRow *row = &sheet->row;
    if (!g_utf8_validate_len(sheet->text + row->start, row->end - row->start, NULL))
        return "this is not UTF-8 text; save the file as \"CSV UTF-8\"";
    if (spans_lines && !quotes_pair_up(sheet))
        return "a quotation mark opens a cell and is not closed; close it or remove it";
    return NULL;
}

const SheetRow *sheet_next(Sheet *sheet)
{
    SheetRow *row = &sheet->row;
    if (sheet->offset >= sheet->size)
        return NULL;
    g_ptr_array_set_size(row->cells, 0);
    row->start = sheet->offset;
    row->line = sheet->line;
    sheet->row_ended = false;
    while (!sheet->row_ended && sheet->offset < sheet->size) {
        size_t end = line_end(sheet, row->start + MAX_ROW_BYTES);
        if (end - row->start > MAX_ROW_BYTES) {
            row->problem = "the row is longer than 64 kB, or a quotation mark in it is not "
                           "closed; nothing after it was read";
            row->end = sheet->offset = sheet->size;
            return row;
        }
        csv_parse(&sheet->csv, sheet->text + sheet->offset, end - sheet->offset, on_cell,
                  on_row_end, sheet);
        sheet->offset = end;
        sheet->line++;
    }
    row->end = sheet->offset;
    bool left_open = false;
    if (!sheet->row_ended) {
        /* The last line has no end. One is supplied, which only an open quote ignores. */
        csv_parse(&sheet->csv, "\n", 1, on_cell, on_row_end, sheet);
        left_open = !sheet->row_ended;
    }
    row->problem = row_problem(sheet, left_open || sheet->line - row->line > 1);
    return row;
}

const char *sheet_cell(const SheetRow *row, int column)
{
    return column >= 0 && (guint)column < row->cells->len ? row->cells->pdata[column] : "";
}

bool sheet_exceeds(GBytes *text, size_t limit)
{
    size_t size;
    const char *start = g_bytes_get_data(text, &size);
    if (size <= limit)
        return false;
    const char *last = start + size - 1; /* which ends the last line, whatever it is */
    size_t lines = 1;
    for (const char *c = start; lines <= limit && (c = memchr(c, '\n', last - c)); c++)
        lines++;
    for (const char *c = start; lines <= limit && (c = memchr(c, '\r', last - c)); c++)
        lines += c[1] != '\n';
    return lines > limit;
}
