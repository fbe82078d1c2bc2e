/* How an enqueue call becomes a node of the graph: make a command, fill it in, submit it. */
#pragma once

#include "scheduler/graph/work.h"

struct bt_capture;

/* The arguments that all enqueue calls share, already validated. */
struct bt_enqueue {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event_ret;
    bool blocking;
    struct bt_capture *capture; /* if there is one, the command goes there and not to the queue */
};

struct bt_executor;
struct bt_node;
struct bt_preparation;

/* What a command does. Without `work`, or without units, it only takes its place in the order. */
struct bt_command_plan {
    const struct bt_work *work;
    struct bt_executor *executor; /* optional: a prepared one, other than the queue's */
    uint64_t units;
    size_t payload_size;
    const char *kernel;      /* its name, if it is a launch */
    unsigned retained_count; /* the most calls of bt_command_retain() */
    bool is_indirect;        /* it may use unified allocations that it does not retain */

    size_t prerequisite_count; /* see bt_command_submit_after() */

    /* If it has a preparation: the size of the struct that begins with that. */
    size_t preparation_size;
};

/* A command that is kept for replays to run, and is never submitted. It starts as {0}. */
struct bt_capture {
    cl_event command;
    size_t payload_size;
    struct bt_node *prerequisite; /* optional, retained */
};

void bt_capture_release(struct bt_capture *capture);

/* Returns NULL if memory ran out. Otherwise the command must be submitted, which cannot fail for
 * want of memory. */
cl_event bt_command_new(const struct bt_enqueue *enqueue, const struct bt_command_plan *plan);

/* Says that the command is small enough to run on a waiting thread's stack. */
void bt_command_allow_inline(cl_event command);

/* Uninitialised, and aligned to 16 bytes. */
void *bt_command_payload(cl_event command);

/* It starts as zeros, and needs its `ops` before the command is submitted. */
struct bt_preparation *bt_command_preparation(cl_event command);

/* Keeps an object alive until the command has ended, and perhaps some microseconds more. */
void bt_command_retain(cl_event command, void *handle);

/* These ask about a command that has been submitted or captured. The second gives the objects that
 * it retains, and NULL after the last. */
bool bt_command_is_indirect(cl_event command);
void *bt_command_retained(cl_event command, unsigned index);

/* Returns the result of the enqueue call, after waiting if that is a blocking one. */
cl_int bt_command_submit(cl_event command, const struct bt_enqueue *enqueue);

/* Prerequisites are something internal, such as code generation, that must end first. Like a user
 * event one does not delay settling, and if it fails, the command gets its status. */
cl_int bt_command_submit_after(cl_event command, const struct bt_enqueue *enqueue,
                               struct bt_node *const *prerequisites, size_t count);
