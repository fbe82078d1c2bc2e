/* The way into the thread pool. A group is the workers of a device or sub-device, as an executor.
 */
#pragma once

#include "scheduler/graph/executor.h"
#include "scheduler/pool/processor.h"

struct bt_worker_group;

/* Copies the list, starts nothing, and returns the group of all the processors. It succeeds at most
 * once in a process; after NULL, for want of memory, it may be tried again. */
struct bt_worker_group *bt_worker_group_of_all(const struct bt_processor *processors,
                                               unsigned count);

/* Returns the group of the processors with these distinct indices in that list, or NULL for want of
 * memory. Equal subsets share a group, which lasts as long as the process. */
struct bt_worker_group *bt_worker_group_of(const unsigned *indices, unsigned count);

/* It runs the work of work.h. */
struct bt_executor *bt_worker_group_executor(struct bt_worker_group *group);
