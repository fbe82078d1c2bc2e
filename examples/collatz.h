/* A request for the recipes to serve: count a number's Collatz steps down to 1. From 0 the kernel
 * never gets there, so only a cancel ends it. */
#pragma once

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Enqueues a kernel and a read into `*steps`. Like a library, it keeps their events to itself. */
void enqueue_collatz(cl_command_queue queue, cl_uint number, cl_uint *steps);

#ifdef __cplusplus
}
#endif
