/* An object's bytes in a context with several memories: an allocation in each that has needed one,
 * and a record of which are current. */
#pragma once

#include "core/context.h"
#include "core/memory/residency.h"
#include "util/list.h"

#include <pthread.h>

struct bt_copies {
    cl_context context;
    size_t size;

    pthread_mutex_t lock; /* guards everything below. The graph's locks come after it. */
    struct bt_residency residency;
    struct bt_link migrations;   /* those under way: see migration.h */
    struct bt_storage storage[]; /* for each memory; once it has an address, that never changes */
};

/* `host_bytes` is empty, or current: it then becomes the host's copy. NULL if memory ran out. */
struct bt_copies *bt_copies_new(cl_context context, size_t size, struct bt_storage host_bytes);
void bt_copies_free(struct bt_copies *copies);

/* Makes sure that a memory has room for a copy. Needs the lock. */
bool bt_copies_allocate(struct bt_copies *copies, unsigned memory);

/* Has a device pin the host's copy, if that makes its migrations faster. It may decline. */
void bt_copies_pin(struct bt_copies *copies, cl_device_id device);
