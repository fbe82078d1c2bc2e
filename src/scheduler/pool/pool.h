/* The workers as a whole: who is given work, and who is woken for it.
 *
 * (11) No work waits while a member of its team sleeps, unless someone answers for it. A SEARCHING
 *      worker answers for all of its teams' work, until it takes some and recruits for the rest. A
 *      BRISK worker answers for its own seats, and the sentry for a BRISK worker that gets stuck.
 * (12) Whoever adds work reads the workers' states afterwards, and whoever changes a state looks
 *      for work afterwards, all in sequentially consistent order. So one sees the other.
 */
#pragma once

#include "scheduler/pool/run_queue.h"
#include "scheduler/pool/scratch.h"

enum bt_worker_state {
    BT_UNSTARTED,
    BT_ASLEEP,
    BT_SEARCHING,
    BT_WORKING,
    BT_BRISK, /* in a run of commands too short to be worth calling for help */
};

struct bt_worker {
    /* Immutable, but that a new team puts a seat in front. */
    struct bt_processor processor;
    unsigned index;
    _Atomic(struct bt_seat *) seats;

    _Alignas(BT_CACHE_LINE) atomic_uint state; /* a futex, holding an enum bt_worker_state */

    /* When it last came up from a slice or looked for work. */
    _Alignas(BT_CACHE_LINE) _Atomic uint64_t seen;

    /* The rest belongs to the worker's thread. */
    struct bt_worker_own {
        struct bt_share *next;    /* a successor to go straight on to */
        struct bt_node *last;     /* an ended command, retained, that has yet to let go */
        struct bt_share *spare;   /* for leaving a range; without one it cannot be pre-empted */
        struct bt_seat *favoured; /* the seat that comes first among equals */
        uint64_t survey_due;      /* when to look at other workers' seats again */
        uint64_t pace;            /* what a command has lately taken */
        uint64_t patience;        /* how long to spin before sleeping */
        unsigned batch;           /* commands run since it last found nothing to do */
        unsigned eager_for;       /* how many more times to look for work without dawdling */
        bool dawdled, may_spin, pinned, last_team_was_whole;
        struct bt_scratch scratch;
    } own;
};

/* Set once, by bt_team_of_all(). */
extern struct bt_crew {
    struct bt_worker *workers;
    unsigned size;
    unsigned cpu_count; /* of all the workers' ranges */
} bt_crew;

static inline struct bt_seat *bt_neighbour(const struct bt_seat *seat, unsigned rank)
{
    return &seat->team->seats[seat->neighbours[rank]];
}

/* NULL if the worker is not in the team. */
static inline struct bt_seat *bt_seat_of(const struct bt_worker *worker, const struct bt_team *team)
{
    struct bt_seat *seat = worker->seats;
    while (seat && seat->team != team)
        seat = seat->next;
    return seat;
}

/* Hands over a command that has become ready. `self` is the calling worker, or NULL. */
void bt_crew_submit(struct bt_share *share, struct bt_worker *self);

/* The same from a thread that is no worker, for a share that is not to be parked. */
void bt_crew_hand_over(struct bt_share *share);

/* Whether a worker would take the lane's next command without being woken or finishing a slice. */
bool bt_crew_is_attentive(struct bt_lane *lane);

/* Whether work of a higher priority than the lane's waits for its team. */
bool bt_crew_has_more_urgent(const struct bt_lane *lane);

/* Wakes workers for whatever waits in the teams of `worker`, which is awake and not BRISK. */
void bt_crew_recruit(struct bt_worker *worker);

/* Returns false if the worker has no thread and cannot get one. */
bool bt_crew_wake(struct bt_worker *worker);

/* Whether there is a CPU that no waking worker needs. */
bool bt_crew_leaves_room(void);

/* The thread of a worker that has been made SEARCHING, which is the argument. */
void bt_worker_main(void *argument);
