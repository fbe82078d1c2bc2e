/* When code gets to the GPU, which takes none while a kernel runs. */
#include "gpu/rig.h"

GPU_SUITE(loading, open_gpu);

static const char spin_and_more[] = SOURCE(
    kernel void spin(volatile global int *p) { while (!*p) {} }
    kernel void bump(global int *p) { atomic_inc(p); }
);

/* The endless launch is large, so it has code of its own, which the last launch cannot use. */
Test(loading, takes_a_short_program_before_its_first_endless_kernel)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_program program = build_program(spin_and_more, "");
    cl_kernel spin = make_kernel(program, "spin");
    SET_ARGS(spin, ARG(make_buffer(sizeof(cl_int), NULL)));
    cl_event endless = enqueue(make_queue(0), spin, 2048, 64);
    AWAIT(status_of(endless) == CL_RUNNING);

    cl_kernel bump = make_kernel(program, "bump");
    SET_ARGS(bump, ARG(counter));
    ASSERT_ENDS(enqueue(cl.queue, bump, 4096, 64), CL_COMPLETE);
    SET_ARGS(spin, ARG(counter));
    ASSERT_ENDS(enqueue(cl.queue, spin, 1, 1), CL_COMPLETE);
    CL_OK(clCancelEvent(endless));
}

Test(loading, takes_the_kernels_that_exist_before_a_new_endless_one)
{
    cl_kernel spin = make_kernel(build_program(spin_and_more, ""), "spin");
    cl_program other = build_program("kernel void k(global int *p) { *p = 7; }", "");
    cl_kernel set = make_kernel(other, "k");
    cl_mem word = make_buffer(sizeof(cl_int), NULL);
    SET_ARGS(spin, ARG(make_buffer(sizeof(cl_int), NULL)));
    SET_ARGS(set, ARG(word));
    cl_event endless = enqueue(make_queue(0), spin, 1, 1);
    ASSERT_ENDS(enqueue(cl.queue, set, 1, 1), CL_COMPLETE);
    cr_assert_eq(first_word(word), 7);
    CL_OK(clCancelEvent(endless));
}

/* The driver would hold these calls until the kernel ends, and with them the cancel. */
Test(loading, and_freeing_block_nothing_beside_an_endless_kernel)
{
    cl_mem counter = make_buffer(sizeof(cl_int), NULL);
    cl_kernel bump = make_bump(counter);
    void *shared = clSVMAlloc(cl.context, 0, 1 << 20, 0);
    cl_event endless = start_endless(make_queue(0));

    clSVMFree(cl.context, shared);
    cl_kernel fresh = build_kernel("kernel void fresh(global int *p) { *p += 10; }", "");
    SET_ARGS(fresh, ARG(counter));
    cl_event unloaded = enqueue(make_queue(0), fresh, 1, 1);
    sleep_for(150 * MILLISECOND);
    ASSERT_ENDS(enqueue(cl.queue, bump, 1, 1), CL_COMPLETE);

    CL_OK(clCancelEvent(endless));
    ASSERT_ENDS(unloaded, CL_COMPLETE);
    cr_assert_eq(first_word(counter), 11);
    if (is_on_stand_in())
        cr_assert_eq(stand_in()->blocked_calls, 0);
}

Test(loading, takes_specialised_code_for_a_large_launch_at_once)
{
    struct cuda_stand_in_controls *driver = stand_in();
    cl_kernel kernel = make_bump(make_buffer(sizeof(cl_int), NULL));
    int before = driver->modules;
    launch(kernel, 4096, 64);
    AWAIT(driver->modules == before + 1);
}
