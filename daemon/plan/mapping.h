/* The mapping: where each database and table goes. */
#pragma once

#include "daemon/base/object.h"

typedef struct Mapping Mapping;

void mapping_free(Mapping *mapping);

/* Fills `target` for a table or, with a NULL `table`, a database. Returns false if the mapping
 * says <Skip>. With no <Root> line the catalog is ucx_<workspace_id>. `line`, if not NULL, gets
 * the line that decided, or 0. */
bool mapping_resolve(const Mapping *mapping, const char *workspace_id, const char *database,
                     const char *table, TableName *target, int *line);
