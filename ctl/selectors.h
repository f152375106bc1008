/* Selectors from the command line. */
#pragma once

#include "common/json.h"

/* Adds a word, or each line of an `@FILE`, to the array `select`. */
bool selectors_add(cJSON *select, const char *word, GError **error);

/* The same for the bytes of a list. An error names `path` and the line. */
bool selectors_add_list(cJSON *select, const char *path, const char *text, size_t size,
                        GError **error);
