#include "common/units.h"

#include <glib.h>
#include <inttypes.h>
#include <time.h>

int64_t clock_monotonic(void)
{
    return g_get_monotonic_time() / 1000;
}

int64_t clock_wall(void)
{
    return g_get_real_time() / 1000;
}

char *time_format(int64_t instant)
{
    time_t seconds = instant / SECOND;
    struct tm parts = {0};
    char text[40] = "";
    if (gmtime_r(&seconds, &parts))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return g_strdup(text);
}

char *time_now(void)
{
    return time_format(clock_wall());
}

int64_t time_parse(const char *text)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) parsed = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
    if (!parsed)
        return -1;
    return g_date_time_to_unix(parsed) * SECOND + g_date_time_get_microsecond(parsed) / 1000;
}

char *size_format(int64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
    if (bytes < 1000)
        return g_strdup_printf("%" PRId64 " B", bytes);
    double value = (double)bytes / 1000;
    size_t unit = 0;
    for (; value >= 999.95; unit++)
        value /= 1000;
    return g_strdup_printf("%.1f %s", value, units[unit]);
}

char *duration_format(int64_t duration)
{
    int64_t s = duration / SECOND, m = s / 60, h = m / 60, d = h / 24;
    if (d)
        return g_strdup_printf("%" PRId64 "d %" PRId64 "h", d, h % 24);
    if (h)
        return g_strdup_printf("%" PRId64 "h %" PRId64 "m", h, m % 60);
    if (m)
        return g_strdup_printf("%" PRId64 "m %" PRId64 "s", m, s % 60);
    return g_strdup_printf("%" PRId64 "s", s);
}
