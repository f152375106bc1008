#include "common/padding.h"

#include <string.h>

bool is_padding(gunichar c)
{
    return g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT;
}

static bool is_trimmed(const char *c, const char *also)
{
    return strchr(also, *c) || is_padding(g_utf8_get_char(c));
}

char *padding_trim(const char *start, const char *end, const char *also)
{
    while (start < end && is_trimmed(start, also))
        start = g_utf8_next_char(start);
    while (start < end && is_trimmed(g_utf8_prev_char(end), also))
        end = g_utf8_prev_char(end);
    return g_strndup(start, end - start);
}
