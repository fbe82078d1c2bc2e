/* The watchdog lets a worker be BATCHING. Nobody is woken for the work that waits at such a worker,
 * so if one of its commands turns out to be long, the watchdog notices and calls for help. */
#pragma once

#include "util/common.h"

/* Call it before making a worker BATCHING, which is only allowed if it returns true. */
bool bt_watchdog_start(void);

/* Call it after making a worker BATCHING. */
void bt_watchdog_alert(void);
