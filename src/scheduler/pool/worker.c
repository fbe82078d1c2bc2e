/* A worker's life: find a range of units, run it slice by slice, and rest when there is none. */
#include "os/cpu.h"
#include "os/floating_point.h"
#include "scheduler/graph/graph.h"
#include "scheduler/graph/observer.h"
#include "scheduler/pool/search.h"
#include "scheduler/pool/watchdog.h"

#include <stdlib.h>

enum {
    /* Slices are sized by time, from the speed of the one before. Since cheap units may be followed
     * by costly ones, a slice holds more than a few only where it would otherwise be very short. */
    SLICE = 25 * BT_MICROSECOND,
    SHORTEST_SLICE = 5 * BT_MICROSECOND,
    FEW_GRAINS = 16,
    SLICE_GROWTH = 16,

    /* A worker is BRISK while its commands, and its backlog as a whole, are shorter than these. */
    BRISK_COMMAND = 16 * BT_MICROSECOND,
    BRISK_BACKLOG = 100 * BT_MICROSECOND,
    SLOWEST_PACE = 8 * BRISK_COMMAND, /* from which it takes 8 short commands to become BRISK */

    DAWDLE = 3 * BT_MICROSECOND,
    WORTHWHILE_BATCH = 6,
    EAGER_SPELL = 100,

    LEAST_PATIENCE = 3 * BT_MICROSECOND,
    MOST_PATIENCE = 100 * BT_MICROSECOND,
};

/* A worker's stay in one command. */
struct visit {
    struct bt_worker *worker;
    struct bt_seat *seat;
    struct bt_node *node;
    uint64_t began, now, done;
};

static void note_time(struct visit *visit)
{
    visit->now = bt_now();
    BT_POKE(&visit->worker->seen, visit->now);
}

/* ---- Asking for help ---- */

static bool can_be_brisk(const struct bt_worker *worker, const struct bt_seat *seat)
{
    uint64_t pace = worker->own.pace;
    return pace < BRISK_COMMAND && pace * BT_PEEK(&seat->backlog) < BRISK_BACKLOG;
}

static bool has_surplus(const struct bt_worker *worker)
{
    for (const struct bt_seat *seat = worker->seats; seat; seat = seat->next)
        if (bt_seat_waiting(seat) != BT_NO_PRIORITY || seat->offered_priority != BT_NO_PRIORITY)
            return true;
    return false;
}

/* Keeps invariant (11) before a slice, which may never return. */
static void provide_for_the_rest(const struct visit *visit)
{
    struct bt_worker *worker = visit->worker;
    unsigned before = worker->state;
    bool brisk = can_be_brisk(worker, visit->seat) && (before == BT_BRISK || bt_sentry_start());
    unsigned after = brisk ? BT_BRISK : BT_WORKING;
    if (after != before)
        worker->state = after;
    if (after != before && brisk)
        bt_sentry_alert();
    if (after != before || (!brisk && has_surplus(worker)))
        bt_crew_recruit(worker);
}

/* What the whole command would take on this worker alone, going by the units done so far. */
static uint64_t estimate(const struct visit *visit)
{
    uint64_t elapsed = visit->now - visit->began;
    if (elapsed >= SLOWEST_PACE || visit->done == visit->node->units || !visit->done)
        return BT_MIN(elapsed, SLOWEST_PACE);
    double whole = (double)elapsed / (double)visit->done * (double)visit->node->units;
    return (uint64_t)BT_MIN(whole, (double)SLOWEST_PACE);
}

/* ---- Running ---- */

static void run_slice(struct visit *visit, struct bt_slice *slice)
{
    struct bt_node *node = visit->node;
    provide_for_the_rest(visit);
    slice->scratch = &visit->worker->own.scratch;
    slice->worker = visit->seat - visit->seat->team->seats;
    slice->worker_count = visit->seat->team->size;
    visit->done += bt_node_run(node, slice);
    if (node->work->flags & BT_WORK_RUNS_HOST_CODE)
        bt_reset_floating_point();
    note_time(visit);
}

