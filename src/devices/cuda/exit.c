/* Exit handlers run in reverse order, and the driver's compiler adds some in the course of its
 * first compilations. So ours is added again after each of those. While one is under way, only the
 * exiting thread's destructors are sure to come first; those of the main thread wait for it. */
#include "devices/cuda/exit.h"

#include "os/clock.h"
#include "os/fork.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_HANDLERS = 32, MAX_WAIT_SECONDS = 3 };

/* What C++ uses for thread_local objects. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern char __dso_handle __attribute__((visibility("hidden")));
// NOLINTEND(bugprone-reserved-identifier)

static atomic_bool is_exiting;
static atomic_uint calls, compilations, handlers;
static _Atomic uint64_t compiler_held_until;
static _Atomic(struct bt_exit_hook *) hooks;

BT_IN_FORKED_CHILD(forget_parents_threads)
{
    calls = compilations = 0;
    hooks = NULL;
}

static void nap(void)
{
    const struct timespec time = bt_timespec(BT_MILLISECOND);
    nanosleep(&time, NULL);
}

static uint64_t last_moment(void)
{
    return bt_deadline_in((uint64_t)MAX_WAIT_SECONDS * BT_SECOND);
}

static void end_calls(void)
{
    if (atomic_exchange(&is_exiting, true))
        return;
    for (uint64_t until = last_moment(); calls && bt_now() < until; nap())
        for (struct bt_exit_hook *hook = hooks; hook; hook = hook->next)
            hook->stop_launches(hook);
}

static void add_handler(void)
{
    if (handlers >= MAX_HANDLERS)
        return;
    handlers++;
    atexit(end_calls);
}

/* Not for ever: the application's handlers may need a kernel, or only this thread may be ending. */
static void hold_compiler(BT_UNUSED void *unused)
{
    compiler_held_until = last_moment();
    while (compilations && bt_now() < compiler_held_until)
        nap();
    compiler_held_until = bt_deadline_in(BT_SECOND);
}

void bt_add_exit_hook(struct bt_exit_hook *hook)
{
    hook->next = hooks;
    while (!atomic_compare_exchange_weak(&hooks, &hook->next, hook))
        continue;
    add_handler();
}

void bt_watch_for_exit(void)
{
    static _Thread_local bool has_asked;
    if (!has_asked && gettid() == getpid())
        __cxa_thread_atexit_impl(hold_compiler, NULL, &__dso_handle);
    has_asked = true;
}

bool bt_is_exiting(void)
{
    return is_exiting;
}

void bt_begin_driver_call(void)
{
    calls++;
}

void bt_end_driver_call(void)
{
    calls--;
}

void bt_begin_driver_compilation(void)
{
    for (compilations++; bt_now() < compiler_held_until; compilations++) {
        compilations--;
        nap();
    }
}

void bt_end_driver_compilation(void)
{
    if (!is_exiting)
        add_handler();
    compilations--;
}
