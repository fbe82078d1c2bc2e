#include "rig.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

SCHED_SUITE(wait_any);

Test(wait_any, returns_for_a_command_that_nobody_flushed)
{
    cl_uint index = 9;
    CL_OK(clWaitForAnyEvent(EVENTS(make_user_event(), enqueue_count(cl.queue, NO_EVENTS)),
                            CL_WAIT_FOREVER_EXT, &index));
    cr_assert_eq(index, 1);
    cr_assert_eq(runs, 1);
}

Test(wait_any, gives_the_lowest_index_that_has_ended_however_it_ended)
{
    cl_event events[] = {make_user_event(), make_user_event(), make_user_event()};
    const cl_int endings[] = {CL_COMPLETE, -5, CL_CANCELLED_EXT};
    for (cl_uint i = 3, index; i-- > 0;) {
        CL_OK(clSetUserEventStatus(events[i], endings[i]));
        CL_OK(clWaitForAnyEvent(3, events, 0, &index));
        cr_assert_eq(index, i);
    }
}

Test(wait_any, a_timeout_is_never_early_and_leaves_the_index_alone)
{
    cl_event blocker = make_user_event(), command = enqueue_count(cl.queue, EVENTS(blocker));
    const uint64_t timeouts[] = {0, 1, 30000, 1500000, 20 * MILLISECOND};
    for (size_t i = 0; i < BT_COUNT(timeouts); i++) {
        cl_uint index = 9;
        uint64_t start = now();
        CL_FAILS(clWaitForAnyEvent(1, &command, timeouts[i], &index), CL_TIMEOUT_EXT);
        cr_assert_geq(now() - start, timeouts[i]);
        cr_assert_eq(index, 9);
    }
    CL_OK(clCancelEvent(blocker));
}

Test(wait_any, huge_timeouts_do_not_overflow)
{
    const uint64_t timeouts[] = {CL_ULONG_MAX - 1, CL_LONG_MAX, CL_ULONG_MAX - now() + 1};
    for (size_t i = 0; i < BT_COUNT(timeouts); i++)
        CL_OK(clWaitForAnyEvent(EVENTS(make_timer(2 * MILLISECOND)), timeouts[i], NULL));
}

static atomic_int signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static atomic_bool waits_are_over;

static void *pester(void *thread)
{
    for (; !waits_are_over; sleep_for(MILLISECOND))
        pthread_kill(*(pthread_t *)thread, SIGUSR1);
    return NULL;
}

/* A wait that each signal restarted would never end. */
Test(wait_any, signals_neither_shorten_nor_lengthen_either_wait)
{
    cl_event blocker = make_user_event();
    cl_event_set_ext set = make_set();
    pthread_t self = pthread_self(), thread;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal}, NULL);
    pthread_create(&thread, NULL, pester, &self);
    AWAIT(signals);

    uint64_t start = now();
    CL_FAILS(clWaitForAnyEvent(1, &blocker, 60 * MILLISECOND, NULL), CL_TIMEOUT_EXT);
    cr_assert_geq(now() - start, 60 * MILLISECOND);
    start = now();
    CL_FAILS(
        clWaitForEventSet(set, 60 * MILLISECOND, 1, &(cl_event_completion_ext){0}, &(cl_uint){0}),
        CL_TIMEOUT_EXT);
    cr_assert_geq(now() - start, 60 * MILLISECOND);
    waits_are_over = true;
    pthread_join(thread, NULL);
}

static uint64_t thread_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec;
}

Test(wait_any, a_waiting_thread_sleeps)
{
    cl_event command = enqueue_count(cl.queue, EVENTS(make_timer(200 * MILLISECOND)));
    uint64_t start = thread_time();
    ASSERT_ENDS(command, CL_COMPLETE);
    cr_assert_lt(thread_time() - start, 20 * MILLISECOND);
}

static void *wait_briefly(void *events)
{
    return (void *)(intptr_t)clWaitForAnyEvent(40, events, MILLISECOND, NULL);
}

Test(wait_any, leaves_nothing_behind_on_the_events)
{
    cl_event events[40];
    for (size_t i = 0; i < BT_COUNT(events); i++)
        events[i] = make_user_event();
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, wait_briefly, events);
    pthread_join(thread, &result);
    cr_assert_eq((intptr_t)result, CL_TIMEOUT_EXT);
    for (size_t i = 0; i < BT_COUNT(events); i++) {
        cr_assert_eq(references_to(events[i]), 1);
        CL_OK(clSetUserEventStatus(events[i], CL_COMPLETE));
    }
}

static void *wait_for_ever(void *event)
{
    return (void *)(intptr_t)clWaitForAnyEvent(EVENTS(event), CL_WAIT_FOREVER_EXT, NULL);
}

Test(wait_any, wakes_every_thread_that_waits_for_an_event)
{
    pthread_t threads[8];
    cl_event timer = make_timer(10 * MILLISECOND);
    for (size_t i = 0; i < BT_COUNT(threads); i++)
        pthread_create(&threads[i], NULL, wait_for_ever, timer);
    for (size_t i = 0; i < BT_COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        cr_assert_eq((intptr_t)result, CL_SUCCESS);
    }
}

Test(wait_any, neither_wait_runs_a_command_while_every_worker_is_busy)
{
    ONLY_ON_CPU("it has no workers");
    static atomic_bool let_go;
    cl_command_queue queue = make_unordered_queue();
    for (int i = 0; i < WORKERS; i++)
        start_held(queue, &let_go);
    cl_event ready = enqueue_count(queue, NO_EVENTS);
    cl_event_set_ext set = make_set();
    CL_OK(clAddToEventSet(set, ready, NULL));

    cl_uint index;
    CL_OK(clWaitForAnyEvent(EVENTS(ready, make_timer(10 * MILLISECOND)), CL_WAIT_FOREVER_EXT,
                            &index));
    cr_assert_eq(index, 1);
    CL_FAILS(clWaitForEventSet(set, 10 * MILLISECOND, 1, &(cl_event_completion_ext){0}, &index),
             CL_TIMEOUT_EXT);
    cr_assert_eq(runs, 0);
    let_go = true;
    CL_OK(clFinish(queue));
}
