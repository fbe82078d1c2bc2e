/* Queues and events as the standard has them. */
#include "rig.h"

#include <pthread.h>
#include <string.h>

SCHED_SUITE(queues);

enum { UNORDERED = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, PROFILED = CL_QUEUE_PROFILING_ENABLE };

#define REFUSES(expected, ...)                                                                     \
    CL_MAKE_FAILS(expected, clCreateCommandQueueWithProperties, cl.context, cl.device,             \
                  ((cl_queue_properties[]){__VA_ARGS__, 0}))

Test(queues, bad_properties_are_refused)
{
    REFUSES(CL_INVALID_VALUE, 0x7777, 1);
    REFUSES(CL_INVALID_VALUE, CL_QUEUE_PROPERTIES, 1 << 20);
    REFUSES(CL_INVALID_VALUE, CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0);
    REFUSES(CL_INVALID_VALUE, CL_QUEUE_SIZE, 64);
    REFUSES(CL_INVALID_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 64, CL_QUEUE_PROPERTIES,
            CL_QUEUE_ON_DEVICE | UNORDERED);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateCommandQueue, cl.context, cl.device, 1 << 20);
    CL_MAKE_FAILS(CL_INVALID_DEVICE, clCreateCommandQueue, cl.context, NULL, 0);
}

Test(queues, a_queue_describes_itself)
{
    cl_queue_properties list[] = {CL_QUEUE_THROTTLE_KHR,
                                  CL_QUEUE_THROTTLE_MED_KHR,
                                  CL_QUEUE_PROPERTIES,
                                  PROFILED,
                                  CL_QUEUE_PRIORITY_KHR,
                                  CL_QUEUE_PRIORITY_LOW_KHR,
                                  0},
                        copy[8];
    size_t size;
    cl_command_queue queue =
        KEEP(CL_MAKE(clCreateCommandQueueWithProperties, cl.context, cl.device, list));
    CL_OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof copy, copy, &size));
    cr_assert(size == sizeof list && memcmp(list, copy, size) == 0);
    cr_assert_eq(CL_INFO(cl_bitfield, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES), PROFILED);
    cr_assert_eq(CL_INFO(cl_device_id, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE), cl.device);
    enqueue_count(queue, NO_EVENTS);
    cr_assert_eq(CL_INFO(cl_uint, clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT), 1);

    queue = KEEP(CL_MAKE(clCreateCommandQueue, cl.context, cl.device, UNORDERED));
    CL_OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size));
    cr_assert_eq(size, 0);
}

Test(queues, bad_wait_lists_and_statuses_are_refused)
{
    cl_context other = KEEP(CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL));
    cl_event here = make_user_event(), there = KEEP(CL_MAKE(clCreateUserEvent, other));
    CL_FAILS(clEnqueueMarkerWithWaitList(cl.queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    CL_FAILS(clEnqueueMarkerWithWaitList(cl.queue, 0, &here, NULL), CL_INVALID_EVENT_WAIT_LIST);
    CL_FAILS(clEnqueueBarrierWithWaitList(cl.queue, EVENTS(here, NULL), NULL),
             CL_INVALID_EVENT_WAIT_LIST);
    CL_FAILS(clEnqueueBarrierWithWaitList(cl.queue, EVENTS(there), NULL), CL_INVALID_CONTEXT);
    CL_FAILS(clWaitForEvents(EVENTS(here, there)), CL_INVALID_CONTEXT);
    CL_FAILS(clEnqueueWaitForEvents(cl.queue, NO_EVENTS), CL_INVALID_VALUE);
    CL_FAILS(clEnqueueMarker(cl.queue, NULL), CL_INVALID_VALUE);
    CL_FAILS(clSetUserEventStatus(here, CL_RUNNING), CL_INVALID_VALUE);
    CL_FAILS(clSetUserEventStatus(enqueue_marker(cl.queue, NO_EVENTS), CL_COMPLETE),
             CL_INVALID_EVENT);
    CL_FAILS(clSetEventCallback(here, CL_COMPLETE, NULL, NULL), CL_INVALID_VALUE);
}

Test(queues, out_of_order_only_events_and_barriers_hold_a_command_back)
{
    cl_command_queue queue = make_unordered_queue();
    cl_event blocker = make_user_event(), held = enqueue_count(queue, EVENTS(blocker)), marker;
    CL_OK(clEnqueueMarker(queue, &marker));
    cl_event free = enqueue_count(queue, NO_EVENTS);
    ASSERT_ENDS(enqueue_barrier(queue, EVENTS(free)), CL_COMPLETE);
    ASSERT_ENDS(enqueue_count(queue, NO_EVENTS), CL_COMPLETE);
    cr_assert(stays_pending(KEEP(marker)));

    CL_OK(clEnqueueWaitForEvents(queue, EVENTS(held)));
    cl_event behind = enqueue_count(queue, NO_EVENTS);
    cr_assert(stays_pending(behind));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clWaitForEvents(EVENTS(marker, behind)));
}

