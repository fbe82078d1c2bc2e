/* The scheduler as a guest in someone else's process. */
#include "rig.h"

#include <fenv.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

SCHED_SUITE(guest);

/* How often the runtime's threads have lost or given up a processor. */
static long context_switches(void)
{
    glob_t tasks;
    long total = 0;
    cr_assert_eq(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        FILE *file = fopen(tasks.gl_pathv[i], "r");
        bool ours = false;
        for (char line[256]; file && fgets(line, sizeof line, file);) {
            ours |= strstr(line, "Name:\tbaton-") == line;
            if (ours && strstr(line, "ctxt_switches:"))
                total += strtol(strchr(line, ':') + 1, NULL, 10);
        }
        if (file)
            fclose(file);
    }
    globfree(&tasks);
    return total;
}

static long wake_ups_while_waiting(cl_event_set_ext set, uint64_t time)
{
    long before = context_switches();
    cr_assert_gt(before, 0);
    CL_FAILS(clWaitForEventSet(set, time, 1, &(cl_event_completion_ext){0}, &(cl_uint){0}),
             CL_TIMEOUT_EXT);
    return context_switches() - before;
}

Test(guest, an_idle_runtime_makes_no_wake_ups)
{
    static struct calls calls;
    for (int i = 0; i < 2000; i++)
        enqueue_count(cl.queue, NO_EVENTS);
    record_calls(enqueue_count(cl.queue, EVENTS(make_timer(MILLISECOND))), CL_COMPLETE, &calls);
    AWAIT(calls.count);
    cl_event_set_ext set = make_set();
    CL_OK(clAddToEventSet(set, make_timer(HOUR), NULL));
    for (int tries = 0; tries < 20 && wake_ups_while_waiting(set, 50 * MILLISECOND); tries++)
        ;
    cr_assert_eq(wake_ups_while_waiting(set, 500 * MILLISECOND), 0);
}

static void CL_CALLBACK change_rounding(void *unused)
{
    (void)unused;
    runs += fegetround() == FE_TONEAREST;
    fesetround(FE_UPWARD);
}

Test(guest, a_native_kernel_cannot_change_the_mode_of_later_work)
{
    for (int i = 0; i < 10; i++)
        CL_OK(clEnqueueNativeKernel(cl.queue, change_rounding, NULL, 0, 0, NULL, NULL, NO_EVENTS,
                                    NULL));
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(runs, 10);
}

#if CAN_FORK_BESIDE_THREADS
/* Criterion's checks cannot be used in a child. */
static bool works_or_fails(cl_command_queue busy, cl_event pending, cl_event_set_ext set,
                           cl_mem buffer)
{
    int value = 0;
    cl_event timer = clCreateTimerEvent(cl.context, 0, MILLISECOND, NULL);
    return clFinish(busy) == CL_INVALID_COMMAND_QUEUE &&
           clWaitForEvents(1, &pending) == CL_INVALID_EVENT &&
           clAddToEventSet(set, timer, NULL) == CL_INVALID_EVENT_SET_EXT &&
           clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 4, &value, 1, &timer, NULL) ==
               CL_SUCCESS &&
           value == 7;
}

Test(guest, in_a_forked_child_what_was_idle_works_and_what_was_in_flight_fails)
{
    ONLY_ON_CPU("like a GPU, it does not survive a fork");
    static atomic_bool let_go;
    cl_mem buffer = make_buffer(4, &(int){7});
    cl_command_queue busy = make_queue(0);
    cl_event held = start_held(busy, &let_go), timer = make_timer(100 * MILLISECOND);
    cl_event_set_ext set = make_set();

    pid_t child = fork();
    if (child == 0) {
        alarm(30);
        _exit(works_or_fails(busy, held, set, buffer) ? 0 : 1);
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert_eq(status, 0);
    let_go = true;
    CL_OK(clWaitForEvents(EVENTS(held, timer)));
}
#endif
