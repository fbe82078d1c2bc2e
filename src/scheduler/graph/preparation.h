/* A last step before a command goes to its executor, for what can only be decided in the order of
 * the commands: which of its memory has to be fetched. The step may make the command wait.
 *
 * (16) A preparation never runs during or after the conclusion, which comes before the command's
 *      final status is published. So whatever it made the command wait for delays its settling.
 */
#pragma once

#include "scheduler/graph/edge.h"

/* Starts as {0}, which lets the command go on. */
struct bt_delay {
    struct bt_node *command; /* retained. The preparation runs again when that has settled. */
    bool is_part;            /* whether its failure is the waiting command's own */
    cl_int error;            /* fails the waiting command */
};

struct bt_preparation;

struct bt_preparation_ops {
    /* Nothing blocks the command but, if it is pipelined, others that are ahead of it there. It
     * may add to the worklist, but not run it. */
    struct bt_delay (*run)(struct bt_preparation *preparation, struct bt_node *command,
                           struct bt_worklist *worklist);

    /* Called exactly once, when the command ends. */
    void (*conclude)(struct bt_preparation *preparation, bool has_run);
};

/* Starts as {ops}, in memory that lasts as long as the command. */
struct bt_preparation {
    const struct bt_preparation_ops *ops;
    struct bt_lock
        lock;     /* guards the rest, and is held around `run`. It comes before all others. */
    bool is_over; /* until then, it is one of the blockers of a pipelined command */
    struct bt_edge edge;
};

/* The rest is for the graph. Each takes a command that has a preparation, with no lock held. */

/* False if the command has to wait. It will then become unblocked, or eligible, once more. */
bool bt_preparation_run(struct bt_node *command, struct bt_worklist *worklist);
void bt_preparation_conclude(struct bt_node *command, struct bt_worklist *worklist);
