/* Times are nanoseconds on CLOCK_MONOTONIC. Waits take absolute deadlines. */
#pragma once

#include "util/common.h"

#include <time.h>

#define BT_NEVER UINT64_MAX

enum { BT_MICROSECOND = 1000, BT_MILLISECOND = 1000000, BT_SECOND = 1000000000 };

static inline uint64_t bt_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * BT_SECOND + (uint64_t)now.tv_nsec;
}

/* A delay of 0 gives the deadline 0, which polls without reading the clock. */
static inline uint64_t bt_deadline_in(uint64_t delay)
{
    if (delay == 0 || delay == BT_NEVER)
        return delay;
    uint64_t now = bt_now();
    return now + BT_MIN(delay, BT_NEVER - now);
}

static inline struct timespec bt_timespec(uint64_t time)
{
    return (struct timespec){(time_t)(time / BT_SECOND), (long)(time % BT_SECOND)};
}
