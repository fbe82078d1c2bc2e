#include "scheduler/pool/search.h"

#include <limits.h>

enum {
    /* Between scans of the whole group, a worker looks only at its own run queue. */
    SCAN_INTERVAL = 20 * BT_MICROSECOND,

    /* How long a command keeps a worker that its equals want: enough to repay warming a cache. */
    TURN = 500 * BT_MICROSECOND,
};

/* Among tasks of one priority: those that nobody else is coming for, then the worker's own. */
enum claim { NEIGHBOURS, OWN, STRANDED, CLAIMS };

struct candidate {
    struct bt_run_queue *run_queue;
    int priority, score;
};

struct scan {
    struct candidate task, range;
};

static void consider(struct candidate *best, struct bt_run_queue *run_queue, int priority,
                     enum claim claim)
{
    int score = priority * CLAIMS + (int)claim;
    if (!best->run_queue || score > best->score)
        *best = (struct candidate){run_queue, priority, score};
}

static void scan_group(struct scan *scan, struct bt_run_queue *own, const struct bt_node *current,
                       uint64_t now)
{
    int priority = bt_run_queue_waiting(own);
    if (priority != BT_NO_PRIORITY)
        consider(&scan->task, own, priority, OWN);

    for (unsigned rank = 1; rank < own->group->size; rank++) {
        struct bt_run_queue *run_queue = bt_neighbour(own, rank);
        if (run_queue->worker->state == BT_BATCHING)
            continue;
        if ((priority = bt_run_queue_waiting(run_queue)) != BT_NO_PRIORITY)
            consider(&scan->task, run_queue, priority,
                     BT_LOAD_RELAXED(&run_queue->worker->seen) + TURN < now ? STRANDED
                                                                            : NEIGHBOURS);
        priority = run_queue->offered_priority;
        if (priority != BT_NO_PRIORITY &&
            (!current || BT_LOAD_RELAXED(&run_queue->offering) != current))
            consider(&scan->range, run_queue, priority, NEIGHBOURS);
    }
}

static struct bt_run_queue *run_queue_after(const struct bt_worker *worker,
                                            const struct bt_run_queue *run_queue)
{
    return run_queue && run_queue->next ? run_queue->next : worker->run_queues;
}

static struct scan scan_groups(struct bt_worker *worker, const struct bt_node *current,
                               uint64_t now)
{
    struct scan scan = {{.priority = BT_NO_PRIORITY}, {.priority = BT_NO_PRIORITY}};
    /* The groups take turns to come first. */
    struct bt_run_queue *first = worker->own.first_among_equals =
        run_queue_after(worker, worker->own.first_among_equals);
    struct bt_run_queue *run_queue = first;
    do
        scan_group(&scan, run_queue, current, now);
    while ((run_queue = run_queue_after(worker, run_queue)) != first);
    worker->own.scan_due = now + SCAN_INTERVAL;
    return scan;
}

static int top_priority(const struct scan *scan)
{
    return BT_MAX(scan->task.priority, scan->range.priority);
}

/* Starting a command comes before joining one. Joining must even out the workers. */
static bool take(const struct scan *scan, unsigned max_runners, struct bt_unit_range *found)
{
    int priority = top_priority(scan);
    if (priority == BT_NO_PRIORITY)
        return false;
    return (scan->task.priority == priority &&
            bt_run_queue_take_task(scan->task.run_queue, priority, max_runners, found)) ||
           (scan->range.priority == priority &&
            bt_run_queue_split_range(scan->range.run_queue, priority, max_runners - 1, found));
}

bool bt_search_sees_work(struct bt_worker *worker)
{
    struct scan scan = scan_groups(worker, NULL, 0);
    return top_priority(&scan) != BT_NO_PRIORITY;
}

int bt_search_rival(struct bt_worker *worker, const struct bt_node *current)
{
    struct scan scan = scan_groups(worker, current, 0);
    return top_priority(&scan);
}

/* Goes straight on to a successor if nothing has a better right; otherwise it joins the queue. */
static bool go_on(struct bt_worker *worker, uint64_t now, struct bt_unit_range *found)
{
    struct bt_task *next = worker->own.next;
    struct bt_sched_queue *queue = next->node->queue;
    struct bt_run_queue *run_queue = bt_run_queue_of(worker, bt_group_of(next->node->executor));
    worker->own.next = NULL;

    int rival = bt_run_queue_waiting(run_queue);
    if (rival < (int)queue->priority && now >= worker->own.scan_due) {
        struct scan scan = scan_groups(worker, NULL, now);
        rival = BT_MAX(scan.task.priority, scan.range.priority - 1);
        if (rival >= (int)queue->priority)
            worker->own.scan_due = 0;
    }
    if (rival >= (int)queue->priority) {
        bt_run_queue_push(run_queue, next);
        return false;
    }
    *found = bt_task_to_range(next);
    return true;
}

/* The short cut for a stream of commands, in a worker that belongs to one group. */
static bool take_own(struct bt_worker *worker, struct bt_unit_range *found)
{
    struct bt_run_queue *run_queue = worker->run_queues;
    int priority = run_queue->next ? BT_NO_PRIORITY : bt_run_queue_waiting(run_queue);
    return priority != BT_NO_PRIORITY &&
           bt_run_queue_take_task(run_queue, priority, UINT_MAX, found);
}

bool bt_search(struct bt_worker *worker, uint64_t now, struct bt_unit_range *found)
{
    if (worker->own.next && go_on(worker, now, found))
        return true;
    if (now < worker->own.scan_due && take_own(worker, found))
        return true;
    struct scan scan = scan_groups(worker, NULL, now);
    return take(&scan, UINT_MAX, found);
}

bool bt_search_better(struct bt_worker *worker, const struct bt_node *current, uint64_t now,
                      uint64_t *turn_ends, struct bt_unit_range *found)
{
    if (now < worker->own.scan_due)
        return false;
    struct scan scan = scan_groups(worker, current, now);
    int rival = top_priority(&scan), own = (int)current->queue->priority;
    if (rival > own)
        return take(&scan, UINT_MAX, found);
    if (rival < own || now < *turn_ends)
        return false;
    *turn_ends = now + TURN;
    return take(&scan, BT_MAX(bt_workers_in(current), 1), found);
}

uint64_t bt_search_turn_end(const struct bt_run_queue *run_queue, uint64_t now)
{
    /* A command that keeps nobody waiting owes the next to arrive no delay. */
    return now + (bt_run_queue_waiting(run_queue) == BT_NO_PRIORITY ? SCAN_INTERVAL : TURN);
}
