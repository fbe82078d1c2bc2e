/* How command buffers go to the driver. */
#include "gpu/rig.h"
#include "support/recording.h"

#include <string.h>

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

enum { STEPS = 60, WORDS = 4096, ROUNDS = 5 };

/* Each launch reads what other blocks of the one before have written. Half way, an update makes the
 * launches so large that they get code with read-only loads. */
static void expect_steps_in_order(void)
{
    static cl_uint words[2][WORDS], got[WORDS];
    fill_random(words[0], sizeof *words, 7);
    cl_mem buffers[] = {make_buffer(sizeof *words, words[0]), make_buffer(sizeof *words, NULL)};
    cl_kernel kernel = build_kernel(SOURCE(kernel void k(global uint *to, global const uint *from) {
        size_t i = get_global_id(0);
        to[i] = from[i] * 3 + from[get_global_size(0) - 1 - i] + i;
    }), "");
    size_t items = WORDS / 4;
    cl_command_buffer_khr buffer = make_command_buffer(cl.queue);
    cl_mutable_command_khr commands[STEPS];
    for (int step = 0; step < STEPS; step++) {
        SET_ARGS(kernel, ARG(buffers[!(step % 2)]), ARG(buffers[step % 2]));
        commands[step] = record_launch(buffer, kernel, items, 64);
    }
    finalize(buffer);

    memset(words[1], 0, sizeof *words);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        for (int step = 0; round == ROUNDS && step < STEPS; step++) {
            items = WORDS;
            CL_OK(update(buffer, &(cl_mutable_dispatch_config_khr){commands[step],
                                                                   .global_work_size = &items}));
        }
        ASSERT_ENDS(replay(buffer, NULL, NULL), CL_COMPLETE);
        for (int step = 0; step < STEPS; step++)
            for (size_t i = 0; i < items; i++)
                words[!(step % 2)][i] = words[step % 2][i] * 3 + words[step % 2][items - 1 - i] + i;
    }
    read_buffer(buffers[0], got, sizeof got);
    cr_assert_arr_eq(got, words[0], sizeof got);
}

Test(gpu_replays, launches_that_overlap_keep_their_order)
{
    expect_steps_in_order();
    if (is_on_stand_in())
        cr_assert_geq(stand_in()->overlapping_edges, STEPS - 1);
}

GPU_SUITE(older_gpu, choose_gpu);

Test(older_gpu, overlaps_no_launches)
{
    stand_in()->compute_major = 8;
    open_device();
    expect_steps_in_order();
    cr_assert_eq(stand_in()->overlapping_edges, 0);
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
    SET_ARGS(kernel, ARG(counter), ARG(0));
    launch(kernel, 2, 2); /* a first launch would get it at once */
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
