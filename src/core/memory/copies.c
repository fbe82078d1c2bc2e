#include "core/memory/copies.h"

#include <assert.h>
#include <stdlib.h>

enum { MIN_PINNED_SIZE = 64 << 10 };

struct bt_copies *bt_copies_new(cl_context context, size_t size, struct bt_storage host_bytes)
{
    struct bt_copies *copies =
        calloc(1, sizeof *copies + context->memory_count * sizeof *copies->storage);
    bt_memory_set holders = host_bytes.address ? 1U << BT_HOST_MEMORY : 0;
    if (!copies || !bt_residency_init(&copies->residency, size, holders)) {
        free(copies);
        return NULL;
    }
    copies->context = context;
    copies->size = size;
    copies->storage[BT_HOST_MEMORY] = host_bytes;
    pthread_mutex_init(&copies->lock, NULL);
    bt_ring_init(&copies->migrations);
    return copies;
}

void bt_copies_free(struct bt_copies *copies)
{
    assert(copies->migrations.next == &copies->migrations && copies->residency.reserved == 0);
    for (unsigned i = 0; i < copies->context->memory_count; i++)
        bt_free_on(copies->context->memories[i], &copies->storage[i]);
    bt_residency_free(&copies->residency);
    pthread_mutex_destroy(&copies->lock);
    free(copies);
}

bool bt_copies_allocate(struct bt_copies *copies, unsigned memory)
{
    cl_device_id device = copies->context->memories[memory];
    return copies->storage[memory].address ||
           ((memory == BT_HOST_MEMORY || copies->size <= bt_limits_of(device)->max_allocation) &&
            bt_allocate_on(device, &copies->storage[memory], copies->size, 1));
}

/* The application's memory has no block. It may be freed before a pin could be undone. */
void bt_copies_pin(struct bt_copies *copies, cl_device_id device)
{
    struct bt_storage *storage = &copies->storage[BT_HOST_MEMORY];
    if (!device->device.kind->pin || copies->size < MIN_PINNED_SIZE)
        return;
    pthread_mutex_lock(&copies->lock);
    if (storage->block && !storage->owner)
        device->device.kind->pin(&device->device, storage, &bt_host_device()->device);
    pthread_mutex_unlock(&copies->lock);
}
