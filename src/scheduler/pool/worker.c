#include "scheduler/pool/worker.h"

#include "os/cpu.h"
#include "os/floating_point.h"
#include "scheduler/graph/graph.h"
#include "scheduler/graph/observer.h"
#include "scheduler/pool/search.h"
#include "scheduler/pool/watchdog.h"

#include <stdlib.h>

enum {
    /* Chunks are sized by time, from the speed of the one before. Since cheap units may be followed
     * by costly ones, a chunk holds more than a few only where it would otherwise be very short. */
    CHUNK = 25 * BT_MICROSECOND,
    SHORTEST_CHUNK = 5 * BT_MICROSECOND,
    FEW_GRAINS = 16,
    CHUNK_GROWTH = 16,

    /* A worker is BATCHING while its commands, and its whole backlog, are shorter than these. */
    BATCHING_COMMAND = 16 * BT_MICROSECOND,
    BATCHING_BACKLOG = 100 * BT_MICROSECOND,
    MAX_COMMAND_TIME = 8 * BATCHING_COMMAND, /* 8 short commands away from BATCHING */

    BACK_OFF = 3 * BT_MICROSECOND,
    WORTHWHILE_BATCH = 6,
    BACK_OFF_PAUSE = 100,

    MIN_SPIN_BUDGET = 3 * BT_MICROSECOND,
    MAX_SPIN_BUDGET = 100 * BT_MICROSECOND,
};

/* A worker's time in one command, from entering to leaving. */
struct execution {
    struct bt_worker *worker;
    struct bt_run_queue *run_queue;
    struct bt_node *node;
    uint64_t began, now, done;
};

static void note_time(struct execution *execution)
{
    execution->now = bt_now();
    BT_STORE_RELAXED(&execution->worker->seen, execution->now);
}

/* ---- Asking for help ---- */

static bool can_batch(const struct bt_worker *worker, const struct bt_run_queue *run_queue)
{
    uint64_t command_time = worker->own.command_time;
    return command_time < BATCHING_COMMAND &&
           command_time * BT_LOAD_RELAXED(&run_queue->backlog) < BATCHING_BACKLOG;
}

static bool has_surplus(const struct bt_worker *worker)
{
    for (const struct bt_run_queue *run_queue = worker->run_queues; run_queue;
         run_queue = run_queue->next)
        if (bt_run_queue_waiting(run_queue) != BT_NO_PRIORITY ||
            run_queue->offered_priority != BT_NO_PRIORITY)
            return true;
    return false;
}

/* Keeps invariant (11) before a chunk, which may never return. */
static void arrange_help(const struct execution *execution)
{
    struct bt_worker *worker = execution->worker;
    unsigned before = worker->state;
    bool batching =
        can_batch(worker, execution->run_queue) && (before == BT_BATCHING || bt_watchdog_start());
    unsigned after = batching ? BT_BATCHING : BT_WORKING;
    if (after != before)
        worker->state = after;
    if (after != before && batching)
        bt_watchdog_alert();
    if (after != before || (!batching && has_surplus(worker)))
        bt_pool_wake_helpers(worker);
}

/* What the whole command would take on this worker alone, going by the units done so far. */
static uint64_t estimate(const struct execution *execution)
{
    uint64_t elapsed = execution->now - execution->began;
    if (elapsed >= MAX_COMMAND_TIME || execution->done == execution->node->units ||
        !execution->done)
        return BT_MIN(elapsed, MAX_COMMAND_TIME);
    double whole = (double)elapsed / (double)execution->done * (double)execution->node->units;
    return (uint64_t)BT_MIN(whole, (double)MAX_COMMAND_TIME);
}

/* ---- Running ---- */

static void run_chunk(struct execution *execution, struct bt_chunk *chunk)
{
    struct bt_node *node = execution->node;
    chunk->scratch = &execution->worker->own.scratch;
    chunk->worker = execution->run_queue - execution->run_queue->group->run_queues;
    chunk->worker_count = execution->run_queue->group->size;
    assert(execution->worker->state >= BT_WORKING); /* (11): nobody counts on its searching */
    execution->done += bt_node_run(node, chunk);
    if (bt_pool_work(node)->runs_host_code)
        bt_reset_floating_point();
    note_time(execution);
}

