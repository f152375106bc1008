/* Reads a mapping, Hoist's or UCX's, a slice at a time. */
#pragma once

#include "daemon/plan/mapping.h"

/* Findings about lines. Only the first thousand are kept. */
typedef struct {
    cJSON *list; /* [{line?, message}] */
    int64_t count;
} Findings;

/* Returns the finding, or NULL if it was only counted. `line` may be 0. */
cJSON *findings_add(Findings *findings, int line, const char *format, ...) G_GNUC_PRINTF(3, 4);
void findings_clear(Findings *findings);

/* Sets BAD_INPUT with a line for each finding, and returns false. */
bool findings_refuse(const Findings *findings, const char *name, GError **error);

typedef struct MappingParser MappingParser;

/* Bad lines go to `errors`. */
MappingParser *mapping_parser_new(GBytes *text, Findings *errors);
void mapping_parser_free(MappingParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MappingParser, mapping_parser_free)

/* A few milliseconds of work. True while there is more. */
bool mapping_parser_step(MappingParser *parser);

/* The good lines, as a new reference. */
Mapping *mapping_parser_result(MappingParser *parser);
