/* Where a mapping's header is, and which column is which. */
#pragma once

#include "daemon/plan/mapping_sheet.h"

#define MAPPING_HEADER "Element,Target,Notes\n"

typedef enum {
    COLUMN_ELEMENT,
    COLUMN_TARGET,
    COLUMN_NOTES,
    COLUMN_SRC_SCHEMA, /* from here on, UCX's */
    COLUMN_SRC_TABLE,
    COLUMN_CATALOG_NAME,
    COLUMN_DST_SCHEMA,
    COLUMN_DST_TABLE,
    COLUMN_COUNT
} MappingColumn;

extern const char *const mapping_column_names[COLUMN_COUNT];

typedef struct {
    bool ucx;
    char delimiter;
    int columns[COLUMN_COUNT]; /* -1 where there is none */
    int width;                 /* cells in the header */
    size_t start;              /* past a byte order mark and a sep= line */
    int start_line;
    size_t header_start;
    const char *newline; /* as the header ends */
} MappingLayout;

/* Returns NULL, or why there is no header and on which line. */
char *mapping_layout_find(GBytes *text, MappingLayout *layout, int *line);

/* Whether the row is the header, or repeats it. */
bool mapping_layout_is_header(const MappingLayout *layout, const SheetRow *row);
