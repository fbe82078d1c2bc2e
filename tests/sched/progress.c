#include "rig.h"

SCHED_SUITE(progress);

#define ASSERT_PROGRESS(event, expected_done, expected_total)                                      \
    do {                                                                                           \
        cr_assert_eq(progress_of(event).done, expected_done);                                      \
        cr_assert_eq(progress_of(event).total, expected_total);                                    \
    } while (0)

Test(progress, a_kernel_counts_work_groups)
{
    cl_event blocker = make_user_event(), event;
    cl_kernel kernel = build_kernel("kernel void k(void) {}", "");
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, (size_t[]){64, 6}, (size_t[]){8, 2},
                                 EVENTS(blocker), &event));
    KEEP(event);
    ASSERT_PROGRESS(event, 0, 24);
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    ASSERT_PROGRESS(event, 24, 24);
}

Test(progress, rises_while_a_kernel_runs_and_stays_where_it_was_cancelled)
{
    cl_event kernel = start_many_groups(cl.queue);
    cl_ulong last = 0;
    for (int rises = 0; rises < 100;) {
        cl_ulong done = progress_of(kernel).done;
        if (done < last)
            cr_assert_fail("progress fell");
        rises += done > last;
        last = done;
    }
    CL_OK(clCancelEvent(kernel));
    ASSERT_ENDS(kernel, CL_CANCELLED_EXT);
    cr_assert_geq(progress_of(kernel).done, last);
    cr_assert_lt(progress_of(kernel).done, progress_of(kernel).total);
}

Test(progress, a_transfer_counts_bytes)
{
    char bytes[1000];
    cl_event event;
    CL_OK(clEnqueueReadBuffer(cl.queue, make_buffer(2000, NULL), CL_TRUE, 5, sizeof bytes, bytes,
                              NO_EVENTS, &event));
    KEEP(event);
    ASSERT_PROGRESS(event, 1000, 1000);
}

Test(progress, the_rest_count_to_one)
{
    cl_event blocker = make_user_event(), timer = make_timer(HOUR);
    cl_event events[] = {blocker, enqueue_marker(cl.queue, EVENTS(blocker)),
                         enqueue_count(cl.queue, NO_EVENTS)};
    for (size_t i = 0; i < BT_COUNT(events); i++)
        ASSERT_PROGRESS(events[i], 0, 1);
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    for (size_t i = 0; i < BT_COUNT(events); i++)
        ASSERT_PROGRESS(events[i], 1, 1);
    CL_OK(clCancelEvent(timer));
    ASSERT_PROGRESS(timer, 0, 1);
}
