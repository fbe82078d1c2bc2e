/* Runs a kernel on Baton. */
#pragma once

#include "random/memory.h"

/* A job. It fails unless both specialised and general code give what is expected. The first call of
 * a process opens the device that the environment describes. */
void check_on_device(const struct random_kernel *kernel, const struct snapshot *expected);

/* For a kernel with a fault: it fails unless both kinds of code stop there, and say so. */
void catch_on_device(const struct random_kernel *kernel);

/* A job too, for where the device is the reference. */
void run_on_device(const struct random_kernel *kernel, struct snapshot *result);
