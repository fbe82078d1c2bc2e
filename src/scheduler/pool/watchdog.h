/* The sentry lets a worker be BRISK. Nobody is woken for the work that waits at such a worker, so
 * if one of its commands turns out to be long, the sentry notices and calls for help. */
#pragma once

#include "util/common.h"

/* Call it before making a worker BRISK, which is only allowed if it returns true. */
bool bt_sentry_start(void);

/* Call it after making a worker BRISK. */
void bt_sentry_alert(void);
