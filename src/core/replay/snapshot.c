#include "core/replay/snapshot.h"

#include "core/memory/allocation.h"
#include "core/memory/use.h"
#include "core/queue/event.h"
#include "core/queue/queue.h"

#include <stdlib.h>

struct bt_snapshot {
    struct bt_object object;
    struct bt_recording recording;
    struct bt_template **templates; /* retained, and through them all that is listed below */
    bool is_indirect;

    /* Arrays without repeats. */
    struct bt_buffer uses;          /* of struct bt_memory_use, each of a root */
    struct bt_buffer allocations;   /* of pointers to them */
    struct bt_buffer prerequisites; /* of pointers to nodes */
};

#define LENGTH(array, type) ((array).size / sizeof(type))

/* ---- Templates ---- */

static void destroy_template(struct bt_object *object)
{
    bt_capture_release(&((struct bt_template *)object)->capture);
    free(object);
}

struct bt_template *bt_template_new(struct bt_capture *capture)
{
    static _Atomic uint64_t last_serial;
    struct bt_template *template = malloc(sizeof *template);
    if (!template) {
        bt_capture_release(capture);
        return NULL;
    }
    *template = (struct bt_template){.capture = *capture, .serial = ++last_serial};
    bt_object_init(template, BT_DEAD, destroy_template);
    return template;
}

/* ---- What the commands need ---- */

static int compare_numbers(uintptr_t a, uintptr_t b)
{
    return (a > b) - (a < b);
}

static int compare_pointers(const void *a, const void *b)
{
    return compare_numbers((uintptr_t)*(void *const *)a, (uintptr_t)*(void *const *)b);
}

static void drop_repeats(struct bt_buffer *array)
{
    void **pointers = (void **)array->data;
    size_t count = LENGTH(*array, void *), kept = 0;
    if (count)
        qsort(pointers, count, sizeof *pointers, compare_pointers);
    for (size_t i = 0; i < count; i++)
        if (!kept || pointers[i] != pointers[kept - 1])
            pointers[kept++] = pointers[i];
    array->size = kept * sizeof *pointers;
}

static int compare_uses(const void *left, const void *right)
{
    const struct bt_memory_use *a = left, *b = right;
    if (a->memory != b->memory)
        return compare_numbers((uintptr_t)a->memory, (uintptr_t)b->memory);
    return a->access != b->access ? compare_numbers(a->access, b->access)
                                  : compare_numbers(a->offset, b->offset);
}

/* Joins those of one object and access that overlap or touch. */
static void join_uses(struct bt_buffer *array)
{
    struct bt_memory_use *uses = (struct bt_memory_use *)array->data;
    size_t count = LENGTH(*array, *uses), kept = 0;
    if (count)
        qsort(uses, count, sizeof *uses, compare_uses);
    for (const struct bt_memory_use *use = uses; count--; use++) {
        struct bt_memory_use *last = kept ? &uses[kept - 1] : NULL;
        if (last && last->memory == use->memory && last->access == use->access &&
            use->offset <= last->offset + last->size)
            last->size = BT_MAX(last->size, use->offset + use->size - last->offset);
        else
            uses[kept++] = *use;
    }
    array->size = kept * sizeof *uses;
}

/* No use overwrites: a replay that is cut short must leave alone what it has not come to. */
static void add_needs(struct bt_snapshot *snapshot, const struct bt_capture *capture)
{
    unsigned count;
    const struct bt_acquisition *needs = bt_acquisitions_of(capture->command, &count);
    for (unsigned i = 0; i < count; i++) {
        struct bt_memory_use use = {needs[i].root, needs[i].start, needs[i].end - needs[i].start,
                                    needs[i].access == BT_READS ? BT_READS : BT_MODIFIES};
        bt_buffer_append(&snapshot->uses, &use, sizeof use);
    }

    struct bt_object *object;
    for (unsigned i = 0; (object = bt_command_retained(capture->command, i)); i++)
        if (bt_is_allocation(object))
            bt_buffer_append(&snapshot->allocations, &object, sizeof object);
    if (capture->prerequisite)
        bt_buffer_append(&snapshot->prerequisites, &capture->prerequisite, sizeof(void *));
    snapshot->is_indirect |= bt_command_is_indirect(capture->command);
}

/* ---- Snapshots ---- */

static void destroy(struct bt_object *object)
{
    struct bt_snapshot *snapshot = (struct bt_snapshot *)object;
    for (size_t i = 0; i < snapshot->recording.count; i++)
        bt_release_internal(snapshot->templates[i]);
    bt_buffer_free(&snapshot->uses);
    bt_buffer_free(&snapshot->allocations);
    bt_buffer_free(&snapshot->prerequisites);
    free(snapshot);
}

