/* Times and sizes. Instants and durations are in milliseconds throughout. */
#pragma once

#include <stdint.h>

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

int64_t clock_monotonic(void); /* for waits */
int64_t clock_wall(void);      /* since 1970, for records */

/* RFC 3339 in UTC, to the second. Free with g_free. */
char *time_format(int64_t instant);
char *time_now(void);

/* ISO 8601; UTC where no offset is given. -1 if `text` is NULL or no time. */
int64_t time_parse(const char *text);

/* For people: "1.5 GB" (powers of ten), "3m 20s". Free with g_free. */
char *size_format(int64_t bytes);
char *duration_format(int64_t duration);
