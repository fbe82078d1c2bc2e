/* A node of the dependency graph: a command, or an external event (a user, timer or fd event, or
 * something internal). docs/internals/scheduler.md explains the design around these invariants.
 *
 *                   HANDED_OVER ------+
 *                     ^   |           |
 *                     |   v           v
 *     BUILDING -----> PENDING ----> STARTED ----> ENDING --> (ended) --> (settled)
 *                     |   |                       ^   ^
 *                     |   +---> CANCEL_PENDING ---+   |
 *                     +-------------------------------+
 *
 * (1) `phase` moves only along the arrows. Whoever moves it to ENDING has claimed the node's end,
 *     and alone finishes its work and publishes its final status.
 * (2) `status` only decreases; CL_COMPLETE and errors are final. No work runs after ENDING.
 * (3) A command starts only when `blockers` is 0, but see pipeline.h. It has settled when it has
 *     ended and `blockers` is 0. A command blocks its successors until it has settled; an external
 *     event, until it or they end.
 * (4) A watcher is notified exactly once, under the node's lock, unless it is withdrawn first.
 *     Whatever else follows from that is put in a worklist, and done with no lock held.
 * (5) No thread holds two node locks. Locks nest as pipeline, queue, node, set; those of the
 *     callback threads and the loop come last.
 * (6) A command is kept alive by one reference until it has settled, and by another from its
 *     submission until it is unblocked, which then passes to a plain executor. An external event
 *     has neither.
 */
#pragma once

#include "os/lock.h"
#include "scheduler/graph/work.h"
#include "util/list.h"

#include <CL/cl_ext_sched.h>
#include <assert.h>

struct bt_executor;
struct bt_node;
struct bt_preparation;
struct bt_sched_queue;
struct bt_worklist;

enum bt_phase {
    BT_BUILDING, /* its edges are being attached, so a failure can only be noted */
    BT_PENDING,
    BT_HANDED_OVER,    /* to an executor that keeps order, from which it can be recalled */
    BT_CANCEL_PENDING, /* it will not start, and a cancelling thread is about to end it */
    BT_STARTED,
    BT_ENDING,
};

enum bt_moment { BT_AT_BIRTH, BT_AT_START, BT_AT_END, BT_AT_SETTLING };

struct bt_watcher {
    struct bt_link link; /* guarded by the watched node's lock */
    const struct bt_watch *watch;
};

/* A kind of watcher. Its functions run under the node's lock, and never block. */
struct bt_watch {
    enum bt_moment moment;

    /* The node has reached or passed `moment`, and has dropped the watcher. */
    void (*notify)(struct bt_watcher *watcher, struct bt_node *node, struct bt_worklist *worklist);

    /* Optional. The node has ended with a negative status; `notify` is still to come. */
    void (*failed)(struct bt_watcher *watcher, struct bt_node *node, struct bt_worklist *worklist);
};

/* One of the things that block a command. */
struct bt_edge {
    struct bt_watcher watcher;
    struct bt_node *target;
    struct bt_node *external; /* retained until the target ends; NULL if the source is a command */
};

enum bt_order {
    BT_UNORDERED = 0,
    BT_FOLLOWS_ALL = 1 << 0,  /* it waits for all earlier commands, not only for barriers */
    BT_BLOCKS_LATER = 1 << 1, /* it is a barrier to later ones */
    BT_IN_ORDER = BT_FOLLOWS_ALL | BT_BLOCKS_LATER,
};

/* A fault is a failure of a command's work or of one of its parts: neither a cancel nor a status
 * that the application gave to an external event. */
enum bt_fault {
    BT_FAULT_FOLLOWS = 1 << 0, /* the command had one, or waited for a command that had this flag */
    BT_FAULT_FIRST_IN_QUEUE = 1 << 1, /* and that was no other command of its queue */
};

/* A place in a queue's list. */
struct bt_entry {
    _Atomic(struct bt_entry *) next;
    struct bt_entry *previous;
    uint8_t order; /* an enum bt_order */
    bool is_command;
};

/* What the owner of a node's memory is told, with no lock held. */
struct bt_node_owner {
    /* Optional. Called once, when the node has no more use for what its work needed. `recipient` is
     * NULL or a command of the same owner that is about to run, and cannot end meanwhile. */
    void (*release_resources)(struct bt_node *node, struct bt_node *recipient);
    void (*destroy)(struct bt_node *node);

    /* Optional. A command of BT_FAULT_FIRST_IN_QUEUE is about to end with its `outcome`. */
    void (*faulted)(struct bt_node *command);

    /* Optional: see preparation.h. */
    struct bt_preparation *(*preparation_of)(struct bt_node *command);
};

/* What a command needs in the pipeline of an executor that keeps order. */
struct bt_pipelined {
    struct bt_link link;      /* in one of the pipeline's lists */
    struct bt_chain eligible; /* in a worklist */
    atomic_uint obstacles;    /* the blockers that have not been admitted to the same pipeline */
    atomic_bool is_admitted;  /* set under the pipeline's lock and the node's */
    atomic_bool has_its_turn; /* its queue's order is no obstacle any more */

    /* Guarded by the pipeline's lock, as `link` is. */
    bool is_trigger : 1, is_unblocked : 1, is_reported : 1;
};

enum { BT_EXECUTOR_STATE_SIZE = 32 };

