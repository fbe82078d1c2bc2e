#include "core/queue/event_set.h"

#include "core/queue/event.h"

#include <stdlib.h>

static void release_member(struct bt_node *node)
{
    bt_event_release(bt_event_of(node));
}

static void destroy(struct bt_object *object)
{
    cl_event_set_ext set = (cl_event_set_ext)object;
    bt_set_destroy(&set->members, release_member);
    bt_object_free(set);
}

cl_event_set_ext bt_event_set_new(void)
{
    cl_event_set_ext set = malloc(sizeof *set);
    if (set) {
        bt_object_init(set, BT_EVENT_SET, destroy);
        bt_set_init(&set->members);
    }
    return set;
}

cl_int bt_event_set_add(cl_event_set_ext set, cl_event event, void *user_data)
{
    /* Whoever it is delivered to may release every reference before this returns. */
    bt_node_retain(&event->node);
    bt_event_retain(event);
    cl_int err = bt_set_add(&set->members, &event->node, user_data);
    if (err != CL_SUCCESS)
        bt_event_release(event);
    bt_node_release(&event->node);
    return err;
}

bool bt_event_set_remove(cl_event_set_ext set, cl_event event)
{
    bool removed = bt_set_remove(&set->members, &event->node);
    if (removed)
        bt_event_release(event);
    return removed;
}

cl_uint bt_event_set_wait(cl_event_set_ext set, uint64_t deadline, cl_uint capacity,
                          cl_event_completion_ext *completions)
{
    cl_uint count = 0;
    struct bt_delivery next;
    bt_retain_internal(set); /* another thread may release it meanwhile */
    while (count < capacity && bt_set_take(&set->members, count ? 0 : deadline, &next)) {
        cl_event event = bt_event_of(next.node);
        completions[count++] =
            (cl_event_completion_ext){event, next.user_data, bt_event_tell_status(event)};
    }
    bt_release_internal(set);
    return count;
}
