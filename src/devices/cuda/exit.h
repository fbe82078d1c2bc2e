/* Keeps Baton's threads out of the driver once the process exits. The driver's own exit handlers
 * free what a call would be using. */
#pragma once

#include "util/common.h"

/* What ends the calls that would otherwise last as long as a kernel. It is called repeatedly. */
struct bt_exit_hook {
    void (*stop_launches)(struct bt_exit_hook *hook);
    struct bt_exit_hook *next;
};

/* For each GPU that has started. The hook lasts as long as the process. */
void bt_add_exit_hook(struct bt_exit_hook *hook);

/* For any thread of the application, before it makes work for the driver's compiler. */
void bt_watch_for_exit(void);

bool bt_is_exiting(void);

/* An exit waits for the threads between these, each of which then asks bt_is_exiting(). */
void bt_begin_driver_call(void);
void bt_end_driver_call(void);

/* Around those, for a call that compiles. */
void bt_begin_driver_compilation(void);
void bt_end_driver_compilation(void);
