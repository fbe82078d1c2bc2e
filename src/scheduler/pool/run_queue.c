#include "scheduler/pool/run_queue.h"

#include "os/cpu.h"

#include <stdlib.h>
#include <string.h>

/* How many crowded shares a worker passes over before it gives up. */
enum { MOST_REFUSALS = 8 };

/* The length of a backlog whose nodes still fit the nearest cache. */
enum { MOST_PREFETCHES = 32 };

void bt_seat_clear(struct bt_seat *seat)
{
    size_t start = offsetof(struct bt_seat, inbox);
    memset((char *)seat + start, 0, sizeof *seat - start);
    seat->offered_priority = BT_NO_PRIORITY;
}

/* ---- Shares ---- */

void bt_seat_push(struct bt_seat *seat, struct bt_share *share)
{
    _Atomic(struct bt_chain *) *inbox = &seat->inbox[share->node->lane->priority];
    struct bt_chain *newest = NULL; /* a guess, which saves fetching the line only to read it */
    do
        share->chain.next = newest;
    while (!atomic_compare_exchange_weak(inbox, &newest, &share->chain));
}

static struct bt_share *share_of(struct bt_chain *chain)
{
    return BT_CONTAINER_OF(chain, struct bt_share, chain);
}

static void line_up(struct bt_rota *rota, struct bt_share *share)
{
    unsigned line = share->node->lane->number % BT_TURNS;
    bt_fifo_push(&rota->lines[line], &share->chain);
    rota->occupied |= UINT64_C(1) << line;
}

static struct bt_share *next_in_turn(struct bt_rota *rota)
{
    uint64_t ahead = rota->occupied >> rota->turn << rota->turn;
    unsigned line = __builtin_ctzll(ahead ? ahead : rota->occupied);
    struct bt_share *share = share_of(bt_fifo_pop(&rota->lines[line]));
    if (!rota->lines[line].last)
        rota->occupied &= ~(UINT64_C(1) << line);
    rota->turn = (line + 1) % BT_TURNS;
    return share;
}

static void show_queued(struct bt_seat *seat, int priority, bool queued)
{
    unsigned before = BT_PEEK(&seat->queued), bit = 1U << priority;
    if (queued != ((before & bit) != 0))
        atomic_store_explicit(&seat->queued, before ^ bit, memory_order_release);
}

static void empty_inbox(struct bt_seat *seat, int priority)
{
    if (!BT_PEEK(&seat->inbox[priority]))
        return;
    show_queued(seat, priority, true);

    struct bt_chain *newest = atomic_exchange(&seat->inbox[priority], NULL), *oldest = NULL, *next;
    unsigned backlog = BT_PEEK(&seat->backlog);
    for (; newest; newest = next, backlog++) {
        if (backlog < MOST_PREFETCHES)
            bt_prefetch(BT_CONTAINER_OF(newest, struct bt_node, share.chain), BT_NODE_FOOTPRINT);
        next = newest->next;
        newest->next = oldest;
        oldest = newest;
    }
    for (; oldest; oldest = next) {
        next = oldest->next;
        line_up(&seat->rotas[priority], share_of(oldest));
    }
    BT_POKE(&seat->backlog, backlog);
}

static struct bt_share *pick(struct bt_rota *rota, unsigned crowd)
{
    for (int refusals = 0; rota->occupied && refusals < MOST_REFUSALS; refusals++) {
        struct bt_share *share = next_in_turn(rota);
        if (BT_PEEK(&share->node->runners) < crowd)
            return share;
        line_up(rota, share);
    }
    return NULL;
}

bool bt_seat_take_share(struct bt_seat *seat, int priority, unsigned crowd,
                        struct bt_unit_range *taken)
{
    bt_lock(&seat->lock);
    empty_inbox(seat, priority);
    struct bt_share *share = pick(&seat->rotas[priority], crowd);
    if (share)
        BT_POKE(&seat->backlog, BT_PEEK(&seat->backlog) - 1);
    show_queued(seat, priority, seat->rotas[priority].occupied != 0);
    bt_unlock(&seat->lock);

