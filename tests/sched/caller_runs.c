/* Inline commands, which the thread that waits for one may run itself. */
#include "rig.h"

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>

static void open_pool(void)
{
    choose_cpu();
    open_two_workers();
}

TestSuite(caller_runs, .init = open_pool, .fini = close_device, .timeout = 60);

static volatile cl_int words[4];

/* Its code is loaded when this returns. */
static cl_kernel inline_kernel(const char *body)
{
    char source[256];
    snprintf(source, sizeof source, "kernel void k(global volatile int *p) { if (p[3]) { %s } }",
             body);
    cl_kernel kernel = build_kernel(source, "");
    cl_mem shared =
        CL_MAKE(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof words, (void *)words);
    SET_ARGS(kernel, ARG(KEEP(shared)));
    words[3] = 0;
    launch(kernel, 1, 1);
    words[3] = 1;
    return kernel;
}

static cl_event enqueue(cl_kernel kernel)
{
    cl_event event;
    CL_OK(clEnqueueTask(cl.queue, kernel, NO_EVENTS, &event));
    return KEEP(event);
}

static atomic_bool let_go;

/* With native kernels, which cannot be pre-empted. */
static cl_command_queue occupy_the_workers(void)
{
    cl_command_queue queue = make_unordered_queue();
    for (int i = 0; i < WORKERS; i++)
        start_held(queue, &let_go);
    return queue;
}

static void free_the_workers(cl_command_queue queue)
{
    let_go = true;
    CL_OK(clCancelCommandQueue(queue));
    CL_OK(clFinish(queue));
}

Test(caller_runs, standard_waits_need_no_worker_and_the_extensions_run_nothing)
{
    cl_kernel count = inline_kernel("p[0]++;");
    cl_command_queue busy = occupy_the_workers();
    cl_event first = enqueue(count);
    cr_assert(stays_pending(first));
    CL_OK(clWaitForEvents(1, &first));

    enqueue(count);
    enqueue(count);
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(words[0], 3);

    cl_int copy = 0;
    cl_mem buffer = make_buffer(sizeof copy, &(cl_int){7});
    enqueue(count);
    read_buffer(buffer, &copy, sizeof copy);
    cr_assert_eq(copy, 7);

    free_the_workers(busy);
    ASSERT_ENDS(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE);
    cr_assert_eq(words[0], 4);
}

Test(caller_runs, a_command_that_its_waiter_ran_leaves_nothing_for_a_worker_to_release)
{
    static atomic_bool destroyed;
    cl_command_queue busy = occupy_the_workers();
    cl_context context = make_watched_context(&destroyed);
    cl_command_queue queue = CL_MAKE(clCreateCommandQueue, context, cl.device, 0);
    cl_mem buffer = CL_MAKE(clCreateBuffer, context, 0, sizeof(int), NULL);
    CL_OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof(int), &(int){1}, NO_EVENTS, NULL));
    CL_OK(clReleaseMemObject(buffer));
    CL_OK(clReleaseCommandQueue(queue));
    CL_OK(clReleaseContext(context));
    AWAIT(destroyed);
    free_the_workers(busy);
}

Test(caller_runs, the_kernel_and_its_host_each_keep_their_floating_point_mode)
{
    cl_kernel round =
        inline_kernel("p[0] = (int)(float)(16777216 + p[3]); p[1] = 1.0f / p[2] > 9;");
    cl_command_queue busy = occupy_the_workers();
    fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
    enqueue(round);
    CL_OK(clFinish(cl.queue));
    volatile int odd = 16777217;
    volatile float rounded = (float)odd;
    fesetenv(FE_DFL_ENV);
    cr_assert_eq((int)rounded, 16777218);
    cr_assert_eq(words[0], 16777216);
    cr_assert_eq(words[1], 1);
    free_the_workers(busy);
}

static void *cancel_once_running(void *event)
{
    AWAIT(words[0]);
    clCancelEvent(event);
    return NULL;
}

Test(caller_runs, a_kernel_is_cancelled_on_the_thread_that_waits_for_it)
{
    cl_kernel endless = inline_kernel("for (;;) p[0] = 1;");
    cl_command_queue busy = occupy_the_workers();
    cl_event event = enqueue(endless);
    pthread_t canceller;
    cr_assert_eq(pthread_create(&canceller, NULL, cancel_once_running, event), 0);
    CL_OK(clFinish(cl.queue));
    ASSERT_STATUS(event, CL_CANCELLED_EXT);
    pthread_join(canceller, NULL);
    free_the_workers(busy);
}

static void *cancel_soon(void *event)
{
    sleep_for(20 * MILLISECOND);
    clCancelEvent(event);
    return NULL;
}

Test(caller_runs, a_wait_for_an_event_does_not_get_caught_in_an_earlier_command)
{
    cl_kernel endless = inline_kernel("for (;;) p[0] = 1;");
    cl_command_queue busy = occupy_the_workers();
    cl_event earlier = enqueue(endless), later = enqueue(endless);
    pthread_t canceller;
    cr_assert_eq(pthread_create(&canceller, NULL, cancel_soon, later), 0);
    CL_FAILS(clWaitForEvents(1, &later), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    pthread_join(canceller, NULL);
    CL_OK(clCancelEvent(earlier));
    free_the_workers(busy);
}

Test(caller_runs, a_command_does_not_overtake_a_higher_priority)
{
    cl_kernel count = inline_kernel("p[0]++;");
    cl_event urgent =
        start_many_groups(make_hinted_queue(CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR));
    cl_command_queue busy = make_hinted_queue(CL_QUEUE_PRIORITY_KHR, CL_QUEUE_PRIORITY_HIGH_KHR);
    start_endless(busy);
    pthread_t canceller;
    cr_assert_eq(pthread_create(&canceller, NULL, cancel_soon, urgent), 0);
    enqueue(count);
    CL_OK(clFinish(cl.queue));
    ASSERT_STATUS(urgent, CL_CANCELLED_EXT);
    pthread_join(canceller, NULL);
    free_the_workers(busy);
}

Test(caller_runs, a_program_that_always_waited_need_not_wait_or_flush)
{
    cl_kernel count = inline_kernel("p[0]++;");
    for (int round = 0, expected = 0; round < 3; round++) {
        for (int frame = 0; frame < 50; frame++, expected++) {
            sleep_for(MILLISECOND);
            CL_OK(clEnqueueTask(cl.queue, count, NO_EVENTS, NULL));
            CL_OK(clFinish(cl.queue));
        }
        sleep_for(MILLISECOND);
        struct calls calls = {0};
        record_calls(enqueue(count), CL_COMPLETE, &calls);
        AWAIT(calls.count);
        cr_assert_eq(words[0], ++expected);
    }
}
