#include "scheduler/pool/run_queue.h"

#include "os/cpu.h"

#include <stdlib.h>
#include <string.h>

/* How many tasks with enough workers a worker passes over before it gives up. */
enum { MAX_REFUSALS = 8 };

/* The length of a backlog whose nodes still fit the nearest cache. */
enum { MAX_PREFETCHES = 32 };

void bt_run_queue_clear(struct bt_run_queue *run_queue)
{
    size_t start = offsetof(struct bt_run_queue, inbox);
    memset((char *)run_queue + start, 0, sizeof *run_queue - start);
    run_queue->offered_priority = BT_NO_PRIORITY;
}

/* ---- Tasks ---- */

void bt_run_queue_push(struct bt_run_queue *run_queue, struct bt_task *task)
{
    _Atomic(struct bt_chain *) *inbox = &run_queue->inbox[task->node->queue->priority];
    struct bt_chain *newest = NULL; /* a guess, which saves fetching the line only to read it */
    do
        task->chain.next = newest;
    while (!atomic_compare_exchange_weak(inbox, &newest, &task->chain));
}

static struct bt_task *task_of(struct bt_chain *chain)
{
    return BT_CONTAINER_OF(chain, struct bt_task, chain);
}

static void line_up(struct bt_round_robin *round_robin, struct bt_task *task)
{
    unsigned line = task->node->queue->number % BT_TURNS;
    bt_fifo_push(&round_robin->lines[line], &task->chain);
    round_robin->occupied |= UINT64_C(1) << line;
}

static struct bt_task *next_in_turn(struct bt_round_robin *round_robin)
{
    uint64_t ahead = round_robin->occupied >> round_robin->turn << round_robin->turn;
    unsigned line = __builtin_ctzll(ahead ? ahead : round_robin->occupied);
    struct bt_task *task = task_of(bt_fifo_pop(&round_robin->lines[line]));
    if (!round_robin->lines[line].last)
        round_robin->occupied &= ~(UINT64_C(1) << line);
    round_robin->turn = (line + 1) % BT_TURNS;
    return task;
}

static void show_queued(struct bt_run_queue *run_queue, int priority, bool queued)
{
    unsigned before = BT_LOAD_RELAXED(&run_queue->queued), bit = 1U << priority;
    if (queued != ((before & bit) != 0))
        atomic_store_explicit(&run_queue->queued, before ^ bit, memory_order_release);
}

static void empty_inbox(struct bt_run_queue *run_queue, int priority)
{
    if (!BT_LOAD_RELAXED(&run_queue->inbox[priority]))
        return;
    show_queued(run_queue, priority, true);

    struct bt_chain *newest = atomic_exchange(&run_queue->inbox[priority], NULL), *oldest = NULL,
                    *next;
    unsigned backlog = BT_LOAD_RELAXED(&run_queue->backlog);
    for (; newest; newest = next, backlog++) {
        if (backlog < MAX_PREFETCHES)
            bt_prefetch(BT_CONTAINER_OF(newest, struct bt_node, executor_state), BT_NODE_FOOTPRINT);
        next = newest->next;
        newest->next = oldest;
        oldest = newest;
    }
    for (; oldest; oldest = next) {
        next = oldest->next;
        line_up(&run_queue->round_robins[priority], task_of(oldest));
    }
    BT_STORE_RELAXED(&run_queue->backlog, backlog);
}

/* It gets its turn however many workers its command has: those may be waiting for it. */
static bool is_suspension(const struct bt_task *task)
{
    if (task == &bt_pool_state(task->node)->task)
        return false;
    const struct bt_partial_task *partial =
        BT_CONTAINER_OF(task, const struct bt_partial_task, task);
    return partial->first == partial->end;
}

static struct bt_task *pick(struct bt_round_robin *round_robin, unsigned max_runners)
{
    for (int refusals = 0; round_robin->occupied && refusals < MAX_REFUSALS; refusals++) {
        struct bt_task *task = next_in_turn(round_robin);
        if (bt_workers_in(task->node) < max_runners || is_suspension(task))
            return task;
        line_up(round_robin, task);
    }
    return NULL;
}

bool bt_run_queue_take_task(struct bt_run_queue *run_queue, int priority, unsigned max_runners,
                            struct bt_unit_range *taken)
{
    bt_lock(&run_queue->lock);
    empty_inbox(run_queue, priority);
    struct bt_task *task = pick(&run_queue->round_robins[priority], max_runners);
    if (task)
        BT_STORE_RELAXED(&run_queue->backlog, BT_LOAD_RELAXED(&run_queue->backlog) - 1);
    show_queued(run_queue, priority, run_queue->round_robins[priority].occupied != 0);
    bt_unlock(&run_queue->lock);

