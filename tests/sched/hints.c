/* cl_khr_priority_hints and cl_khr_throttle_hints. */
#include "rig.h"

#include <sys/resource.h>

SCHED_SUITE(hints);

static cl_command_queue make_priority_queue(cl_queue_priority_khr priority)
{
    return make_hinted_queue(CL_QUEUE_PRIORITY_KHR, priority);
}

static bool advances(cl_event kernel)
{
    cl_ulong before = progress_of(kernel).done;
    sleep_for(30 * MILLISECOND);
    return progress_of(kernel).done > before;
}

static void stop(cl_event kernel)
{
    CL_OK(clCancelEvent(kernel));
    ASSERT_ENDS(kernel, CL_CANCELLED_EXT);
}

Test(hints, a_higher_priority_takes_the_workers_of_a_running_kernel)
{
    ONLY_ON_CPU("it runs one command at a time");
    cl_event low = start_many_groups(make_priority_queue(CL_QUEUE_PRIORITY_LOW_KHR));
    cl_event usual = start_many_groups(cl.queue);
    AWAIT(!advances(low));
    cl_event high = start_many_groups(make_priority_queue(CL_QUEUE_PRIORITY_HIGH_KHR));
    AWAIT(!advances(usual));
    cl_event waiting = enqueue_count(make_priority_queue(CL_QUEUE_PRIORITY_MED_KHR), NO_EVENTS);
    cr_assert(stays_pending(waiting));

    stop(high);
    ASSERT_ENDS(waiting, CL_COMPLETE);
    stop(usual);
    AWAIT(advances(low));
    stop(low);
}

Test(hints, a_short_command_does_not_wait_out_a_long_kernel_of_equal_priority)
{
    ONLY_ON_CPU("it runs one command at a time");
    cl_command_queue unordered = make_unordered_queue();
    cl_event first = start_many_groups(unordered), second = start_many_groups(cl.queue);
    ASSERT_ENDS(enqueue_count(make_queue(0), NO_EVENTS), CL_COMPLETE);
    ASSERT_ENDS(enqueue_count(unordered, NO_EVENTS), CL_COMPLETE);
    AWAIT(advances(first) && advances(second));
    stop(first);
    stop(second);
}

/* Threads that spin can pass work back and forth without ever giving up a processor. */
Test(hints, a_low_throttle_sleeps_instead_of_spinning)
{
    enum { ROUND_TRIPS = 1000 };
    cl_command_queue queue = make_hinted_queue(CL_QUEUE_THROTTLE_KHR, CL_QUEUE_THROTTLE_LOW_KHR);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    for (int i = 0; i < ROUND_TRIPS; i++) {
        enqueue_count(queue, NO_EVENTS);
        CL_OK(clFinish(queue));
    }
    getrusage(RUSAGE_SELF, &after);
    cr_assert_gt(after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw,
                 ROUND_TRIPS / 2);
}

Test(hints, unknown_levels_are_refused)
{
    cl_queue_properties names[] = {CL_QUEUE_PRIORITY_KHR, CL_QUEUE_THROTTLE_KHR};
    for (int i = 0; i < 2; i++)
        for (cl_queue_properties level = 0; level <= 3; level += 3)
            CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateCommandQueueWithProperties, cl.context,
                          cl.device, ((cl_queue_properties[]){names[i], level, 0}));
}
