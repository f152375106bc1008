/* Durations and sizes as people type them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* "90s", "1h 30m", "1.5 days", "250ms", in milliseconds. Only 0 may go without a unit. */
bool duration_parse(const char *text, int64_t *duration);

/* "500GB" (powers of ten), "1.5 TiB" (powers of two), or a bare number of bytes. */
bool size_parse(const char *text, int64_t *bytes);
