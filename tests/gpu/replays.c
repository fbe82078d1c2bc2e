/* How command buffers go to the driver. */
#include "gpu/rig.h"
#include "support/recording.h"

GPU_SUITE(gpu_replays, open_gpu);

Test(gpu_replays, launches_are_one_graph_of_which_only_what_has_changed_is_updated)
{
    enum { LAUNCHES = 100 };
    struct cuda_stand_in_controls *driver = stand_in();
    cl_mem counter = make_buffer(sizeof(cl_int), NULL), other = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    cl_mutable_command_khr last = NULL;
    for (int i = 0; i < LAUNCHES; i++)
        last = record_launch(buffer, bump, 1, 1);
    finalize(buffer);

    int launches = driver->launches;
    replay(buffer, NULL, NULL);
    ASSERT_ENDS(replay(buffer, NULL, NULL), CL_COMPLETE);
    cr_assert(driver->graph_launches == 2 && driver->graphs == 1 && driver->graph_updates == 0);
    update_argument(buffer, last, 0, (struct argument)ARG(other));
    ASSERT_ENDS(replay(buffer, NULL, NULL), CL_COMPLETE);
    cr_assert(driver->graph_launches == 3 && driver->graphs == 1 && driver->graph_updates == 1);
    cr_assert_eq(driver->launches, launches);
    cr_assert(first_word(counter) == 3 * LAUNCHES - 1 && first_word(other) == 1);

    close_device();
    AWAIT(driver->graphs == 0);
}

Test(gpu_replays, a_graph_behind_a_long_launch_can_be_taken_back)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    for (int i = 0; i < 10; i++)
        record_launch(buffer, bump, 1, 1);
    finalize(buffer);
    ASSERT_ENDS(replay(buffer, NULL, NULL), CL_COMPLETE);

    cl_event endless = start_endless(cl.queue);
    cl_event cancelled = replay(buffer, NULL, NULL), kept = replay(buffer, NULL, NULL);
    cr_assert(stays_pending(kept));
    CL_OK(clCancelEvent(cancelled));
    ASSERT_STATUS(cancelled, CL_CANCELLED_EXT);
    CL_OK(clCancelEvent(endless));
    ASSERT_ENDS(kept, CL_COMPLETE);
    cr_assert_eq(first_word(counter), 20);
}

/* The kernel has a loop, so it has specialised code to come, once it has run for long enough. */
Test(gpu_replays, a_graph_takes_up_specialised_code)
{
    struct cuda_stand_in_controls *driver = stand_in();
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel kernel =
        build_kernel("kernel void k(volatile global int *p, int n) { while (n--) ++*p; }", "");
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    SET_ARGS(kernel, ARG(counter), ARG(100));
    record_launch(buffer, kernel, 1, 1);
    record_launch(buffer, kernel, 1, 1);
    finalize(buffer);
    ASSERT_ENDS(replay(buffer, NULL, NULL), CL_COMPLETE);

    int replays = 1;
    for (void *general = driver->last_function; driver->last_function == general; replays++)
        ASSERT_ENDS(replay(buffer, NULL, NULL), CL_COMPLETE);
    cr_assert_eq(first_word(counter), 200 * replays);
}