Test(queues, an_event_may_take_the_place_of_one_that_it_waits_for)
{
    cl_event blocker = make_user_event(), event = blocker;
    CL_OK(clEnqueueMarkerWithWaitList(cl.queue, 1, &event, &event));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    ASSERT_ENDS(KEEP(event), CL_COMPLETE);
    cr_assert_neq(event, blocker);
}

Test(queues, an_event_keeps_its_queue_and_then_nothing_is_left)
{
    static atomic_bool destroyed;
    cl_event event;
    cl_context context = make_watched_context(&destroyed);
    cl_command_queue queue = CL_MAKE(clCreateCommandQueue, context, cl.device, 0);
    CL_OK(clEnqueueBarrier(queue));
    CL_OK(clEnqueueMarker(queue, &event));
    CL_OK(clReleaseContext(context));
    CL_OK(clReleaseCommandQueue(queue));

    queue = CL_INFO(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    CL_OK(clRetainCommandQueue(queue));
    CL_OK(clReleaseEvent(event));
    CL_OK(clEnqueueBarrier(queue));
    cr_assert_not(destroyed);
    CL_OK(clReleaseCommandQueue(queue));
    AWAIT(destroyed);
}

static void CL_CALLBACK note_freeing(cl_mem buffer, void *freed)
{
    (void)buffer;
    *(atomic_bool *)freed = true;
}

static void CL_CALLBACK await_freeing(void *arguments)
{
    AWAIT(**(atomic_bool **)arguments);
}

Test(queues, a_stream_lets_go_of_its_buffer_before_an_unrelated_command_runs)
{
    static atomic_bool freed;
    atomic_bool *flag = &freed;
    cl_mem buffer = CL_MAKE(clCreateBuffer, cl.context, 0, 4, NULL);
    cl_event blocker = make_user_event();
    CL_OK(clSetMemObjectDestructorCallback(buffer, note_freeing, &freed));
    for (int i = 0; i < 3000; i++)
        CL_OK(clEnqueueFillBuffer(cl.queue, buffer, &i, 4, 0, 4, EVENTS(blocker), NULL));
    CL_OK(clEnqueueNativeKernel(cl.queue, await_freeing, &flag, sizeof flag, 0, NULL, NULL,
                                NO_EVENTS, NULL));
    CL_OK(clReleaseMemObject(buffer));
    cr_assert_not(freed);
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
}

Test(queues, callbacks_follow_the_status)
{
    static atomic_bool let_go;
    static struct calls calls[CL_SUBMITTED + 1];
    cl_event first = start_held(cl.queue, &let_go), second = enqueue_count(cl.queue, NO_EVENTS);
    record_calls(first, CL_RUNNING, &calls[CL_RUNNING]);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        record_calls(second, status, &calls[status]);
    AWAIT(calls[CL_SUBMITTED].count && calls[CL_RUNNING].count);
    cr_assert(stays_pending(second) && calls[CL_RUNNING].count == 1 && !calls[CL_COMPLETE].count);
    let_go = true;
    AWAIT(calls[CL_RUNNING].count == 2 && calls[CL_COMPLETE].count);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        cr_assert_eq(calls[status].status, status);
}

static void CL_CALLBACK be_slow(cl_event event, cl_int status, void *state)
{
    (void)event, (void)status;
    ++*(atomic_int *)state;
    AWAIT(*(atomic_int *)state < 0);
}

Test(queues, slow_callbacks_stall_neither_workers_nor_timers)
{
    static atomic_int state;
    for (int i = 0; i < WORKERS; i++)
        CL_OK(clSetEventCallback(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE, be_slow, &state));
    CL_OK(clSetEventCallback(make_timer(MILLISECOND), CL_COMPLETE, be_slow, &state));
    AWAIT(state == WORKERS + 1);
    ASSERT_ENDS(enqueue_count(cl.queue, EVENTS(make_timer(MILLISECOND))), CL_COMPLETE);
    state = -1;
}

static bool has_profile(cl_event event)
{
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, NULL, NULL) == CL_SUCCESS;
}

