#include "scheduler/pool/pool.h"

#include "os/fork.h"
#include "os/thread.h"
#include "scheduler/pool/deferred_wake.h"

#include <stdio.h>

/* Each recruit recruits in turn, so that the waking spreads as a tree. */
enum { MOST_RECRUITS = 2 };

struct bt_crew bt_crew;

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
    bt_worker_main(worker);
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

bool bt_crew_wake(struct bt_worker *worker)
{
    if (worker->state == BT_UNSTARTED && !start(worker))
        return false;
    if (atomic_compare_exchange_strong(&worker->state, &(unsigned){BT_ASLEEP}, BT_SEARCHING))
        bt_futex_wake(&worker->state);
    return true;
}

bool bt_crew_leaves_room(void)
{
    if (bt_crew.size < bt_crew.cpu_count)
        return true;
    unsigned resting = 0;
    for (unsigned i = 0; i < bt_crew.size; i++)
        if (!is_awake(BT_PEEK(&bt_crew.workers[i].state)) &&
            bt_crew.size - ++resting < bt_crew.cpu_count)
            return true;
    return false;
}

/* ---- Recruiting ---- */

/* Wakes the nearest sleepers, so that up to `wanted` members of the seat's team are searching. */
static void recruit_near(const struct bt_seat *seat, unsigned wanted)
{
    unsigned size = seat->team->size;
    for (unsigned rank = 0; rank < size && wanted; rank++)
        wanted -= bt_neighbour(seat, rank)->worker->state == BT_SEARCHING;

    wanted = BT_MIN(wanted, MOST_RECRUITS);
    for (unsigned rank = 0; rank < size && wanted; rank++) {
        struct bt_worker *worker = bt_neighbour(seat, rank)->worker;
        if (!is_awake(worker->state) && bt_crew_wake(worker))
            wanted--;
    }
}

static bool has_sleeper(const struct bt_team *team)
{
    for (unsigned i = 0; i < team->size; i++)
        if (!is_awake(team->seats[i].worker->state))
            return true;
    return false;
}

/* Roughly how many more workers the team could keep busy. */
static unsigned vacancies(const struct bt_team *team)
{
    unsigned count = 0;
    for (const struct bt_seat *seat = team->seats; seat != team->seats + team->size; seat++) {
        if (seat->worker->state == BT_BRISK)
            continue;
        if (bt_seat_waiting(seat) != BT_NO_PRIORITY)
            count += BT_MAX(1, BT_MIN(BT_PEEK(&seat->backlog), MOST_RECRUITS));
        if (seat->offered_priority != BT_NO_PRIORITY)
            count += MOST_RECRUITS;
    }
    return count;
}

void bt_crew_recruit(struct bt_worker *worker)
{
    for (struct bt_seat *seat = worker->seats; seat; seat = seat->next)
        if (has_sleeper(seat->team))
            recruit_near(seat, vacancies(seat->team));
}

/* ---- Submitting ---- */

static bool is_receptive(unsigned state)
{
    return state == BT_SEARCHING || state == BT_BRISK;
}

/* Prefers a worker that needs no waking, near the one that the lane used last. */
static struct bt_seat *choose_seat(struct bt_lane *lane)
{
    struct bt_seat *last = &lane->team->seats[BT_PEEK(&lane->seat)];
    if (is_receptive(BT_PEEK(&last->worker->state)))
        return last;
    for (unsigned rank = 1; rank < lane->team->size; rank++) {
        if (is_receptive(BT_PEEK(&bt_neighbour(last, rank)->worker->state))) {
            BT_POKE(&lane->seat, last->neighbours[rank]);
            return bt_neighbour(last, rank);
        }
    }
    return last;
}

bool bt_crew_is_attentive(struct bt_lane *lane)
{
    return is_receptive(BT_PEEK(&choose_seat(lane)->worker->state));
}

bool bt_crew_has_more_urgent(const struct bt_lane *lane)
{
    const struct bt_team *team = lane->team;
    for (const struct bt_seat *seat = team->seats; seat != team->seats + team->size; seat++)
        if (BT_MAX(bt_seat_waiting(seat), seat->offered_priority) > (int)lane->priority)
            return true;
    return false;
}

static void hand_to(struct bt_seat *seat, struct bt_share *share)
{
    bt_seat_push(seat, share);
    if (!is_receptive(seat->worker->state))
        recruit_near(seat, 1);
}

void bt_crew_hand_over(struct bt_share *share)
{
    hand_to(choose_seat(share->node->lane), share);
}

void bt_crew_submit(struct bt_share *share, struct bt_worker *self)
{
    struct bt_lane *lane = share->node->lane;
    struct bt_seat *seat = self ? bt_seat_of(self, lane->team) : NULL;
    if (seat && !self->own.next) {
        self->own.next = share;
    } else if (seat) {
        bt_seat_push(seat, share); /* it recruits before it runs anything */
    } else {
        seat = choose_seat(lane);
        if (BT_PEEK(&seat->worker->state) != BT_ASLEEP || !bt_park(share))
            hand_to(seat, share);
    }
}
