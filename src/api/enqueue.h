/* The checks that all enqueue calls share. */
#pragma once

#include "core/queue/command.h"
#include "core/queue/queue.h"

/* Gathers the parameters that the specification gives the same names in every enqueue call. */
#define BT_ENQUEUE(type, blocking)                                                                 \
    {command_queue, type, num_events_in_wait_list, event_wait_list, event, blocking, NULL}

/* Checks the queue, then the wait list and that its events belong to the queue's context. After
 * CL_SUCCESS, enqueue->queue may be followed. */
cl_int bt_check_enqueue(const struct bt_enqueue *enqueue);

/* Enqueues a command that only takes its place in the order. */
cl_int bt_enqueue_nothing(const struct bt_enqueue *enqueue);

/* Checks a list that is not a wait list: it may not be empty, and may mix contexts. */
cl_int bt_check_events(cl_uint count, const cl_event *events);
