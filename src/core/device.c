#include "core/device.h"

#include "core/leak_tracker.h"
#include "core/trace/trace.h"
#include "devices/compiler/background.h"
#include "os/fork.h"
#include "os/lock.h"
#include "scheduler/graph/queue.h"
#include "util/duplicate.h"
#include "util/log.h"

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

cl_int bt_find_devices(cl_device_type types, cl_uint capacity, cl_device_id *devices,
                       cl_uint *count)
{
    if (capacity > 0 && !open_root(0, bt_device_kinds[0], 0))
        return CL_OUT_OF_HOST_MEMORY;

    unsigned number = 0;
    *count = 0;
    for (const struct bt_device_kind *const *kind = bt_device_kinds; *kind; kind++) {
        unsigned end = BT_MIN(number + (*kind)->count(), BT_MAX_ROOT_DEVICES);
        for (unsigned index = 0; number < end; number++, index++) {
            if (!(types & ((*kind)->type | (number == 0 ? CL_DEVICE_TYPE_DEFAULT : 0))))
                continue;
            if (*count < capacity && !open_root(number, *kind, index))
                return CL_OUT_OF_HOST_MEMORY;
            if (*count < capacity)
                devices[*count] = &roots[number];
            ++*count;
        }
    }
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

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
