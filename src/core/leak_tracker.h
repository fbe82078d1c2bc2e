/* With BATON_LOG, a record of the objects that exist, so that those left at exit can be named.
 * Without it, these functions do nothing. */
#pragma once

void bt_leak_tracker_add(void *handle);

/* Before the object's memory or anything that it retains is given up. It need not have entered. */
void bt_leak_tracker_remove(void *handle);
