/* The timeline that BATON_TRACE asks for. Nothing here fails: where memory is short, the trace
 * lacks something. */
#pragma once

#include "core/queue/command.h"
#include "scheduler/graph/observer.h"

/* Opens the file, if one is asked for. Called once, before there is any context. */
void bt_trace_start(void);

/* The rest is for those who have checked this. */
static inline bool bt_is_tracing(void)
{
    return __builtin_expect(bt_observer != NULL, false);
}

/* Before the event is shared. `enqueue` is NULL for an external event, and `kernel` for all but a
 * launch. */
void bt_trace_event(cl_event event, const struct bt_enqueue *enqueue, const char *kernel);

/* Before an event or a queue is freed. */
void bt_trace_forget(const void *handle);
