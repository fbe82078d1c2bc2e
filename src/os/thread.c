#include "os/thread.h"

#include "os/affinity.h"
#include "os/floating_point.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

struct launch {
    char name[16];
    void (*run)(void *);
    void *argument;
};

static void *thread_main(void *argument)
{
    struct launch launch = *(struct launch *)argument;
    free(argument);
    prctl(PR_SET_NAME, launch.name);
    bt_confine_thread();
    bt_reset_floating_point();
    launch.run(launch.argument);
    return NULL;
}

/* Faults stay deliverable, so that the host's crash handler sees those of kernels and callbacks. */
static sigset_t asynchronous_signals(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < BT_COUNT(faults); i++)
        sigdelset(&signals, faults[i]);
    return signals;
}

static bool create_thread(struct launch *launch, size_t stack_size)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    if (stack_size)
        pthread_attr_setstacksize(&attributes, stack_size);

    pthread_t thread;
    sigset_t blocked = asynchronous_signals(), before;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool created = pthread_create(&thread, &attributes, thread_main, launch) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return created;
}

bool bt_thread_start(const char *name, size_t stack_size, void (*run)(void *), void *argument)
{
    struct launch *launch = malloc(sizeof *launch);
    if (!launch)
        return false;
    *launch = (struct launch){.run = run, .argument = argument};
    snprintf(launch->name, sizeof launch->name, "%s", name);
    if (create_thread(launch, stack_size))
        return true;
    free(launch);
    return false;
}