    if (!share)
        return false;
    *taken = (struct bt_unit_range){share->node, share->first, share->end};
    if (share != &share->node->share)
        free(share);
    return true;
}

/* Leaves the others in their order. */
static bool take_from_line(struct bt_fifo *line, struct bt_chain *wanted)
{
    struct bt_chain *before = line->last;
    for (int passed = 0; before && passed < MOST_REFUSALS; passed++, before = before->next) {
        if (before->next != wanted)
            continue;
        before->next = wanted->next;
        if (line->last == wanted)
            line->last = before == wanted ? NULL : before;
        return true;
    }
    return false;
}

bool bt_seat_withdraw(struct bt_seat *seat, struct bt_node *command)
{
    int priority = (int)command->lane->priority;
    unsigned line = command->lane->number % BT_TURNS;
    struct bt_rota *rota = &seat->rotas[priority];
    bt_lock(&seat->lock);
    empty_inbox(seat, priority);
    bool taken = take_from_line(&rota->lines[line], &command->share.chain);
    if (taken) {
        BT_POKE(&seat->backlog, BT_PEEK(&seat->backlog) - 1);
        if (!rota->lines[line].last)
            rota->occupied &= ~(UINT64_C(1) << line);
        show_queued(seat, priority, rota->occupied != 0);
    }
    bt_unlock(&seat->lock);
    return taken;
}

/* ---- Ranges ---- */

static void withdraw_offer_if_empty(struct bt_seat *seat)
{
    if (seat->range.first == seat->range.end && BT_PEEK(&seat->offered_priority) != BT_NO_PRIORITY)
        BT_POKE(&seat->offered_priority, BT_NO_PRIORITY);
}

void bt_seat_open(struct bt_seat *seat, struct bt_unit_range range)
{
    bt_lock(&seat->lock);
    seat->range = range;
    seat->range_done = 0;
    BT_POKE(&seat->offering, range.node);
    seat->offered_priority = (int)range.node->lane->priority;
    bt_unlock(&seat->lock);
}

bool bt_seat_claim(struct bt_seat *seat, uint64_t most, uint64_t done, struct bt_slice *slice,
                   uint64_t *left)
{
    bt_lock(&seat->lock);
    seat->range_done = done;
    slice->first = seat->range.first;
    slice->count = BT_MIN(most, seat->range.end - seat->range.first);
    seat->range.first += slice->count;
    *left = seat->range.end - seat->range.first;
    withdraw_offer_if_empty(seat);
    bt_unlock(&seat->lock);
    return slice->count > 0;
}

struct bt_unit_range bt_seat_close(struct bt_seat *seat)
{
    bt_lock(&seat->lock);
    struct bt_unit_range rest = seat->range;
    seat->range = (struct bt_unit_range){0};
    withdraw_offer_if_empty(seat);
    bt_unlock(&seat->lock);
    return rest;
}

bool bt_seat_split_range(struct bt_seat *seat, int priority, unsigned crowd,
                         struct bt_unit_range *taken)
{
    bt_lock(&seat->lock);
    struct bt_unit_range *range = &seat->range;
    bool splits = BT_PEEK(&seat->offered_priority) == priority && range->node->runners < crowd;
    if (splits) {
        uint64_t grain = bt_grain(range->node);
        uint64_t kept = bt_divide_up(range->end - range->first, grain) / 2 * grain;
        *taken = (struct bt_unit_range){range->node, range->first + kept, range->end};
        bt_node_retain(range->node);
        range->end = taken->first;
        withdraw_offer_if_empty(seat);
    }
    bt_unlock(&seat->lock);
    return splits;
}

uint64_t bt_seat_progress(struct bt_seat *seat, const struct bt_node *node)
{
    bt_lock(&seat->lock);
    uint64_t done = seat->range.node == node ? seat->range_done : 0;
    bt_unlock(&seat->lock);
    return done;
}
