#include "scheduler/pool/pool.h"

#include "os/fork.h"
#include "os/thread.h"

#include <stdio.h>

/* Each worker that is woken wakes others in turn, so that the waking spreads as a tree. */
enum { MAX_WAKES = 2 };

struct bt_pool bt_pool;

static bool is_awake(unsigned state)
{
    return state >= BT_SEARCHING;
}

/* The lock makes a thread's start and the change of its state one step, so that nobody counts on a
 * worker whose start then fails. */
static struct bt_lock start_lock;

BT_IN_FORKED_CHILD(forget_starts)
{
    start_lock = (struct bt_lock){0};
}

static void run_when_started(void *worker)
{
    bt_lock(&start_lock);
    bt_unlock(&start_lock);
    struct bt_pool_thread self = {.worker = worker};
    self.worker->thread = &self;
    bt_pool.thread_main(&self);
}

static bool start(struct bt_worker *worker)
{
    char name[32];
    snprintf(name, sizeof name, "baton-work-%u", worker->index);
    bt_lock(&start_lock);
    if (worker->state == BT_UNSTARTED &&
        bt_thread_start(name, BT_WORKER_STACK_SIZE, run_when_started, worker))
        worker->state = BT_SEARCHING;
    bt_unlock(&start_lock);
    return worker->state != BT_UNSTARTED;
}

bool bt_pool_wake(struct bt_worker *worker)
{
    if (worker->state == BT_UNSTARTED && !start(worker))
        return false;
    if (atomic_compare_exchange_strong(&worker->state, &(unsigned){BT_ASLEEP}, BT_SEARCHING))
        bt_futex_wake(&worker->state);
    return true;
}

bool bt_pool_has_free_cpu(void)
{
    if (bt_pool.size < bt_pool.cpu_count)
        return true;
    unsigned resting = 0;
    for (unsigned i = 0; i < bt_pool.size; i++)
        if (!is_awake(BT_LOAD_RELAXED(&bt_pool.workers[i].state)) &&
            bt_pool.size - ++resting < bt_pool.cpu_count)
            return true;
    return false;
}

/* ---- Waking helpers ---- */

/* Wakes the nearest sleepers, so that up to `wanted` members of the run queue's group are
 * searching. Returns whether they are. */
static bool wake_near(const struct bt_run_queue *run_queue, unsigned wanted)
{
    unsigned size = run_queue->group->size;
    for (unsigned rank = 0; rank < size && wanted; rank++)
        wanted -= bt_neighbour(run_queue, rank)->worker->state == BT_SEARCHING;

    wanted = BT_MIN(wanted, MAX_WAKES);
    for (unsigned rank = 0; rank < size && wanted; rank++) {
        struct bt_worker *worker = bt_neighbour(run_queue, rank)->worker;
        if (!is_awake(worker->state) && bt_pool_wake(worker))
            wanted--;
    }
    return wanted == 0;
}

void bt_pool_raise_polls(const struct bt_worker_group *group, const struct bt_worker *except,
                         int level)
{
    for (unsigned i = 0; i < group->size; i++)
        if (group->run_queues[i].worker != except)
            bt_raise_poll(group->run_queues[i].worker, level);
}

static bool has_sleeper(const struct bt_worker_group *group)
{
    for (unsigned i = 0; i < group->size; i++)
        if (!is_awake(group->run_queues[i].worker->state))
            return true;
    return false;
}

/* Roughly how many more workers the group could keep busy. */
static unsigned workers_wanted(const struct bt_worker_group *group)
{
    unsigned count = 0;
    for (const struct bt_run_queue *run_queue = group->run_queues;
         run_queue != group->run_queues + group->size; run_queue++) {
        if (run_queue->worker->state == BT_BATCHING)
            continue;
        if (bt_run_queue_waiting(run_queue) != BT_NO_PRIORITY)
            count += BT_MAX(1, BT_MIN(BT_LOAD_RELAXED(&run_queue->backlog), MAX_WAKES));
        if (run_queue->offered_priority != BT_NO_PRIORITY)
            count += MAX_WAKES;
    }
    return count;
}

void bt_pool_wake_helpers(struct bt_worker *worker)
{
    for (struct bt_run_queue *run_queue = worker->run_queues; run_queue;
         run_queue = run_queue->next)
        if (has_sleeper(run_queue->group))
            wake_near(run_queue, workers_wanted(run_queue->group));
}

/* ---- Submitting ---- */

static bool needs_no_waking(unsigned state)
{
    return state == BT_SEARCHING || state == BT_BATCHING;
}

/* Prefers a worker that needs no waking, near the one that was used last. */
static struct bt_run_queue *choose_near(struct bt_worker_group *group, atomic_uint *last_index)
{
    struct bt_run_queue *last = &group->run_queues[BT_LOAD_RELAXED(last_index)];
    if (needs_no_waking(BT_LOAD_RELAXED(&last->worker->state)))
        return last;
    for (unsigned rank = 1; rank < group->size; rank++) {
        if (needs_no_waking(BT_LOAD_RELAXED(&bt_neighbour(last, rank)->worker->state))) {
            BT_STORE_RELAXED(last_index, last->neighbours[rank]);
            return bt_neighbour(last, rank);
        }
    }
    return last;
}

struct bt_run_queue *bt_pool_choose_run_queue(const struct bt_node *command)
{
    struct bt_worker_group *group = bt_group_of(command->executor);
    bool is_guest = command->executor != command->queue->executor;
    return choose_near(group, is_guest ? &group->guests_last
                                       : &bt_queue_hints(command->queue)->last_run_queue);
}

bool bt_pool_has_ready_worker(struct bt_sched_queue *queue)
{
    struct bt_run_queue *run_queue =
        choose_near(bt_group_of(queue->executor), &bt_queue_hints(queue)->last_run_queue);
    return needs_no_waking(BT_LOAD_RELAXED(&run_queue->worker->state));
}

bool bt_pool_has_more_urgent(const struct bt_sched_queue *queue)
{
    const struct bt_worker_group *group = bt_group_of(queue->executor);
    for (const struct bt_run_queue *run_queue = group->run_queues;
         run_queue != group->run_queues + group->size; run_queue++)
        if (BT_MAX(bt_run_queue_waiting(run_queue), run_queue->offered_priority) >
            (int)queue->priority)
            return true;
    return false;
}

void bt_pool_hand_over(struct bt_run_queue *run_queue, struct bt_task *task)
{
    /* The command may be gone as soon as it has been pushed. */
    bool is_busy = BT_LOAD_RELAXED(&run_queue->worker->state) == BT_WORKING;
    int level =
        is_busy && bt_may_run_inline(task->node) ? BT_POLL_RAISED_FOR_INLINE : BT_POLL_RAISED;
    bt_run_queue_push(run_queue, task);
    if (!needs_no_waking(run_queue->worker->state) && !wake_near(run_queue, 1))
        bt_pool_raise_polls(run_queue->group, NULL, level);
}
