/* A seat is a worker's place in a team, with the team's work that waits at that worker.
 *
 * (10) Every unit of an unblocked command that is not over lies in exactly one place: a share, the
 *      open range of a seat, or a slice that a worker has claimed. Any member of the team may take
 *      a share, or the upper half of a range.
 */
#pragma once

#include "scheduler/graph/queue.h"

enum { BT_TURNS = 64, BT_NO_PRIORITY = -1 };

/* The shares of one priority. Lanes take turns, each with the line that its number picks. */
struct bt_rota {
    uint64_t occupied; /* a bit for each line */
    unsigned turn;
    struct bt_fifo lines[BT_TURNS];
};

/* Units that a worker has taken, and the reference to their node that came with them. */
struct bt_unit_range {
    struct bt_node *node;
    uint64_t first, end;
};

struct bt_seat {
    /* Immutable. */
    struct bt_worker *worker;
    struct bt_team *team;
    struct bt_seat *next;       /* of the same worker */
    const uint16_t *neighbours; /* all the team's seats: this one, then the nearest first */

    /* What other threads look at. Claiming a slice does not write here. */
    _Alignas(BT_CACHE_LINE) _Atomic(struct bt_chain *) inbox[BT_PRIORITIES]; /* newest first */
    atomic_uint queued;                 /* a bit for each priority whose rota is not empty */
    atomic_int offered_priority;        /* of the range, while it has units left */
    _Atomic(struct bt_node *) offering; /* the range's node, then: only to be compared */

    _Alignas(BT_CACHE_LINE) struct bt_lock lock; /* guards the writing of everything below */
    atomic_uint backlog;                         /* shares in the rotas */
    struct bt_unit_range range;
    uint64_t range_done; /* units that the worker has finished since opening it */
    struct bt_rota rotas[BT_PRIORITIES];
};

struct bt_team {
    struct bt_team *next;
    bool is_whole;
    unsigned size;
    struct bt_seat seats[];
};

/* Empties a seat, whatever state it was in. */
void bt_seat_clear(struct bt_seat *seat);

/* Takes no lock. */
void bt_seat_push(struct bt_seat *seat, struct bt_share *share);

/* The highest priority of a waiting share, or BT_NO_PRIORITY. */
static inline int bt_seat_waiting(const struct bt_seat *seat)
{
    /* Shares on their way from an inbox to a rota show in `queued` before they leave. */
    for (int priority = BT_PRIORITIES - 1; priority >= 0; priority--)
        if (seat->inbox[priority] || seat->queued >> priority & 1)
            return priority;
    return BT_NO_PRIORITY;
}

/* These take work of a priority, from a command that has fewer than `crowd` workers. */
bool bt_seat_take_share(struct bt_seat *seat, int priority, unsigned crowd,
                        struct bt_unit_range *taken);
bool bt_seat_split_range(struct bt_seat *seat, int priority, unsigned crowd,
                         struct bt_unit_range *taken);

/* Takes a command's own share, if that is among the first of its lane's that wait here. */
bool bt_seat_withdraw(struct bt_seat *seat, struct bt_node *command);

/* The seat's own worker opens a range, claims slices from it, and closes it to get the rest back.
 * `done` counts the units that it has finished since opening. */
void bt_seat_open(struct bt_seat *seat, struct bt_unit_range range);
bool bt_seat_claim(struct bt_seat *seat, uint64_t most, uint64_t done, struct bt_slice *slice,
                   uint64_t *left);
struct bt_unit_range bt_seat_close(struct bt_seat *seat);

/* The units that the seat's worker has finished and not yet told the node of. */
uint64_t bt_seat_progress(struct bt_seat *seat, const struct bt_node *node);

static inline uint64_t bt_grain(const struct bt_node *node)
{
    return BT_MAX(node->work->grain, 1);
}
