/* What a forked child must forget. */
#pragma once

#include <pthread.h>

/* Changes in a forked child, where the threads of every earlier generation are gone. */
unsigned bt_fork_epoch(void);

/* Defines a function that a forked child runs before fork() returns. */
#define BT_IN_FORKED_CHILD(name)                                                                   \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        pthread_atfork(NULL, NULL, name);                                                          \
    }                                                                                              \
    static void name(void)
