/* The watchdog lets a worker be BATCHING. Nobody is woken for the work that waits at such a worker,
 * so if one of its commands turns out to be long, the watchdog notices and calls for help. It
 * also ends the turns of chunks that keep other work waiting. */
#pragma once

#include "os/clock.h"

#include "util/common.h"

/* Call it before making a worker BATCHING, which is only allowed if it returns true. */
bool bt_watchdog_start(void);

/* Call it after making a worker BATCHING. */
void bt_watchdog_alert(void);

/* How long a chunk keeps a worker that its equals want. A switch costs some 20 us. */
enum { BT_LONG_TURN = 3 * BT_MILLISECOND / 2 };

/* After leaving a task to wait for WORKING workers, whose polls it then raises as their turns end.
 */
void bt_watchdog_expect_turns(void);
