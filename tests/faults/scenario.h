/* One program that makes every kind of object, builds and runs a kernel, checks its result, and
 * releases everything. It runs in a child process, and exits with 1 on anything unexpected. */
#pragma once

#include "support/support.h"

/* A call that reports a shortage is tried again once `relieve` has been called. The objects are
 * released in an order that `seed` decides. */
void run_scenario(cl_device_id device, void (*relieve)(void), uint64_t seed);
