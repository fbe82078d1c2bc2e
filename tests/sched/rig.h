/* Commands that tests can hold, count and stop, on a device with two workers. Events that these
 * helpers return are released when the test ends. */
#pragma once

#include "support/support.h"

#include <CL/cl_ext_sched.h>
#include <stdatomic.h>

enum { WORKERS = 2, MILLISECOND = 1000000 };
#define HOUR (UINT64_C(3600000) * MILLISECOND)

void open_two_workers(void);
#define SCHED_SUITE(name)                                                                          \
    TestSuite(name, .init = open_two_workers, .fini = close_device, .timeout = 60)

/* The two arguments that give a list of events. */
#define EVENTS(...) (cl_uint) BT_COUNT(((cl_event[]){__VA_ARGS__})), ((cl_event[]){__VA_ARGS__})
#define NO_EVENTS 0, NULL

#define ASSERT_STATUS(event, expected) CL_FAILS(status_of(event), expected)
#define ASSERT_ENDS(event, expected) CL_FAILS(final_status(event), expected)

/* For a wait that the suite's timeout bounds. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    sleep_for(MILLISECOND / 10)

uint64_t now(void);
void sleep_for(uint64_t nanoseconds);

cl_int final_status(cl_event event);

/* Gives the event some time to end, and returns whether it did not. */
bool stays_pending(cl_event event);

cl_uint references_to(cl_event event);
cl_command_queue make_unordered_queue(void);
cl_command_queue make_hinted_queue(cl_queue_properties name, cl_queue_properties value);
cl_event make_timer(uint64_t delay);
cl_event_set_ext make_set(void);

/* A native kernel that adds one to `runs`. */
extern atomic_int runs;
cl_event enqueue_count(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list);

cl_event enqueue_marker(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list);
cl_event enqueue_barrier(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list);

/* A native kernel that has started when this returns, and ends once `*let_go` is set. */
cl_event start_held(cl_command_queue queue, atomic_bool *let_go);

/* Kernels that have started when these return, and that only cancellation ends in a lifetime: one
 * work-item in an endless loop, and very many short work-groups. */
cl_event start_endless(cl_command_queue queue);
cl_event start_many_groups(cl_command_queue queue);

struct progress {
    cl_ulong done, total;
};
struct progress progress_of(cl_event event);

/* Counts the calls of a callback, and keeps the latest status. */
struct calls {
    atomic_int count, status;
};
void record_calls(cl_event event, cl_int status, struct calls *calls);

/* A context of the test's own, which sets `*destroyed` when the runtime has released it. */
cl_context make_watched_context(atomic_bool *destroyed);
