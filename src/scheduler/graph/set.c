#include "scheduler/graph/set.h"

#include "os/fork.h"
#include "scheduler/graph/blocking.h"
#include "scheduler/graph/queue.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct bt_member {
    struct bt_watcher watcher;
    struct bt_link link;    /* in one of the set's lists; whoever takes it out frees the member */
    struct bt_member *next; /* of the same node, under its lock */
    struct bt_set *set;
    struct bt_delivery delivery;
};

void bt_set_init(struct bt_set *set)
{
    *set = (struct bt_set){.fork_epoch = bt_fork_epoch(), .fd = -1};
    bt_ring_init(&set->pending);
    bt_ring_init(&set->ready);
}

bool bt_set_usable(const struct bt_set *set)
{
    return set->fork_epoch == bt_fork_epoch();
}

/* Unlocks a set whose ready list may have changed. `pass_on` wakes a sleeper for what is left. */
static void publish_and_unlock(struct bt_set *set, bool pass_on)
{
    bool has_ready = bt_ring_first(&set->ready) != NULL, changed = has_ready != set->has_ready;
    if (changed)
        BT_STORE_RELAXED(&set->has_ready, has_ready);
    if (changed && set->fd >= 0) {
        if (has_ready)
            eventfd_write(set->fd, 1);
        else
            eventfd_read(set->fd, &(eventfd_t){0});
    }
    bool wake = has_ready && set->sleepers && (changed || pass_on);
    bt_unlock(&set->lock);
    if (wake)
        bt_futex_wake(&set->has_ready);
}

static void member_ended(struct bt_watcher *watcher, struct bt_node *node,
                         struct bt_worklist *worklist)
{
    (void)node, (void)worklist;
    struct bt_member *member = BT_CONTAINER_OF(watcher, struct bt_member, watcher);
    struct bt_set *set = member->set;
    bt_lock(&set->lock);
    if (member->link.next) {
        bt_ring_remove(&member->link);
        bt_ring_append(&set->ready, &member->link);
    }
    publish_and_unlock(set, false);
}

/* Under both locks. A member that is being delivered counts as gone. */
static struct bt_member *find(struct bt_set *set, struct bt_node *node)
{
    struct bt_member *member = node->memberships;
    while (member && !(member->set == set && member->link.next))
        member = member->next;
    return member;
}

/* Under the set's lock. */
static void take_out(struct bt_member *member)
{
    bt_ring_remove(&member->link);
    BT_STORE_RELAXED(&member->set->size, member->set->size - 1);
}

/* Parts a member that has been taken out from its node. */
static struct bt_delivery dissolve(struct bt_member *member)
{
    struct bt_delivery delivery = member->delivery;
    bt_node_lock(delivery.node);
    struct bt_member **slot = &delivery.node->memberships;
    while (*slot != member)
        slot = &(*slot)->next;
    *slot = member->next;
    if (member->watcher.link.next)
        bt_ring_remove(&member->watcher.link);
    bt_node_unlock(delivery.node);
    free(member);
    return delivery;
}

cl_int bt_set_add(struct bt_set *set, struct bt_node *node, void *user_data)
{
    static const struct bt_watch watch = {BT_AT_END, member_ended, NULL};
    struct bt_member *member = malloc(sizeof *member);
    if (!member)
        return CL_OUT_OF_HOST_MEMORY;

    bt_node_lock(node);
    bt_lock(&set->lock);
    bool is_new = !find(set, node);
    if (is_new) {
        *member = (struct bt_member){
            .next = node->memberships, .set = set, .delivery = {node, user_data}};
        node->memberships = member;
        bt_ring_append(&set->pending, &member->link);
        BT_STORE_RELAXED(&set->size, set->size + 1);
        if (node->queue) {
            atomic_store_explicit(&set->executor, node->queue->executor, memory_order_release);
            BT_STORE_RELAXED(&set->may_spin, node->queue->may_spin);
        }
    }
    bt_unlock(&set->lock);
    if (is_new)
        bt_node_watch_locked(node, &member->watcher, &watch, NULL);
    bt_node_unlock(node);

    if (is_new)
        return CL_SUCCESS;
    free(member);
    return CL_INVALID_OPERATION;
}

bool bt_set_remove(struct bt_set *set, struct bt_node *node)
{
    bt_node_lock(node);
    bt_lock(&set->lock);
    struct bt_member *member = find(set, node);
    if (member)
        take_out(member);
    publish_and_unlock(set, false);
    bt_node_unlock(node);

    if (member)
        dissolve(member);
    return member != NULL;
}

static struct bt_member *take_first(struct bt_set *set, struct bt_link *list)
{
    bt_lock(&set->lock);
    assert(set->has_ready == (bt_ring_first(&set->ready) != NULL)); /* (9) */
    struct bt_link *link = bt_ring_first(list);
    struct bt_member *member = link ? BT_CONTAINER_OF(link, struct bt_member, link) : NULL;
    if (member)
        take_out(member);
    publish_and_unlock(set, true);
    return member;
}

static bool any_is_ready(void *set)
{
    return ((struct bt_set *)set)->has_ready;
}

static cl_int sleep_on_set(void *subject, uint64_t deadline)
{
    struct bt_set *set = subject;
    bt_lock(&set->lock);
    assert(set->has_ready == (bt_ring_first(&set->ready) != NULL)); /* (9) */
    set->sleepers++;
    for (bool in_time = true; in_time && !set->has_ready;) {
        bt_unlock(&set->lock);
        in_time = bt_futex_wait(&set->has_ready, false, deadline);
        bt_lock(&set->lock);
    }
    set->sleepers--;
    cl_int err = set->has_ready ? CL_SUCCESS : CL_TIMEOUT_EXT;
    bt_unlock(&set->lock);
    return err;
}

bool bt_set_take(struct bt_set *set, uint64_t deadline, struct bt_delivery *delivery)
{
    static const struct bt_waiting waiting = {any_is_ready, sleep_on_set, .may_work = false};
    /* A poll takes the lock, so that it cannot lag behind the descriptor. */
    struct bt_member *member;
    while (!(member = take_first(set, &set->ready)))
        if (bt_wait_until(&waiting, set, set->executor, BT_LOAD_RELAXED(&set->may_spin),
                          deadline) != CL_SUCCESS)
            return false;
    *delivery = dissolve(member);
    return true;
}

int bt_set_descriptor(struct bt_set *set)
{
    bt_lock(&set->lock);
    if (set->fd < 0)
        set->fd = eventfd(set->has_ready, EFD_CLOEXEC | EFD_NONBLOCK);
    int fd = set->fd;
    bt_unlock(&set->lock);
    return fd;
}

struct bt_node **bt_set_snapshot(struct bt_set *set, size_t *count)
{
    *count = 0;
    bt_lock(&set->lock);
    struct bt_node **nodes = malloc((set->size + 1) * sizeof *nodes);
    for (struct bt_link *link = set->pending.next; nodes && link != &set->pending;
         link = link->next)
        bt_node_retain(nodes[(*count)++] =
                           BT_CONTAINER_OF(link, struct bt_member, link)->delivery.node);
    bt_unlock(&set->lock);
    return nodes;
}

void bt_set_destroy(struct bt_set *set, void (*drop)(struct bt_node *node))
{
    /* Members only move from the first list to the second. */
    for (struct bt_member *member;
         (member = take_first(set, &set->pending)) || (member = take_first(set, &set->ready));)
        drop(dissolve(member).node);
    if (set->fd >= 0)
        close(set->fd);
}
