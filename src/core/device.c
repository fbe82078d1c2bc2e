#include "core/device.h"

#include "core/leak_tracker.h"
#include "core/trace/trace.h"
#include "devices/compiler/background.h"
#include "os/fork.h"
#include "os/lock.h"
#include "scheduler/graph/queue.h"
#include "util/duplicate.h"
#include "util/log.h"
#include "util/settings.h"

#include <string.h>

struct _cl_platform_id bt_platform = {{&bt_dispatch, BT_PLATFORM, 1, 1, NULL}};

/* In the order of their kinds. Each is written once, under the lock, before it is marked open. */
static struct _cl_device_id roots[BT_MAX_ROOT_DEVICES];
static struct bt_sched_queue migration_queues[BT_MAX_ROOT_DEVICES];
static atomic_bool is_open[BT_MAX_ROOT_DEVICES];

/* Not pthread_once(): an opening that ran out of memory must be tried again. */
static struct bt_lock opening_lock;

BT_IN_FORKED_CHILD(abandon_opening)
{
    opening_lock = (struct bt_lock){0};
}

/* Whatever waits for a migration may be urgent. The executor is prepared again for each queue of
 * the application's, which is where a failure to do so is reported. */
static void open_migration_queue(unsigned number)
{
    bt_sched_queue_init(&migration_queues[number], roots[number].device.executor, BT_HIGH, false);
}

static bool open_root(unsigned number, const struct bt_device_kind *kind, unsigned index)
{
    if (is_open[number])
        return true;

    bt_lock(&opening_lock);
    cl_device_id root = &roots[number];
    if (!is_open[number] && kind->open(&root->device, index)) {
        root->object = (struct bt_object){&bt_dispatch, BT_DEVICE, 1, 1, NULL};
        root->device.kind = kind;
        root->root = root;
        if (kind->has_own_memory)
            open_migration_queue(number);
        if (root == bt_host_device()) {
            bt_background_start(root->device.unit_count);
            bt_trace_start();
            bt_tracks_leaks = bt_log_enabled();
        }
        is_open[number] = true;
    }
    bt_unlock(&opening_lock);
    return is_open[number];
}

cl_device_id bt_host_device(void)
{
    return &roots[0];
}

struct bt_sched_queue *bt_migration_queue(cl_device_id root)
{
    return &migration_queues[root - roots];
}

/* ---- Finding devices ---- */

enum { MAX_KINDS = 3, MAX_OF_A_KIND = (BT_MAX_ROOT_DEVICES - 1) / (MAX_KINDS - 1) };

/* Gives the indices of the kinds that are offered, in order, and returns how many there are. */
static unsigned list_kinds(unsigned indices[MAX_KINDS])
{
    unsigned count = 0;
    for (const char *const *name = bt_settings()->devices;; name++) {
        for (unsigned i = 0; bt_device_kinds[i]; i++) {
            const char *own = bt_device_kinds[i]->name;
            if (own && *name ? strcmp(own, *name) == 0 : own == *name)
                indices[count++] = i;
        }
        if (!*name)
            return count;
    }
}

static unsigned count_kind(const struct bt_device_kind *kind, bool may_estimate)
{
    unsigned count = may_estimate && kind->estimate ? kind->estimate() : kind->count();
    return BT_MIN(count, MAX_OF_A_KIND);
}

cl_int bt_find_devices(const struct bt_device_search *search, cl_uint *count)
{
    if (search->capacity > 0 && !open_root(0, bt_device_kinds[0], 0))
        return CL_OUT_OF_HOST_MEMORY;

    unsigned indices[MAX_KINDS], kind_count = list_kinds(indices);
    bool wants_default = search->types & CL_DEVICE_TYPE_DEFAULT;
    *count = 0;
    for (unsigned i = 0; i < kind_count && (search->counts_all || *count < search->capacity); i++) {
        const struct bt_device_kind *kind = bt_device_kinds[indices[i]];
        unsigned first = indices[i] ? 1 + (indices[i] - 1) * MAX_OF_A_KIND : 0;
        unsigned wanted = search->types & kind->type ? MAX_OF_A_KIND : wants_default;
        unsigned present = wanted ? count_kind(kind, search->may_estimate) : 0;
        wants_default &= present == 0;
        for (unsigned index = 0; index < BT_MIN(wanted, present); index++, ++*count) {
            if (*count >= search->capacity)
                continue;
            if (!open_root(first + index, kind, index))
                return CL_OUT_OF_HOST_MEMORY;
            search->devices[*count] = &roots[first + index];
        }
    }
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

/* ---- Sub-devices ---- */

static void destroy(struct bt_object *object)
{
    cl_device_id device = (cl_device_id)object;
    bt_release_internal(device->parent);
    free((void *)device->device.units);
    free(device->partition);
    bt_object_free(device);
}

cl_device_id bt_sub_device_new(cl_device_id parent, const unsigned *units, unsigned unit_count,
                               const cl_device_partition_property *partition,
                               size_t partition_length)
{
    cl_device_id device = calloc(1, sizeof *device);
    if (!device)
        return NULL;

    bt_object_init(device, BT_DEVICE, destroy);
    bt_retain_internal(parent);
    device->parent = parent;
    device->root = parent->root;
    device->device = parent->device;
    device->device.unit_count = unit_count;
    device->device.units = bt_duplicate(units, unit_count * sizeof *units);
    device->partition_length = partition_length;
    device->partition = bt_duplicate(partition, partition_length * sizeof *partition);
    if (!device->device.units || !device->partition ||
        !device->device.kind->partition(&device->device)) {
        bt_release(device);
        return NULL;
    }
    return device;
}