struct bt_node {
    /* Set by the owner between bt_node_init() and sharing the node. */
    const struct bt_node_owner *owner;
    const struct bt_work *work; /* optional */
    void *payload;
    _Atomic uint64_t units; /* only the pool changes it, for work in stages */
    struct bt_executor
        *executor; /* optional: one other than its queue's, which has been prepared */
    struct bt_sched_queue *queue; /* NULL for an external event */
    struct bt_edge *edges;        /* room for all that are attached */
    unsigned edge_count;
    uint16_t fork_epoch;
    bool timed; /* whether to record `times` */

    bool started; /* written under `lock`; may be read without once the phase is ENDING */
    atomic_uint references, blockers;
    _Atomic enum bt_phase phase;
    atomic_int stop; /* the first failure that came along an edge, or the reason to stop running */
    cl_int outcome;  /* the final status, between claiming the end and publishing it */

    struct bt_lock lock; /* guards the writing of `status`, `moment` and the two lists */
    atomic_int status;
    uint8_t moment;      /* the latest enum bt_moment that it has reached */
    bool may_run_inline; /* set by the owner: it is small enough for a waiting thread's stack */
    bool is_pipelined;   /* it has units, for an executor that keeps order */
    atomic_bool is_cancelled_with_queue; /* set before that ends it */
    atomic_uchar fault;                  /* of enum bt_fault; set before `stop` */
    union {
        struct bt_pipelined pipelined;
        _Alignas(8) char executor_state[BT_EXECUTOR_STATE_SIZE]; /* a plain one's; starts as 0 */
    };
    struct bt_link watchers;
    struct bt_member *memberships; /* of event sets */

    _Atomic uint64_t reported;         /* the highest progress that is known */
    struct bt_chain ending, unblocked; /* in a worklist */
    struct bt_entry entry;
    struct {
        uint64_t submitted, unblocked, started, ended;
    } times;
};

/* A node, and as much as usually follows it of edges and payload. */
enum { BT_NODE_FOOTPRINT = sizeof(struct bt_node) + 256 };

/* Makes an external event with one reference. Submitting it to a queue makes it a command. */
void bt_node_init(struct bt_node *node, const struct bt_node_owner *owner);

static inline void bt_node_retain(struct bt_node *node)
{
    atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
}

/* For bt_node_release() alone. */
void bt_node_destroy(struct bt_node *node);

static inline void bt_node_release(struct bt_node *node)
{
    unsigned before = atomic_fetch_sub(&node->references, 1);
    assert(before > 0);
    if (before == 1)
        bt_node_destroy(node);
}

/* For those who know of a node without owning a reference. False if it is being destroyed. */
bool bt_node_try_retain(struct bt_node *node);

/* False in a forked child for a node that only its parent's threads could have ended. */
bool bt_node_usable(const struct bt_node *node);

/* Counted only for the assertions of (4) and (5). */
extern _Thread_local unsigned bt_node_locks_held;

static inline void bt_node_lock(struct bt_node *node)
{
#ifndef NDEBUG
    bt_node_locks_held++;
#endif
    assert(bt_node_locks_held == 1); /* (5) */
    bt_lock(&node->lock);
}

static inline void bt_node_unlock(struct bt_node *node)
{
#ifndef NDEBUG
    bt_node_locks_held--;
#endif
    bt_unlock(&node->lock);
}

static inline bool bt_node_has_ended(const struct bt_node *node)
{
    return node->status <= CL_COMPLETE;
}

static inline unsigned bt_node_flags(const struct bt_node *node)
{
    return node->work ? node->work->flags : 0;
}

static inline bool bt_node_is_cancellable(const struct bt_node *node)
{
    return !(bt_node_flags(node) & (BT_WORK_RELEASES_MEMORY | BT_WORK_IGNORES_CANCEL));
}

static inline bool bt_node_advance(struct bt_node *node, enum bt_phase from, enum bt_phase to)
{
    assert(from < to || (from == BT_HANDED_OVER && to == BT_PENDING)); /* (1) */
    return atomic_compare_exchange_strong(&node->phase, &from, to);
}

/* Records the first reason to stop. */
static inline void bt_node_stop(struct bt_node *node, cl_int reason)
{
    atomic_compare_exchange_strong(&node->stop, &(int){0}, reason);
}

/* Returns the progress that is now known, which is at least `done`. */
uint64_t bt_node_raise_progress(struct bt_node *node, uint64_t done);

/* Notifies the watcher at once if its moment has passed. `worklist` is NULL if it needs none. */
void bt_node_watch(struct bt_node *node, struct bt_watcher *watcher, const struct bt_watch *watch,
                   struct bt_worklist *worklist);
void bt_node_watch_locked(struct bt_node *node, struct bt_watcher *watcher,
                          const struct bt_watch *watch, struct bt_worklist *worklist);

/* Returns false if the watcher has been notified. Either way the node is done with it. */
bool bt_node_unwatch(struct bt_node *node, struct bt_watcher *watcher);

/* Under the node's lock: records a moment, and notifies those who wait for it. */
void bt_node_reach(struct bt_node *node, enum bt_moment moment, struct bt_worklist *worklist);

/* Under the node's lock: starts a command if it is in phase `from`. */
static inline bool bt_node_start(struct bt_node *node, enum bt_phase from)
{
    if (!bt_node_advance(node, from, BT_STARTED))
        return false;
    assert(node->status == CL_SUBMITTED);          /* (2) */
    assert(node->is_pipelined || !node->blockers); /* (3) */
    node->started = true;
    BT_STORE_RELAXED(&node->status, CL_RUNNING);
    bt_node_reach(node, BT_AT_START, NULL);
    return true;
}
