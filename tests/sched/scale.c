/* Graphs and crowds far larger than usual. */
#include "rig.h"

#include <pthread.h>

SCHED_SUITE(scale);

enum { MANY = 50000, THREADS = 8 };

static cl_event events[MANY];

static cl_event enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                        const cl_event *wait_list)
{
    cl_event event;
    CL_OK(clEnqueueTask(queue, kernel, wait_count, wait_list, &event));
    return event;
}

static cl_kernel counter_of(const char *statement, cl_int *count)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *p) { STEP; }", statement);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, count));
    return kernel;
}

Test(scale, one_event_releases_a_crowd_and_one_command_waits_for_it)
{
    static cl_int seen;
    cl_int *count = make_shared(sizeof *count);
    cl_kernel kernel = counter_of("-DSTEP=atomic_inc(p)", count);
    cl_command_queue queue = make_unordered_queue();
    cl_event blocker = make_user_event();
    for (int i = 0; i < MANY; i++)
        events[i] = enqueue(queue, kernel, EVENTS(blocker));
    CL_OK(clEnqueueSVMMemcpy(queue, CL_FALSE, &seen, count, sizeof seen, MANY, events, NULL));
    for (int i = 0; i < MANY; i++)
        CL_OK(clReleaseEvent(events[i]));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(queue));
    cr_assert_eq(seen, MANY);
}

Test(scale, a_long_chain_waits_behind_one_event)
{
    cl_int *count = make_shared(sizeof *count);
    cl_kernel kernel = counter_of("-DSTEP=++*p", count);
    cl_command_queue queue = make_unordered_queue();
    cl_event blocker = make_user_event(), last = enqueue(queue, kernel, EVENTS(blocker));
    for (int i = 1; i < MANY; i++) {
        cl_event before = last;
        last = enqueue(queue, kernel, EVENTS(before));
        CL_OK(clReleaseEvent(before));
    }
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    ASSERT_ENDS(KEEP(last), CL_COMPLETE);
    cr_assert_eq(*count, MANY);
}

static void *enqueue_and_finish(void *kernel)
{
    for (int i = 1; i <= MANY / THREADS; i++) {
        clEnqueueTask(cl.queue, kernel, NO_EVENTS, NULL);
        if (i % 7 == 0)
            clFinish(cl.queue);
    }
    return NULL;
}

Test(scale, threads_that_share_an_in_order_queue_lose_no_increment)
{
    cl_int *count = make_shared(sizeof *count);
    cl_kernel kernel = counter_of("-DSTEP=++*p", count);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, enqueue_and_finish, kernel), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(*count, MANY);
}

static void CL_CALLBACK pass_the_baton(cl_event event, cl_int status, void *finish_line)
{
    cl_event next;
    clReleaseEvent(event);
    if (status != CL_COMPLETE || ++runs == MANY / 10)
        clSetUserEventStatus(finish_line, status);
    else if (clEnqueueMarkerWithWaitList(cl.queue, NO_EVENTS, &next) == CL_SUCCESS)
        clSetEventCallback(next, CL_COMPLETE, pass_the_baton, finish_line);
}

Test(scale, each_callback_releases_its_event_and_enqueues_the_next)
{
    cl_event finish_line = make_user_event(), first;
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, NO_EVENTS, &first));
    CL_OK(clSetEventCallback(first, CL_COMPLETE, pass_the_baton, finish_line));
    ASSERT_ENDS(finish_line, CL_COMPLETE);
    cr_assert_eq(runs, MANY / 10);
}
