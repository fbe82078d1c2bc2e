#include "core/device.h"

#include "core/trace/trace.h"
#include "os/fork.h"
#include "os/lock.h"
#include "scheduler/pool/worker_group.h"
#include "util/duplicate.h"

struct _cl_platform_id bt_platform = {{&bt_dispatch, BT_PLATFORM, 1, 1, NULL}};

static struct _cl_device_id root = {.object = {&bt_dispatch, BT_DEVICE, 1, 1, NULL}};

/* Not pthread_once(): a discovery that ran out of memory must be tried again. */
static struct bt_lock discovery_lock;
static atomic_bool discovered;

BT_IN_FORKED_CHILD(abandon_discovery)
{
    discovery_lock = (struct bt_lock){0};
}

cl_device_id bt_root_device(void)
{
    if (!discovered) {
        bt_lock(&discovery_lock);
        if (!root.workers && (root.workers = bt_cpu_discover(&root.device)))
            bt_trace_start();
        discovered = root.workers != NULL;
        bt_unlock(&discovery_lock);
    }
    return discovered ? &root : NULL;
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
    device->workers = bt_worker_group_of(units, unit_count);
    device->device = parent->device;
    device->device.unit_count = unit_count;
    device->device.units = bt_duplicate(units, unit_count * sizeof *units);
    device->partition_length = partition_length;
    device->partition = bt_duplicate(partition, partition_length * sizeof *partition);
    if (!device->workers || !device->device.units || !device->partition) {
        bt_release(device);
        return NULL;
    }
    return device;
}
