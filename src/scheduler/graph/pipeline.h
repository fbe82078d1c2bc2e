/* The graph's side of an executor that keeps order.
 *
 * A command's blockers are obstacles until they settle or are admitted to the same pipeline. With
 * none left it is eligible. The most urgent of the eligible are admitted, up to a window, and are
 * handed over in that order. One that is handed over has not started: to cancel it, the graph
 * recalls all that has not begun, and later hands over again what is still to run.
 * (14) A command stays among the admitted until its end has had all its consequences. If it is a
 *      trigger, or is known not to complete, nothing behind it is handed over meanwhile.
 * (15) A pipelined command may start while it has blockers, for those are ahead of it and are over
 *      on the device. Its end is published only when it has none.
 */
#pragma once

#include "scheduler/graph/queue.h"

struct bt_pipeline {
    struct bt_executor *executor;
    unsigned window;

    struct bt_lock lock; /* guards everything below */
    struct bt_link eligible[BT_PRIORITIES], admitted;
    unsigned admitted_count;
    bool is_draining; /* nothing has been handed over since the last recall */
};

/* Call it before the executor has any command, and again in a forked child. The executor then holds
 * at most `window` commands at a time, which is also the most that an urgent one waits for. */
void bt_executor_keep_order(struct bt_executor *executor, struct bt_pipeline *pipeline,
                            unsigned window);

/* The rest is for the graph. Each takes a pipelined command, with no lock held. */

/* These two use up the reference that the worklist had. */
void bt_pipeline_add(struct bt_node *command, struct bt_worklist *worklist);
void bt_pipeline_retire(struct bt_node *command, struct bt_worklist *worklist);

/* The later of these two claims the end. */
void bt_pipeline_note_unblocked(struct bt_node *command, struct bt_worklist *worklist);
void bt_pipeline_note_end(struct bt_node *command, cl_int status, struct bt_worklist *worklist);

/* Moves the command to BT_CANCEL_PENDING, unless it has begun. */
void bt_pipeline_mark_cancel_pending(struct bt_node *command);

/* Keeps what is behind the command from starting before the command's end has been acted on. */
void bt_pipeline_mark_trigger(struct bt_node *command, struct bt_worklist *worklist);
