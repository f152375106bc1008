/* What cannot be seen around a name: white space, byte order marks, zero-width characters. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool is_padding(gunichar c);

/* A copy of the UTF-8 text from `start` to `end`, without the padding at either end, nor any of
 * the ASCII characters in `also` there. */
char *padding_trim(const char *start, const char *end, const char *also);
