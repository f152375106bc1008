/* Timers in milliseconds, and jittered back-off. */
#pragma once

#include <event2/event.h>
#include <glib.h>
#include <stdint.h>

static inline struct timeval timeval_of(int64_t duration)
{
    return (struct timeval){duration / 1000, duration % 1000 * 1000};
}

static inline void timer_set(struct event *timer, int64_t delay)
{
    struct timeval wait = timeval_of(MAX(delay, 0));
    evtimer_add(timer, &wait);
}

/* Doubles from a quarter of a second up to half a minute, less up to a half at random. */
static inline int64_t timer_backoff(int failures)
{
    int64_t ceiling = MIN((int64_t)250 << CLAMP(failures, 0, 8), 30000);
    return (int64_t)((double)ceiling * g_random_double_range(0.5, 1));
}
