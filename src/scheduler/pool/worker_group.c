#include "scheduler/pool/worker_group.h"

#include "os/fork.h"
#include "scheduler/pool/executor.h"
#include "scheduler/pool/pool.h"
#include "scheduler/pool/worker.h"
#include "util/cache_lines.h"

#include <stdlib.h>
#include <string.h>

/* Guards `groups`, and additions to each worker's list of run queues. */
static struct bt_lock lock;
static struct bt_worker_group *groups;

/* A forked child keeps the groups, without their threads and their work. */
BT_IN_FORKED_CHILD(forget_workers)
{
    lock = (struct bt_lock){0};
    for (unsigned i = 0; i < bt_pool.size; i++) {
        struct bt_worker *worker = &bt_pool.workers[i];
        worker->state = BT_UNSTARTED;
        worker->thread = NULL;
        worker->own = (struct bt_worker_own){0};
        for (struct bt_run_queue *run_queue = worker->run_queues; run_queue;
             run_queue = run_queue->next)
            bt_run_queue_clear(run_queue);
    }
}

static int nearness(const struct bt_run_queue *a, const struct bt_run_queue *b)
{
    const unsigned *here = a->worker->processor.location, *there = b->worker->processor.location;
    int shared = 0;
    while (shared < BT_TOPOLOGY_LEVELS && here[shared] == there[shared])
        shared++;
    return shared;
}

/* Among equally near run queues each starts after itself, so that thieves do not all pick one
 * victim. */
static void rank_neighbours(struct bt_worker_group *group, unsigned index, uint16_t *ranks)
{
    group->run_queues[index].neighbours = ranks;
    for (int level = BT_TOPOLOGY_LEVELS; level >= 0; level--) {
        for (unsigned step = 0; step < group->size; step++) {
            unsigned other = (index + step) % group->size;
            if (nearness(&group->run_queues[index], &group->run_queues[other]) == level)
                *ranks++ = (uint16_t)other;
        }
    }
}

/* NULL `indices` stands for all workers. */
static struct bt_worker_group *new_group(struct bt_worker *workers, const unsigned *indices,
                                         unsigned count)
{
    struct bt_worker_group *group =
        bt_allocate_cache_lines(sizeof *group + count * sizeof *group->run_queues +
                                (size_t)count * count * sizeof(uint16_t));
    if (!group)
        return NULL;
    *group = (struct bt_worker_group){
        .executor = {.ops = &bt_pool_ops}, .next = groups, .is_whole = !indices, .size = count};
    for (unsigned i = 0; i < count; i++) {
        struct bt_run_queue *run_queue = &group->run_queues[i];
        run_queue->worker = &workers[indices ? indices[i] : i];
        run_queue->group = group;
        run_queue->next = run_queue->worker->run_queues;
        bt_run_queue_clear(run_queue);
    }
    for (unsigned i = 0; i < count; i++)
        rank_neighbours(group, i, (uint16_t *)&group->run_queues[count] + (size_t)i * count);
    for (unsigned i = 0; i < count; i++)
        group->run_queues[i].worker->run_queues = &group->run_queues[i];
    return groups = group;
}

struct bt_worker_group *bt_worker_group_of_all(const struct bt_processor *processors,
                                               unsigned count)
{
    struct bt_worker *workers = bt_allocate_cache_lines(count * sizeof *workers);
    if (!workers)
        return NULL;
    struct bt_cpu_set cpus = {0};
    for (unsigned i = 0; i < count; i++) {
        workers[i].processor = processors[i];
        workers[i].index = i;
        CPU_OR_S(sizeof cpus, cpus.parts, cpus.parts, processors[i].range.parts);
    }

    bt_lock(&lock);
    struct bt_worker_group *group = groups ? NULL : new_group(workers, NULL, count);
    if (group)
        bt_pool = (struct bt_pool){workers, count, bt_count_cpus(&cpus), bt_worker_main, 0};
    bt_unlock(&lock);
    if (!group)
        free(workers);
    return group;
}

static bool consists_of(const struct bt_worker_group *group, const unsigned *indices,
                        unsigned count)
{
    bool same = group->size == count;
    for (unsigned i = 0; same && i < count; i++)
        same = bt_run_queue_of(&bt_pool.workers[indices[i]], group) != NULL;
    return same;
}

struct bt_worker_group *bt_worker_group_of(const unsigned *indices, unsigned count)
{
    bt_lock(&lock);
    struct bt_worker_group *group = groups;
    while (group && !consists_of(group, indices, count))
        group = group->next;
    if (!group)
        group = new_group(bt_pool.workers, indices, count);
    bt_unlock(&lock);
    return group;
}

struct bt_executor *bt_worker_group_executor(struct bt_worker_group *group)
{
    return &group->executor;
}