/* The two arrays follow it in one allocation. */
static struct bt_snapshot *allocate(size_t count)
{
    struct bt_snapshot *snapshot =
        calloc(1, sizeof *snapshot + (count + 1) * (sizeof(struct bt_recorded) + sizeof(void *)));
    if (!snapshot)
        return NULL;
    bt_object_init(snapshot, BT_DEAD, destroy);
    snapshot->recording.count = count;
    snapshot->recording.commands = (struct bt_recorded *)(snapshot + 1);
    snapshot->templates = (struct bt_template **)(snapshot->recording.commands + count + 1);
    return snapshot;
}

/* Returns false if the units are too many to number. */
static bool fill_in(struct bt_snapshot *snapshot, const struct bt_staged_template *list)
{
    size_t count = snapshot->recording.count, units = 0;
    for (size_t i = count, stage_end = count; i-- > 0;) {
        struct bt_template *template = snapshot->templates[i] = list[i].template;
        const struct bt_node *node = &template->capture.command->node;
        if (i + 1 < count && list[i].stage != list[i + 1].stage)
            stage_end = i + 1;
        snapshot->recording.commands[i] =
            (struct bt_recorded){.work = node->work,
                                 .payload = node->payload,
                                 .payload_size = template->capture.payload_size,
                                 .units = node->units,
                                 .may_run_inline = node->may_run_inline,
                                 .serial = template->serial,
                                 .stage_end = stage_end};
        bt_retain_internal(template);
        add_needs(snapshot, &template->capture);
        units = bt_saturating_mad(1, units, node->units);
    }
    return units <= INT64_MAX;
}

cl_int bt_snapshot_new(cl_command_queue queue, void *state, const struct bt_staged_template *list,
                       size_t count, struct bt_snapshot **snapshot_ret)
{
    struct bt_snapshot *snapshot = allocate(count);
    if (!snapshot)
        return CL_OUT_OF_HOST_MEMORY;

    cl_int err = CL_SUCCESS;
    if (!fill_in(snapshot, list))
        err = bt_fail(queue->context, CL_OUT_OF_RESOURCES,
                      "the command buffer has 2^63 work-groups or more");
    else if (snapshot->uses.failed || snapshot->allocations.failed ||
             snapshot->prerequisites.failed)
        err = CL_OUT_OF_HOST_MEMORY;
    if (err != CL_SUCCESS) {
        bt_release_internal(snapshot);
        return err;
    }

    join_uses(&snapshot->uses);
    drop_repeats(&snapshot->allocations);
    drop_repeats(&snapshot->prerequisites);
    snapshot->recording.state = state;
    if (count)
        queue->device->device.kind->replays->prepare(&snapshot->recording);
    *snapshot_ret = snapshot;
    return CL_SUCCESS;
}

bool bt_snapshot_has_prerequisites(const struct bt_snapshot *snapshot)
{
    return snapshot->prerequisites.size > 0;
}

cl_int bt_enqueue_replay(const struct bt_enqueue *enqueue, struct bt_snapshot *snapshot,
                         void *owner)
{
    cl_device_id device = enqueue->queue->device;
    const struct bt_replay_ops *ops = device->device.kind->replays;
    const struct bt_recording *recording = &snapshot->recording;
    const char *failure = bt_failure_of(device);
    cl_int err = failure ? bt_fail(enqueue->queue->context, CL_OUT_OF_RESOURCES, "%s", failure)
                         : bt_pin_allocations(enqueue->queue->context, device);
    if (err != CL_SUCCESS)
        return err;

    size_t use_count = LENGTH(snapshot->uses, struct bt_memory_use);
    size_t allocation_count = LENGTH(snapshot->allocations, void *);
    struct bt_command_plan plan = {.work = recording->count ? ops->work : NULL,
                                   .units = recording->units,
                                   .payload_size = recording->payload_size,
                                   .retained_count = 2 + allocation_count,
                                   .is_indirect = snapshot->is_indirect,
                                   .prerequisite_count = LENGTH(snapshot->prerequisites, void *)};
    cl_event command = bt_command_new_using(enqueue, &plan, use_count);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    bt_command_retain(command, snapshot);
    bt_command_retain(command, owner);
    for (size_t i = 0; i < allocation_count; i++)
        bt_command_retain(command, ((void **)snapshot->allocations.data)[i]);
    for (size_t i = 0; i < use_count; i++)
        bt_command_use(command, device, (struct bt_memory_use *)snapshot->uses.data + i);
    if (plan.work)
        ops->begin(recording, bt_command_payload(command));
    if (recording->may_run_inline)
        bt_command_allow_inline(command);
    return bt_command_submit_after(
        command, enqueue, (struct bt_node **)snapshot->prerequisites.data, plan.prerequisite_count);
}
