#pragma once

#include "common/json.h"

/* A request from the socket, whose `command` is a string and whose `args`, if any, an object.
 * `line[length]` must be NUL. */
cJSON *request_line_parse(const char *line, size_t length, GError **error);