/* In grains, after `last` of them took `elapsed`, with `left` to go. */
static uint64_t next_slice_size(uint64_t last, uint64_t elapsed, uint64_t left)
{
    double per_nanosecond = (double)last / (double)BT_MAX(elapsed, 1);
    uint64_t shortest = (uint64_t)(per_nanosecond * SHORTEST_SLICE);
    uint64_t timed = (uint64_t)(per_nanosecond * SLICE);
    /* Half is left for thieves, so that the workers finish together. */
    uint64_t size = BT_MAX(shortest, BT_MIN(BT_MIN(timed, FEW_GRAINS), left / 2));
    return BT_MAX(1, BT_MIN(size, last * SLICE_GROWTH));
}

static bool can_leave_range(struct bt_worker *worker)
{
    return worker->own.spare || (worker->own.spare = malloc(sizeof *worker->own.spare));
}

static void leave_for_later(struct visit *visit, struct bt_unit_range rest)
{
    struct bt_share *share = visit->worker->own.spare;
    visit->worker->own.spare = NULL;
    *share = (struct bt_share){.node = rest.node, .first = rest.first, .end = rest.end};
    bt_node_retain(rest.node);
    bt_seat_push(visit->seat, share);
}

/* Runs a range while others may split it. Returns true if it gave way to `better`. */
static bool run_in_slices(struct visit *visit, struct bt_unit_range range,
                          struct bt_unit_range *better)
{
    struct bt_worker *worker = visit->worker;
    struct bt_node *node = visit->node;
    uint64_t grain = bt_grain(node), grains = 1, left;
    uint64_t turn_ends = bt_search_turn_end(visit->seat, visit->now);
    struct bt_slice slice;
    bool gives_way = false;

    bt_seat_open(visit->seat, range);
    while (!gives_way && bt_seat_claim(visit->seat, grains * grain, visit->done, &slice, &left)) {
        uint64_t slice_began = visit->now;
        run_slice(visit, &slice);
        if (node->stop || !left)
            break;
        grains = next_slice_size(grains, visit->now - slice_began, left / grain);
        if (visit->now - visit->began > SHORTEST_SLICE)
            worker->own.pace = BT_MAX(worker->own.pace, estimate(visit));
        gives_way = can_leave_range(worker) &&
                    bt_search_better(worker, node, visit->now, &turn_ends, better);
    }
    struct bt_unit_range rest = bt_seat_close(visit->seat);
    if (gives_way && rest.first < rest.end)
        leave_for_later(visit, rest);
    return gives_way;
}

__attribute__((noinline)) static void set_pinned(struct bt_worker *worker, bool pinned)
{
    struct bt_cpu_set own_cpu = {0};
    CPU_SET_S(worker->processor.cpu, sizeof own_cpu, own_cpu.parts);
    bt_bind_thread(pinned ? &own_cpu : &worker->processor.range);
    worker->own.pinned = pinned;
}

/* Only a command of one slice can be an heir: two workers must not bequeath to it at once. */
static void let_go_of_last(struct bt_worker *worker, struct bt_node *heir)
{
    struct bt_node *last = worker->own.last;
    if (!last)
        return;
    worker->own.last = NULL;
    bool inherits = heir && heir->owner == last->owner && heir->units <= bt_grain(heir);
    last->owner->let_go(last, inherits ? heir : NULL);
    bt_node_release(last);
}

/* Uses up the worker's reference. `may_go_on` lets it keep a successor for itself. */
static void leave(const struct visit *visit, bool may_go_on)
{
    struct bt_worker *worker = visit->worker;
    struct bt_node *node = visit->node;
    bool postpones = BT_PEEK(&worker->state) == BT_BRISK && node->owner->let_go;
    struct bt_wave wave = {.worker = may_go_on ? worker : NULL,
                           .postponable = postpones ? node : NULL};
    if (bt_observer)
        bt_observer->ran(node, visit->began, visit->done);
    bt_node_leave(node, visit->done, visit->now, &wave);
    bt_wave_run(&wave);
    if (postpones && !wave.postponable)
        worker->own.last = node;
    else
        bt_node_release(node);
}

