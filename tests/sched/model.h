/* A sequential model of the contract, for graphs of up to 64 events. Sets of events are masks. */
#pragma once

#include <CL/cl_ext_sched.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_EVENTS = 64, QUEUES = 4, PENDING = CL_SUBMITTED };
#define BIT(index) (UINT64_C(1) << (index))

enum kind { WORK, UNMAP, MARKER, BARRIER, USER, SHORT_TIMER, LONG_TIMER, SETTLED };

struct model {
    int count;
    struct model_event {
        enum kind kind;
        int queue;
        uint64_t waits;   /* its wait list, or what it waits to see settled */
        uint64_t follows; /* the commands that its queue puts before it */
        uint64_t targets; /* what it cancels by completing */
        cl_int status;
        bool settled;
        bool cancel_pending; /* it will end cancelled when nothing blocks it */
    } events[MAX_EVENTS];
    uint64_t triggers[QUEUES]; /* of each queue: one event, or none */
};

static inline bool is_command(enum kind kind)
{
    return kind < USER;
}

static inline bool tells_settling(const struct model_event *event)
{
    return (event->kind == MARKER || event->kind == BARRIER) && !event->waits;
}

/* The odd queues are out of order. */
static inline bool is_in_order(int queue)
{
    return queue % 2 == 0;
}

int model_add(struct model *model, enum kind kind, int queue, uint64_t waits);
void model_cancel(struct model *model, uint64_t events);
void model_cancel_queue(struct model *model, int queue);
void model_set_trigger(struct model *model, int queue, uint64_t trigger);
void model_end(struct model *model, int event, cl_int status);

/* Does all that can happen without another call. */
void model_run(struct model *model);

/* The first failure that comes to an event from those of its wait list that are `among` the mask,
 * or CL_COMPLETE. */
cl_int model_inheritance(const struct model *model, int event, uint64_t among);

/* The commands that must have ended before this one starts. */
uint64_t model_ancestors(const struct model *model, int event);
