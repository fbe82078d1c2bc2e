/* Threads that behave as guests in the application's process. */
#pragma once

#include "util/common.h"

/* Starts a detached thread with asynchronous signals blocked and the default floating-point mode,
 * inside the process's affinity mask. `name` has at most 15 characters, and starts with
 * BT_THREAD_PREFIX. A `stack_size` of 0 asks for the system's default. */
bool bt_thread_start(const char *name, size_t stack_size, void (*run)(void *), void *argument);
