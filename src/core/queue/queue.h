/* Command queues. */
#pragma once

#include "core/object.h"
#include "core/queue/event_pool.h"
#include "core/queue/failure.h"
#include "scheduler/graph/queue.h"
#include "util/buffer.h"

/* The longest valid list: three names with their values, and the terminator. */
enum { BT_MAX_QUEUE_PROPERTIES = 7 };

struct bt_queue_options {
    cl_command_queue_properties properties;
    enum bt_priority priority;
    bool may_spin;
    size_t list_length; /* 0 if there was no list */
    cl_queue_properties list[BT_MAX_QUEUE_PROPERTIES];
};

struct _cl_command_queue {
    struct bt_object object;
    cl_context context;  /* retained */
    cl_device_id device; /* retained */
    _Atomic cl_command_queue_properties properties;
    struct bt_failures failures;
    struct bt_queue_options created_with;
    struct bt_link in_context;
    struct bt_sched_queue sched;
    struct bt_event_pool pool;
};

cl_int bt_queue_new(cl_context context, cl_device_id device, const struct bt_queue_options *options,
                    cl_command_queue *queue_ret);

/* Before a command is added: an empty queue may move to a better executor. */
void bt_queue_avoid_contention(cl_command_queue queue);

/* Takes the place of bt_release(). The commands carry on, and their events keep the queue. */
void bt_queue_release(cl_command_queue queue);

/* Appends the nodes of all the context's unsettled commands, retained. Those that are there are
 * retained even if the list has failed. */
void bt_list_unsettled(cl_context context, struct bt_buffer *list);

/* Whether commands can be given to the queue, or waited for. */
static inline bool bt_is_live_queue(cl_command_queue queue)
{
    return bt_is(queue, BT_QUEUE) && bt_sched_queue_usable(&queue->sched);
}