Test(queues, a_profile_is_in_order_on_the_monotonic_clock)
{
    cl_command_queue queue = make_queue(PROFILED);
    cl_event blocker = make_user_event();
    uint64_t last = now();
    cl_event events[] = {enqueue_count(queue, EVENTS(blocker)), enqueue_marker(queue, NO_EVENTS)};
    cr_assert_not(has_profile(events[0]));
    uint64_t opened = now();
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(queue));

    for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED;
         name <= CL_PROFILING_COMMAND_COMPLETE; name++) {
        uint64_t time = CL_INFO(cl_ulong, clGetEventProfilingInfo, events[0], name);
        cr_assert_geq(time, last);
        cr_assert_eq(time >= opened, name >= CL_PROFILING_COMMAND_SUBMIT);
        last = time;
    }
    cr_assert_geq(CL_INFO(cl_ulong, clGetEventProfilingInfo, events[1], CL_PROFILING_COMMAND_START),
                  last);
    cr_assert_leq(last, now());
    cr_assert_not(has_profile(blocker));
}

#define TIME_OF(event, name)                                                                       \
    CL_INFO(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_##name)

Test(queues, the_submit_time_is_when_nothing_blocked_the_command_any_more)
{
    cl_command_queue queue = make_queue(PROFILED), other = make_queue(PROFILED | UNORDERED);
    cl_event blocker = make_user_event(), chain[6];
    chain[0] = enqueue_marker(queue, EVENTS(blocker));
    chain[1] = enqueue_count(queue, NO_EVENTS);
    chain[2] = enqueue_count(queue, NO_EVENTS);
    chain[3] = enqueue_count(other, EVENTS(chain[2]));
    chain[4] = enqueue_barrier(other, NO_EVENTS);
    chain[5] = enqueue_count(other, NO_EVENTS);
    uint64_t opened = now(), ready = opened;
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(other));

    for (size_t i = 0; i < BT_COUNT(chain); i++) {
        cr_assert_leq(TIME_OF(chain[i], QUEUED), opened);
        cr_assert_leq(ready, TIME_OF(chain[i], SUBMIT), "command %zu", i);
        cr_assert_leq(TIME_OF(chain[i], SUBMIT), TIME_OF(chain[i], START));
        ready = TIME_OF(chain[i], END);
    }
}

Test(queues, profiling_can_be_switched_on_a_live_queue)
{
    cl_command_queue_properties old;
    cl_event blocker = make_user_event(), before = enqueue_count(cl.queue, EVENTS(blocker));
    CL_OK(clSetCommandQueueProperty(cl.queue, PROFILED, CL_TRUE, &old));
    cr_assert_eq(old, 0);
    cl_event during = enqueue_count(cl.queue, NO_EVENTS);
    CL_OK(clSetCommandQueueProperty(cl.queue, PROFILED, CL_FALSE, &old));
    cr_assert_eq(old, PROFILED);
    cl_event after = enqueue_count(cl.queue, NO_EVENTS);
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clFinish(cl.queue));
    cr_assert(!has_profile(before) && has_profile(during) && !has_profile(after));
    CL_FAILS(clSetCommandQueueProperty(cl.queue, 1 << 20, CL_TRUE, NULL), CL_INVALID_VALUE);
}

Test(queues, switching_the_ordering_keeps_the_order_across_the_switch)
{
    cl_event first = make_user_event(), second = make_user_event();
    enqueue_count(cl.queue, EVENTS(first));
    CL_OK(clSetCommandQueueProperty(cl.queue, UNORDERED, CL_TRUE, NULL));
    enqueue_count(cl.queue, EVENTS(second));
    cl_event unordered = enqueue_count(cl.queue, NO_EVENTS);
    CL_OK(clSetCommandQueueProperty(cl.queue, UNORDERED, CL_FALSE, NULL));
    cl_event ordered = enqueue_count(cl.queue, NO_EVENTS);

    cr_assert(stays_pending(unordered));
    CL_OK(clSetUserEventStatus(first, CL_COMPLETE));
    ASSERT_ENDS(unordered, CL_COMPLETE);
    cr_assert(stays_pending(ordered));
    CL_OK(clSetUserEventStatus(second, CL_COMPLETE));
    ASSERT_ENDS(ordered, CL_COMPLETE);
}

static void *toggle(void *flag)
{
    cl_command_queue_properties bit = (uintptr_t)flag, old;
    for (int i = 0; i < 20000; i++)
        if (clSetCommandQueueProperty(cl.queue, bit, i % 2 == 0, &old) ||
            !(old & bit) != (i % 2 == 0))
            return flag;
    return NULL;
}

Test(queues, threads_may_switch_properties_while_another_enqueues)
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, toggle, (void *)UNORDERED);
    pthread_create(&threads[1], NULL, toggle, (void *)PROFILED);
    for (int i = 0; i < 3000; i++)
        enqueue_count(cl.queue, NO_EVENTS);
    for (int i = 0; i < 2; i++) {
        void *lost_update;
        pthread_join(threads[i], &lost_update);
        cr_assert_null(lost_update);
    }
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(runs, 3000);
}
