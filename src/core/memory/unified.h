/* What only unified shared memory has: waiting for an allocation's users, and prefetching. */
#pragma once

#include "core/memory/allocation.h"
#include "core/queue/command.h"

/* Waits for the commands enqueued so far that may use the allocation, and for no others. */
cl_int bt_wait_for_users(struct bt_allocation *allocation);

/* A hint. Where there is nothing to move, the command only takes its place in the order. */
cl_int bt_enqueue_prefetch(const struct bt_enqueue *enqueue, const void *start, size_t size,
                           bool to_host);
