/* Threads that behave as guests in the application's process. */
#pragma once

#include "util/common.h"

#include <pthread.h>

#define BT_THREAD_PREFIX "baton-"

/* Starts a detached thread with asynchronous signals blocked and the default floating-point mode,
 * inside the process's affinity mask. `name` has at most 15 characters, and starts with that
 * prefix. A `stack_size` of 0 asks for the system's default. */
bool bt_thread_start(const char *name, size_t stack_size, void (*run)(void *), void *argument);

/* All exceptions masked, rounding to nearest, denormals kept. */
enum { BT_DEFAULT_MXCSR = 0x1f80 };

void bt_thread_reset_floating_point(void);

/* Changes in a forked child, where the threads of every earlier generation are gone. */
unsigned bt_generation(void);

/* Defines a function that a forked child runs before fork() returns. */
#define BT_IN_FORKED_CHILD(name)                                                                   \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        pthread_atfork(NULL, NULL, name);                                                          \
    }                                                                                              \
    static void name(void)
