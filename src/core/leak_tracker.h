/* With BATON_LOG, a record of the objects that exist, so that those left at exit can be named.
 * Without it, these functions do nothing. */
#pragma once

#include <stdbool.h>

/* Set before there is any object to record. */
extern bool bt_tracks_leaks;

void bt_leak_tracker_update(void *handle, bool exists);

static inline void bt_leak_tracker_add(void *handle)
{
    if (bt_tracks_leaks)
        bt_leak_tracker_update(handle, true);
}

/* Before the object's memory or anything that it retains is given up. It need not have been added.
 */
static inline void bt_leak_tracker_remove(void *handle)
{
    if (bt_tracks_leaks)
        bt_leak_tracker_update(handle, false);
}
