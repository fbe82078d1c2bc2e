/* A node of the dependency graph: a command, or an external event (a user, timer or fd event, or
 * something internal). docs/scheduler.md explains the design around these invariants.
 *
 *     BUILDING --> PENDING --> STARTED --> ENDING --> (ended) --> (settled)
 *                     |  \--> CANCEL_PENDING ---->--/|
 *                     \---------->-----------/
 *
 * (1) `phase` only moves forward. Whoever moves it to ENDING has claimed the node's end, and alone
 *     finishes its work and publishes its final status.
 * (2) `status` only decreases; CL_COMPLETE and errors are final. No chunk runs after ENDING.
 * (3) A command starts only when `blockers` is 0, and has settled when it has ended and `blockers`
 *     is 0. A command blocks its successors until it has settled; an external event, until it or
 * they end. (4) A watcher is notified exactly once, under the node's lock, unless it is withdrawn
 * first. Whatever else follows from that is put in a worklist, and done with no lock held. (5) No
 * thread holds two node locks. A queue's locks come before a node's, which comes before a set's;
 * the locks of the callback threads and the loop come last. (6) A command is kept alive by one
 * reference until it has settled, and by another from its submission until it is unblocked, which
 * then passes to its task. An external event has neither.
 */
#pragma once

#include "os/lock.h"
#include "scheduler/graph/external.h"
#include "scheduler/pool/work.h"
#include "util/list.h"

#include <CL/cl_ext_sched.h>

struct bt_sched_queue;
struct bt_worklist;

enum bt_phase {
    BT_BUILDING, /* its edges are being attached, so a failure can only be noted */
    BT_PENDING,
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

    /* The node has reached or passed `moment`, and has let go of the watcher. */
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

/* Units of a command that wait for a worker. A task owns a reference to its node. */
struct bt_task {
    struct bt_chain chain;
    struct bt_node *node;
    uint64_t first, end;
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

    /* Optional. A command of BT_FAULT_FIRST_IN_QUEUE is about to end with its `outcome`, an error.
     */
    void (*faulted)(struct bt_node *command);
};

struct bt_node {
    /* Set by the owner between bt_node_init() and sharing the node. */
    const struct bt_node_owner *owner;
    const struct bt_work *work; /* optional */
    void *payload;
    uint64_t units;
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

    struct bt_lock lock; /* guards the writing of everything down to `memberships` */
    atomic_int status;
    atomic_uint runners;   /* workers that have entered and not left */
    _Atomic uint64_t done; /* units that those who left had finished */
    uint8_t moment;        /* the latest enum bt_moment that it has reached */
    bool may_run_inline;   /* set by the owner: see helping.h */
    atomic_uchar fault;    /* of enum bt_fault; needs no lock, and is set before `stop` */
    struct bt_link watchers;
    struct bt_member *memberships; /* of event sets */

    _Atomic uint64_t reported; /* the highest progress that anyone has been told */
    struct bt_chain ending;    /* in a worklist */
    struct bt_task task;       /* in a worklist when unblocked, and then in a run queue */
    struct bt_entry entry;
    struct {
        uint64_t submitted, unblocked, started, ended;
    } times;
};

/* A node, and as much as usually follows it of edges and payload. */
enum { BT_NODE_FOOTPRINT = sizeof(struct bt_node) + 256 };

/* Makes an external event with one reference. Setting `queue` and submitting it there makes it a
 * command. */
void bt_node_init(struct bt_node *node, const struct bt_node_owner *owner);

/* For those who know of a node without owning a reference. False if it is being destroyed. */
bool bt_node_try_retain(struct bt_node *node);

/* False in a forked child for a node that only its parent's threads could have ended. */
bool bt_node_usable(const struct bt_node *node);

static inline bool bt_node_has_ended(const struct bt_node *node)
{
    return node->status <= CL_COMPLETE;
}

static inline unsigned bt_node_flags(const struct bt_node *node)
{
    return node->work ? node->work->flags : 0;
}

static inline bool bt_node_advance(struct bt_node *node, enum bt_phase from, enum bt_phase to)
{
    return atomic_compare_exchange_strong(&node->phase, &from, to);
}

/* Records the first reason to stop. */
static inline void bt_node_stop(struct bt_node *node, cl_int reason)
{
    atomic_compare_exchange_strong(&node->stop, &(int){0}, reason);
}

/* Notifies the watcher at once if its moment has passed. `worklist` may be NULL if it ignores that.
 */
void bt_node_watch(struct bt_node *node, struct bt_watcher *watcher, const struct bt_watch *watch,
                   struct bt_worklist *worklist);
void bt_node_watch_locked(struct bt_node *node, struct bt_watcher *watcher,
                          const struct bt_watch *watch, struct bt_worklist *worklist);

/* Returns false if the watcher has been notified. Either way the node is done with it. */
bool bt_node_unwatch(struct bt_node *node, struct bt_watcher *watcher);

/* Under the node's lock: records a moment, and notifies those who wait for it. */
void bt_node_reach(struct bt_node *node, enum bt_moment moment, struct bt_worklist *worklist);
