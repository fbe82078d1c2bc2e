/* Another vendor's platform in `cl`, and what the tests of the fallback share. */
#pragma once

#include "support/support.h"

#include <CL/cl_ext_sched.h>
#include <stdatomic.h>
#include <unistd.h>

#define MS UINT64_C(1000000)
#define LONG (10000 * MS) /* only a failing test waits it out */

/* Skips the test where there is no such platform. */
void open_peer(void);
#define PEER_SUITE(name) TestSuite(name, .init = open_peer, .fini = close_device, .timeout = 60)

/* What the link library has asked of the platform, and how the platform behaves. */
extern atomic_int callbacks_set, flushes;
extern bool never_calls_back, is_version_1_0;

#define EVENTUALLY(condition)                                                                      \
    for (uint64_t limit_ = clock_now() + LONG; !(condition); usleep(500))                          \
    cr_assert_lt(clock_now(), limit_, "never: %s", #condition)

uint64_t clock_now(void);
cl_uint references_of(cl_event event);
cl_event make_timer(cl_ulong time_ns);

/* A command on cl.queue that waits for `gate`. */
cl_event enqueue_behind(cl_event gate);

/* Waits for the event, and returns its status. */
cl_int end_of(cl_event event);