/* In grains, after `last` of them took `elapsed`, with `left` to go. */
static uint64_t next_chunk_size(uint64_t last, uint64_t elapsed, uint64_t left)
{
    double per_nanosecond = (double)last / (double)BT_MAX(elapsed, 1);
    uint64_t shortest = (uint64_t)(per_nanosecond * SHORTEST_CHUNK);
    uint64_t timed = (uint64_t)(per_nanosecond * CHUNK);
    /* Half is left for thieves, so that the workers finish together. */
    uint64_t size = BT_MAX(shortest, BT_MIN(BT_MIN(timed, FEW_GRAINS), left / 2));
    return BT_MAX(1, BT_MIN(size, last * CHUNK_GROWTH));
}

static bool can_leave_range(struct bt_worker *worker)
{
    return worker->own.spare || (worker->own.spare = malloc(sizeof *worker->own.spare));
}

static void leave_for_later(struct execution *execution, struct bt_unit_range rest)
{
    struct bt_partial_task *partial = execution->worker->own.spare;
    execution->worker->own.spare = NULL;
    *partial = (struct bt_partial_task){{.node = rest.node}, rest.first, rest.end};
    bt_node_retain(rest.node);
    bt_run_queue_push(execution->run_queue, &partial->task);
}

/* Runs a range while others may split it. Returns true if it gave way to `better`. */
static bool run_in_chunks(struct execution *execution, struct bt_unit_range range,
                          struct bt_unit_range *better)
{
    struct bt_worker *worker = execution->worker;
    struct bt_node *node = execution->node;
    uint64_t grain = bt_grain(node), grains = 1, left;
    uint64_t turn_ends = bt_search_turn_end(execution->run_queue, execution->now);
    struct bt_chunk chunk;
    bool gives_way = false;

    bt_run_queue_open(execution->run_queue, range);
    while (!gives_way && bt_run_queue_claim(execution->run_queue, grains * grain, execution->done,
                                            &chunk, &left)) {
        uint64_t chunk_began = execution->now;
        arrange_help(execution);
        run_chunk(execution, &chunk);
        if (node->stop || !left)
            break;
        grains = next_chunk_size(grains, execution->now - chunk_began, left / grain);
        if (execution->now - execution->began > SHORTEST_CHUNK)
            worker->own.command_time = BT_MAX(worker->own.command_time, estimate(execution));
        gives_way = can_leave_range(worker) &&
                    bt_search_better(worker, node, execution->now, &turn_ends, better);
    }
    struct bt_unit_range rest = bt_run_queue_close(execution->run_queue);
    if (gives_way && rest.first < rest.end)
        leave_for_later(execution, rest);
    return gives_way;
}

__attribute__((noinline)) static void set_pinned(struct bt_worker *worker, bool pinned)
{
    struct bt_cpu_set own_cpu = {0};
    CPU_SET_S(worker->processor.cpu, sizeof own_cpu, own_cpu.parts);
    bt_bind_thread(pinned ? &own_cpu : &worker->processor.range);
    worker->own.pinned = pinned;
}

/* Only a command of one chunk can be a recipient: two workers must not add to it at once. */
static void release_last(struct bt_worker *worker, struct bt_node *recipient)
{
    struct bt_node *last = worker->own.last;
    if (!last)
        return;
    worker->own.last = NULL;
    bool transfers =
        recipient && recipient->owner == last->owner && recipient->units <= bt_grain(recipient);
    last->owner->release_resources(last, transfers ? recipient : NULL);
    bt_node_release(last);
}

/* Uses up the worker's reference. `may_go_on` lets it keep a successor for itself. */
static void leave(const struct execution *execution, bool may_go_on)
{
    struct bt_worker *worker = execution->worker;
    struct bt_node *node = execution->node;
    bool postpones =
        BT_LOAD_RELAXED(&worker->state) == BT_BATCHING && node->owner->release_resources;
    struct bt_worklist worklist = {.ops = node->executor->ops,
                                   .local = may_go_on ? worker : NULL,
                                   .postponable = postpones ? node : NULL};
    if (bt_observer)
        bt_observer->ran(node, execution->began, execution->done);
    bt_node_leave(node, execution->done, execution->now, &worklist);
    bt_worklist_run(&worklist);
    if (postpones && !worklist.postponable)
        worker->own.last = node;
    else
        bt_node_release(node);
}

