#include "core/memory/migration.h"

#include "core/memory/copies.h"
#include "devices/transfer.h"
#include "scheduler/graph/graph.h"

#include <stdlib.h>

struct migration {
    struct bt_node node;
    struct bt_link link; /* in its object's list, until it ends */
    cl_mem root;         /* retained as long */
    size_t start, end;
    unsigned to;
    struct bt_edge edge;
    struct bt_copy copy;
};

static struct migration *migration_of(struct bt_node *node)
{
    return BT_CONTAINER_OF(node, struct migration, node);
}

/* ---- One migration ---- */

static void migration_ended(struct bt_node *node, BT_UNUSED struct bt_node *recipient)
{
    struct migration *migration = migration_of(node);
    struct bt_copies *copies = migration->root->copies;
    pthread_mutex_lock(&copies->lock);
    bt_ring_remove(&migration->link);
    if (node->outcome == CL_COMPLETE)
        bt_residency_unreserve(&copies->residency);
    else
        bt_residency_change(&copies->residency, migration->start, migration->end, 0,
                            1U << migration->to);
    pthread_mutex_unlock(&copies->lock);
    bt_release_internal(migration->root);
}

static void destroy(struct bt_node *node)
{
    free(migration_of(node));
}

/* Each of a command's migrations follows the one before, so that it need wait only for the last. */
static void submit(struct migration *migration, cl_device_id device, struct bt_delay *delay,
                   struct bt_worklist *worklist)
{
    static const struct bt_node_owner owner = {.release_resources = migration_ended,
                                               .destroy = destroy};
    struct bt_node *node = &migration->node;
    bt_node_init(node, &owner);
    node->work = device->device.kind->copy;
    node->payload = &migration->copy;
    node->units = migration->end - migration->start;
    node->edges = &migration->edge;
    bt_node_prepare(node, bt_migration_queue(device));
    if (delay->is_part)
        bt_node_add_edge(node, delay->command, BT_ORDER_EDGE, worklist);
    bt_sched_queue_append(node, BT_UNORDERED, worklist);

    if (delay->command)
        bt_node_release(delay->command);
    *delay = (struct bt_delay){.command = node, .is_part = true};
}

/* ---- Under the object's lock ---- */

/* One of the two memories is the host's. */
static cl_int migrate(cl_mem root, size_t start, size_t end, unsigned from, unsigned to,
                      struct bt_delay *delay, struct bt_worklist *worklist)
{
    struct bt_copies *copies = root->copies;
    cl_device_id device = copies->context->memories[to == BT_HOST_MEMORY ? from : to];
    if (!bt_sched_queue_usable(bt_migration_queue(device)))
        return CL_OUT_OF_RESOURCES; /* in a forked child */
    if (!bt_copies_allocate(copies, to))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;

    /* One change of residency now, and one to undo it after a failure. */
    struct migration *migration = malloc(sizeof *migration);
    if (!migration || !bt_residency_reserve(&copies->residency, 2)) {
        free(migration);
        return CL_OUT_OF_HOST_MEMORY;
    }
    bt_residency_change(&copies->residency, start, end, 1U << to, 0);

    *migration = (struct migration){.root = root, .start = start, .end = end, .to = to};
    migration->copy = (struct bt_copy){.region = {{end - start, 1, 1}},
                                       .to.address = copies->storage[to].address + start,
                                       .from.address = copies->storage[from].address + start};
    bt_retain_internal(root);
    bt_ring_append(&copies->migrations, &migration->link);
    submit(migration, device, delay, worklist);
    return CL_SUCCESS;
}

/* Bytes go from one device to another by way of the host, in two rounds. */
static cl_int fetch_missing(const struct bt_acquisition *need, struct bt_delay *delay,
                            struct bt_worklist *worklist)
{
    struct bt_residency *residency = &need->root->copies->residency;
    cl_int err = CL_SUCCESS;
    for (size_t start = need->start, end; start < need->end && err == CL_SUCCESS; start = end) {
        struct bt_extent extent = bt_residency_at(residency, start);
        end = BT_MIN(extent.end, need->end);
        if (extent.holders & 1U << need->memory)
            continue;
        if (extent.holders & 1U << BT_HOST_MEMORY)
            err = migrate(need->root, start, end, BT_HOST_MEMORY, need->memory, delay, worklist);
        else if (extent.holders)
            err = migrate(need->root, start, end, __builtin_ctz(extent.holders), BT_HOST_MEMORY,
                          delay, worklist);
        else if (bt_residency_reserve(residency, 1))
            bt_residency_change(residency, start, end, 1U << need->memory, 0);
        else
            err = CL_OUT_OF_HOST_MEMORY;
    }
    return err;
}

static bool lacks_bytes(const struct bt_acquisition *need)
{
    for (size_t start = need->start; start < need->end;) {
        struct bt_extent extent = bt_residency_at(&need->root->copies->residency, start);
        if (!(extent.holders & 1U << need->memory))
            return true;
        start = extent.end;
    }
    return false;
}

/* Only a reader that has its bytes can run beside a migration of them, to somewhere else. */
static struct migration *find_conflict(const struct bt_acquisition *need, bool must_fetch)
{
    struct bt_link *list = &need->root->copies->migrations;
    for (struct bt_link *link = list->next; link != list; link = link->next) {
        struct migration *migration = BT_CONTAINER_OF(link, struct migration, link);
        if (migration->start < need->end && need->start < migration->end &&
            (migration->to == need->memory || need->access != BT_READS || must_fetch))
            return migration;
    }
    return NULL;
}

static cl_int acquire_locked(struct bt_acquisition *need, bool is_pipelined, struct bt_delay *delay,
                             struct bt_worklist *worklist)
{
    if (need->access != BT_READS && !need->has_reserved &&
        !(need->has_reserved = bt_residency_reserve(&need->root->copies->residency, 1)))
        return CL_OUT_OF_HOST_MEMORY;

    /* A follower in a pipeline would fetch the old bytes, on top of the new ones. */
    bool must_fetch = (need->access != BT_OVERWRITES || is_pipelined) && lacks_bytes(need);
    struct migration *conflict = find_conflict(need, must_fetch);
    if (conflict && !delay->command)
        bt_node_retain(delay->command = &conflict->node);
    return must_fetch && !conflict ? fetch_missing(need, delay, worklist) : CL_SUCCESS;
}

/* ---- For commands ---- */

void bt_acquire(struct bt_acquisition *acquisition, bool is_pipelined, struct bt_delay *delay,
                struct bt_worklist *worklist)
{
    struct bt_copies *copies = acquisition->root->copies;
    pthread_mutex_lock(&copies->lock);
    cl_int err = acquire_locked(acquisition, is_pipelined, delay, worklist);
    pthread_mutex_unlock(&copies->lock);
    delay->error = err;
}

void bt_commit(struct bt_acquisition *acquisition, bool has_run)
{
    if (!acquisition->has_reserved)
        return;
    struct bt_copies *copies = acquisition->root->copies;
    pthread_mutex_lock(&copies->lock);
    if (has_run)
        bt_residency_change(&copies->residency, acquisition->start, acquisition->end,
                            1U << acquisition->memory, BT_ALL_MEMORIES);
    else
        bt_residency_unreserve(&copies->residency);
    pthread_mutex_unlock(&copies->lock);
}