/* Uses up `*range`. Returns true if it has put the next one there. */
static bool run(struct bt_worker *worker, struct bt_unit_range *range)
{
    struct bt_node *node = range->node;
    struct bt_team *team = node->lane->team;
    struct visit visit = {.worker = worker, .seat = bt_seat_of(worker, team), .node = node};
    if (!team->is_whole && !worker->own.pinned)
        set_pinned(worker, true);
    worker->own.last_team_was_whole = team->is_whole;
    worker->own.may_spin = node->lane->may_spin;

    /* The clock is a large part of a tiny command, and the last reading serves to size slices. */
    if (node->timed || bt_observer)
        note_time(&visit);
    visit.began = visit.now = BT_PEEK(&worker->seen);
    if (!bt_node_enter(node, visit.now)) {
        bt_node_release(node);
        return false;
    }

    bt_lane_look_ahead(node);
    let_go_of_last(worker, node);
    worker->own.batch++;

    bool has_next = false;
    if (node->units > bt_grain(node))
        has_next = run_in_slices(&visit, *range, range);
    else
        run_slice(&visit, &(struct bt_slice){.count = node->units});
    worker->own.pace = BT_MAX(estimate(&visit), worker->own.pace * 3 / 4);

    leave(&visit, !has_next);
    return has_next;
}

/* ---- Resting ---- */

/* A worker that runs each command the moment it is enqueued takes cache lines from the enqueuing
 * thread one by one, and slows it severalfold. So one that has caught up with a stream lets a batch
 * gather. If none does, someone is waiting for each command, and it does not try again for long. */
static void dawdle(struct bt_worker *worker)
{
    struct bt_worker_own *own = &worker->own;
    if (own->dawdled && own->batch < WORTHWHILE_BATCH)
        own->eager_for = EAGER_SPELL;
    own->batch = 0;
    own->dawdled = !own->eager_for && own->may_spin && worker->state == BT_BRISK;
    own->eager_for -= own->eager_for > 0;
    for (uint64_t until = own->dawdled ? bt_deadline_in(DAWDLE) : 0; until && bt_now() < until;)
        bt_relax();
}

static bool spin_for_work(struct bt_worker *worker, struct bt_unit_range *found)
{
    let_go_of_last(worker, NULL);
    dawdle(worker);
    if (worker->state != BT_BRISK)
        worker->state = BT_SEARCHING;
    uint64_t now = bt_now(), until = now + worker->own.patience;
    while (worker->own.may_spin && now < until) {
        if (bt_crew_leaves_room())
            bt_relax();
        else
            sched_yield(); /* the thread that will bring more work may need this very CPU */
        BT_POKE(&worker->seen, now = bt_now());
        if (bt_search(worker, now, found))
            return true;
    }
    return false;
}

static void sleep_until_woken(struct bt_worker *worker)
{
    bt_scratch_trim(&worker->own.scratch);
    if (worker->own.pinned && worker->own.last_team_was_whole)
        set_pinned(worker, false);
    uint64_t began = bt_now();
    worker->state = BT_ASLEEP;
    if (bt_search_has_prospect(worker))
        worker->state = BT_SEARCHING;
    while (worker->state == BT_ASLEEP)
        bt_futex_wait(&worker->state, BT_ASLEEP, BT_NEVER);

    /* Spinning is worth it if it would have saved this sleep, or nearly. */
    uint64_t now = bt_now();
    bool was_brief = now - began < 2 * MOST_PATIENCE;
    worker->own.patience = was_brief ? MOST_PATIENCE : LEAST_PATIENCE;
    if (!was_brief)
        worker->own.pace = SLOWEST_PACE;
    BT_POKE(&worker->seen, now);
}

void bt_worker_main(void *argument)
{
    struct bt_worker *worker = argument;
    worker->own.pace = SLOWEST_PACE;
    set_pinned(worker, false);
    for (struct bt_unit_range range;;) {
        if (bt_search(worker, BT_PEEK(&worker->seen), &range) || spin_for_work(worker, &range)) {
            while (run(worker, &range))
                ;
        } else {
            sleep_until_woken(worker);
        }
    }
}
