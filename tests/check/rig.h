/* Kernels that are right or wrong by one argument, so that a fault and its nearest correct
 * neighbour share their code. */
#pragma once

#include "support/support.h"

#include <CL/cl_ext_sched.h>

enum { ITEMS = 64, GROUP = 32 }; /* of a launch; and ints in a buffer, and in `scratch` */

/* The kernel `k`, whose body starts at line 1 of k.cl. `before` has its lines from 101. The body
 * has these, of which `in` is read-only:
 *
 *     global int *out, global int *in, constant int *table, local int *scratch, int n
 *     int i = get_global_id(0), l = get_local_id(0)
 */
const char *source_of(const char *before, const char *body);
cl_kernel with_arguments(cl_kernel kernel);
cl_kernel checked_kernel(const char *before, const char *body, const char *options);

/* The buffer that the latest of those kernels has for `out`. */
extern cl_mem out;

/* Returns the fault's text once the command has ended, or "" if it completes. */
const char *outcome_of(cl_event event);

/* Sets the last argument, and launches. */
cl_event enqueue_with(cl_kernel kernel, int n);

void expect_text(cl_event event, const char *text);

#define EXPECT_CORRECT(kernel, n) expect_text(enqueue_with(kernel, n), "")

/* Such as EXPECT_FAULT(kernel, 1, "k.cl:2", 63, "read of ..."). */
#define FAULT(place, item, what) place ": kernel k, work-item (" #item ", 0, 0): " what
#define EXPECT_FAULT(kernel, n, place, item, what)                                                 \
    expect_text(enqueue_with(kernel, n), FAULT(place, item, what))