    if (task)
        *taken = bt_task_to_range(task);
    return task != NULL;
}

/* Leaves the others in their order. */
static bool take_from_line(struct bt_fifo *line, struct bt_chain *wanted)
{
    struct bt_chain *before = line->last;
    for (int passed = 0; before && passed < MAX_REFUSALS; passed++, before = before->next) {
        if (before->next != wanted)
            continue;
        before->next = wanted->next;
        if (line->last == wanted)
            line->last = before == wanted ? NULL : before;
        return true;
    }
    return false;
}

bool bt_run_queue_withdraw(struct bt_run_queue *run_queue, struct bt_node *command)
{
    int priority = (int)command->queue->priority;
    unsigned line = command->queue->number % BT_TURNS;
    struct bt_round_robin *round_robin = &run_queue->round_robins[priority];
    bt_lock(&run_queue->lock);
    empty_inbox(run_queue, priority);
    bool taken = take_from_line(&round_robin->lines[line], &bt_pool_state(command)->task.chain);
    if (taken) {
        BT_STORE_RELAXED(&run_queue->backlog, BT_LOAD_RELAXED(&run_queue->backlog) - 1);
        if (!round_robin->lines[line].last)
            round_robin->occupied &= ~(UINT64_C(1) << line);
        show_queued(run_queue, priority, round_robin->occupied != 0);
    }
    bt_unlock(&run_queue->lock);
    return taken;
}

/* ---- Ranges ---- */

static void withdraw_offer_if_empty(struct bt_run_queue *run_queue)
{
    if (run_queue->range.first == run_queue->range.end &&
        BT_LOAD_RELAXED(&run_queue->offered_priority) != BT_NO_PRIORITY)
        BT_STORE_RELAXED(&run_queue->offered_priority, BT_NO_PRIORITY);
}

void bt_run_queue_open(struct bt_run_queue *run_queue, struct bt_unit_range range)
{
    bt_lock(&run_queue->lock);
    assert(!run_queue->range.node && range.first < range.end); /* (10) */
    run_queue->range = range;
    run_queue->range_done = 0;
    BT_STORE_RELAXED(&run_queue->offering, range.node);
    run_queue->offered_priority = (int)range.node->queue->priority;
    bt_unlock(&run_queue->lock);
}

bool bt_run_queue_claim(struct bt_run_queue *run_queue, uint64_t max_units, uint64_t done,
                        struct bt_chunk *chunk, uint64_t *left)
{
    bt_lock(&run_queue->lock);
    run_queue->range_done = done;
    chunk->first = run_queue->range.first;
    chunk->count = BT_MIN(max_units, run_queue->range.end - run_queue->range.first);
    run_queue->range.first += chunk->count;
    *left = run_queue->range.end - run_queue->range.first;
    withdraw_offer_if_empty(run_queue);
    bt_unlock(&run_queue->lock);
    return chunk->count > 0;
}

struct bt_unit_range bt_run_queue_close(struct bt_run_queue *run_queue)
{
    bt_lock(&run_queue->lock);
    struct bt_unit_range rest = run_queue->range;
    run_queue->range = (struct bt_unit_range){0};
    withdraw_offer_if_empty(run_queue);
    bt_unlock(&run_queue->lock);
    return rest;
}

bool bt_run_queue_split_range(struct bt_run_queue *run_queue, int priority, unsigned max_runners,
                              struct bt_unit_range *taken)
{
    bt_lock(&run_queue->lock);
    struct bt_unit_range *range = &run_queue->range;
    bool splits = BT_LOAD_RELAXED(&run_queue->offered_priority) == priority &&
                  bt_workers_in(range->node) < max_runners;
    if (splits) {
        uint64_t grain = bt_grain(range->node);
        uint64_t kept = bt_divide_up(range->end - range->first, grain) / 2 * grain;
        *taken = (struct bt_unit_range){range->node, range->first + kept, range->end};
        bt_node_retain(range->node);
        range->end = taken->first;
        withdraw_offer_if_empty(run_queue);
    }
    bt_unlock(&run_queue->lock);
    return splits;
}

uint64_t bt_run_queue_progress(struct bt_run_queue *run_queue, const struct bt_node *node)
{
    bt_lock(&run_queue->lock);
    uint64_t done = run_queue->range.node == node ? run_queue->range_done : 0;
    bt_unlock(&run_queue->lock);
    return done;
}