/* Uses up `*range`. Returns true if it has put the next one there. */
static bool run(struct bt_worker *worker, struct bt_unit_range *range)
{
    struct bt_node *node = range->node;
    struct bt_worker_group *group = bt_group_of(node->executor);
    struct execution execution = {
        .worker = worker, .run_queue = bt_run_queue_of(worker, group), .node = node};
    if (!group->is_whole && !worker->own.pinned)
        set_pinned(worker, true);
    worker->own.last_group_was_whole = group->is_whole;
    worker->own.may_spin = node->queue->may_spin;

    /* First, so that whoever sees the command running does not count on this worker. */
    bool is_one_chunk = node->units <= bt_grain(node);
    if (is_one_chunk)
        arrange_help(&execution);

    /* The clock is a large part of a tiny command, and the last reading serves to size chunks. */
    if (node->timed || bt_observer)
        note_time(&execution);
    execution.began = execution.now = BT_LOAD_RELAXED(&worker->seen);
    if (!bt_node_enter(node, execution.now)) {
        bt_node_release(node);
        return false;
    }

    bt_sched_queue_look_ahead(node);
    release_last(worker, node);
    worker->own.batch++;

    bool has_next = false;
    if (is_one_chunk)
        run_chunk(&execution, &(struct bt_chunk){.count = node->units});
    else
        has_next = run_in_chunks(&execution, *range, range);
    worker->own.command_time = BT_MAX(estimate(&execution), worker->own.command_time * 3 / 4);

    leave(&execution, !has_next);
    return has_next;
}

/* ---- Resting ---- */

/* A worker that runs each command the moment it is enqueued takes cache lines from the enqueuing
 * thread one by one, and slows it severalfold. So one that has caught up with a stream lets a batch
 * gather. If none does, someone is waiting for each command, and it does not try again for long. */
static void back_off(struct bt_worker *worker)
{
    struct bt_worker_own *own = &worker->own;
    if (own->backed_off && own->batch < WORTHWHILE_BATCH)
        own->eager_for = BACK_OFF_PAUSE;
    own->batch = 0;
    own->backed_off = !own->eager_for && own->may_spin && worker->state == BT_BATCHING;
    own->eager_for -= own->eager_for > 0;
    for (uint64_t until = own->backed_off ? bt_deadline_in(BACK_OFF) : 0;
         until && bt_now() < until;)
        bt_relax();
}

static bool spin_for_work(struct bt_worker *worker, struct bt_unit_range *found)
{
    release_last(worker, NULL);
    back_off(worker);
    if (worker->state != BT_BATCHING)
        worker->state = BT_SEARCHING;
    uint64_t now = bt_now(), until = now + worker->own.spin_budget;
    while (worker->own.may_spin && now < until) {
        if (bt_pool_has_free_cpu())
            bt_relax();
        else
            sched_yield(); /* the thread that will bring more work may need this very CPU */
        BT_STORE_RELAXED(&worker->seen, now = bt_now());
        if (bt_search(worker, now, found))
            return true;
    }
    return false;
}

static void sleep_until_woken(struct bt_worker *worker)
{
    bt_scratch_trim(&worker->own.scratch);
    if (worker->own.pinned && worker->own.last_group_was_whole)
        set_pinned(worker, false);
    uint64_t began = bt_now();
    assert(!worker->own.next && !worker->own.last); /* (11) */
    worker->state = BT_ASLEEP;
    if (bt_search_sees_work(worker))
        worker->state = BT_SEARCHING;
    while (worker->state == BT_ASLEEP)
        bt_futex_wait(&worker->state, BT_ASLEEP, BT_NEVER);

    /* Spinning is worth it if it would have saved this sleep, or nearly. */
    uint64_t now = bt_now();
    bool was_brief = now - began < 2 * MAX_SPIN_BUDGET;
    worker->own.spin_budget = was_brief ? MAX_SPIN_BUDGET : MIN_SPIN_BUDGET;
    if (!was_brief)
        worker->own.command_time = MAX_COMMAND_TIME;
    BT_STORE_RELAXED(&worker->seen, now);
}

void bt_worker_main(struct bt_worker *worker)
{
    worker->own.command_time = MAX_COMMAND_TIME;
    set_pinned(worker, false);
    for (struct bt_unit_range range;;) {
        if (bt_search(worker, BT_LOAD_RELAXED(&worker->seen), &range) ||
            spin_for_work(worker, &range)) {
            while (run(worker, &range))
                ;
        } else {
            sleep_until_woken(worker);
        }
    }
}
