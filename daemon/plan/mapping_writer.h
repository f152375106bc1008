/* New mapping text from an old mapping, a slice at a time. */
#pragma once

#include "daemon/plan/mapping.h"

typedef struct MappingWriter MappingWriter;

/* The same file with only the rows of `changes` touched: [{element, target, notes?}], where no
 * target removes the element's line. */
MappingWriter *mapping_writer_edit(Mapping *mapping, const cJSON *changes, GError **error);

/* The entries alone, as plain CSV. */
MappingWriter *mapping_writer_export(Mapping *mapping);

/* UCX's line for each table, reduced to overrides of the <Root> line of `current`. */
MappingWriter *mapping_writer_reduce(Mapping *ucx, const Mapping *current,
                                     const char *workspace_id);

void mapping_writer_free(MappingWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MappingWriter, mapping_writer_free)

/* A few milliseconds of work. True while there is more. */
bool mapping_writer_step(MappingWriter *writer);

/* Once, after the last step. */
GBytes *mapping_writer_result(MappingWriter *writer);
