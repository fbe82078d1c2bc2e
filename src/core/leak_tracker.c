#include "core/leak_tracker.h"

#include "core/program/kernel.h"
#include "core/queue/event.h"
#include "os/fork.h"
#include "util/log.h"
#include "util/names.h"

#include <search.h>
#include <stdio.h>

enum { MAX_LINES = 100 };

static struct tracker {
    struct bt_lock lock; /* guards `objects`, and keeps each of them from being destroyed */
    void *objects;       /* a search tree */
} tracker;

/* What the parent made is the parent's to release. */
BT_IN_FORKED_CHILD(forget_objects)
{
    tracker = (struct tracker){0};
}

static int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

bool bt_tracks_leaks;

void bt_leak_tracker_update(void *handle, bool exists)
{
    /* Where memory is too short for its entry, the object goes unreported. */
    bt_lock(&tracker.lock);
    if (exists)
        tsearch(handle, &tracker.objects, compare_addresses);
    else
        tdelete(handle, &tracker.objects, compare_addresses);
    bt_unlock(&tracker.lock);
}

/* ---- The report ---- */

/* Another thread may still be filling the object in, so only what is there is read. */
static void describe(struct bt_object *object, char *text, size_t size)
{
    static const char *const kinds[] = {
        "platform", "sub-device", "context", "queue",     "memory object",  "sampler",
        "program",  "kernel",     "event",   "event set", "command buffer", "mutable command"};
    const char *kind = kinds[object->kind - BT_PLATFORM];
    void *handle = object;

    if (object->kind == BT_MEMORY)
        snprintf(text, size, "%s %p of %zu bytes", bt_is_buffer(handle) ? "buffer" : "image",
                 handle, ((cl_mem)handle)->size);
    else if (object->kind == BT_KERNEL && ((cl_kernel)handle)->info)
        snprintf(text, size, "%s %p (%s)", kind, handle, ((cl_kernel)handle)->info->name);
    else if (object->kind == BT_EVENT)
        snprintf(text, size, "%s %p (%s)", kind, handle, bt_command_name(((cl_event)handle)->type));
    else
        snprintf(text, size, "%s %p", kind, handle);
}

/* An external event that is in the leak tracker is an event, and is still there to be read. */
static cl_event unset_user_event_before(cl_event command)
{
    const struct bt_node *node = &command->node;
    for (unsigned i = 0; i < node->edge_count && !bt_node_has_ended(node); i++) {
        cl_event external = node->edges[i].external ? bt_event_of(node->edges[i].external) : NULL;
        if (tfind(external, &tracker.objects, compare_addresses) &&
            external->type == CL_COMMAND_USER && !bt_node_has_ended(&external->node))
            return external;
    }
    return NULL;
}

static void report_object(const void *tree_node, VISIT visit, void *line_count)
{
    if (visit != postorder && visit != leaf)
        return;

    struct bt_object *object = *(void *const *)tree_node;
    size_t *lines = line_count;
    unsigned references = object->references;
    if (references && ++*lines <= MAX_LINES) {
        char text[256];
        describe(object, text, sizeof text);
        bt_log("at exit, %s still has %u reference%s", text, references,
               references == 1 ? "" : "s");
    }

    cl_event command = (cl_event)object;
    cl_event external = object->kind == BT_EVENT ? unset_user_event_before(command) : NULL;
    if (external && ++*lines <= MAX_LINES)
        bt_log("at exit, a %s on queue %p waits for user event %p, which was never set",
               bt_command_name(command->type), (void *)command->queue, (void *)external);
}

/* A library's destructors follow those of the application, which may yet release things. */
__attribute__((destructor)) static void report(void)
{
    size_t lines = 0;
    bt_lock(&tracker.lock);
    twalk_r(tracker.objects, report_object, &lines);
    bt_unlock(&tracker.lock);
    if (lines > MAX_LINES)
        bt_log("at exit, there are %zu more like those", lines - MAX_LINES);
}
