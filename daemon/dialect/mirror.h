/* The SQL of the status mirror. Every statement is safe beside a late twin of an earlier one: a
 * row carries the stamp of its batch, and only a later stamp replaces it. */
#pragma once

#include "daemon/base/object.h"

#define MIRROR_PROPERTY "hoist.mirror_of_workspace"

typedef struct {
    const char *name, *type;
} MirrorColumn;

typedef struct {
    const char *name, *comment;
    int key_columns;             /* the first so many */
    const MirrorColumn *columns; /* up to a NULL name */
} MirrorTable;

extern const MirrorTable mirror_databases, mirror_tables;

char *sql_mirror_create(const MirrorTable *table, const TableName *name, const char *workspace_id);

/* Removes the rows from before `stamp`, which an earlier store may have left. */
char *sql_mirror_clear(const TableName *name, int64_t stamp);

/* `rows` is a JSON array of objects, keyed by column. One with `gone` set is deleted. */
char *sql_mirror_merge(const MirrorTable *table, const TableName *name, const char *rows,
                       int64_t stamp);
