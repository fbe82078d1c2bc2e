/* The rules that all of the extension's functions share. */
#include "rig.h"

#include <string.h>

SCHED_SUITE(rules);

Test(rules, platform_and_device_list_the_extensions)
{
    char platform[4096], device[4096];
    CL_OK(clGetPlatformInfo(cl.platform, CL_PLATFORM_EXTENSIONS, sizeof platform, platform, NULL));
    CL_OK(clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS, sizeof device, device, NULL));
    static const char *names[] = {"cl_ext_sched", "cl_khr_priority_hints", "cl_khr_throttle_hints"};
    for (size_t i = 0; i < BT_COUNT(names); i++)
        cr_assert(strstr(platform, names[i]) && strstr(device, names[i]), "%s", names[i]);
}

Test(rules, a_function_can_be_looked_up_without_the_link_library)
{
    clCancelEvent_fn cancel =
        (clCancelEvent_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, "clCancelEvent");
    cl_event event = make_user_event();
    CL_OK(cancel(event));
    ASSERT_STATUS(event, CL_CANCELLED_EXT);
    cr_assert_null(clGetExtensionFunctionAddressForPlatform(cl.platform, "clCancelEverything"));
}

/* What another vendor's object looks like from outside. */
static const void *other_dispatch[256], *foreign[16] = {other_dispatch};

Test(rules, the_link_library_refuses_an_object_of_no_known_platform)
{
    cl_event event = (cl_event)foreign;
    CL_FAILS(clWaitForAnyEvent(1, &event, 0, NULL), CL_INVALID_OPERATION);
    CL_FAILS(clCancelEvent(event), CL_INVALID_OPERATION);
    CL_FAILS(clCancelCommandQueue((cl_command_queue)foreign), CL_INVALID_OPERATION);
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clCreateTimerEvent, (cl_context)foreign, 0, 1);
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clCreateEventSet, (cl_platform_id)foreign);
}

Test(rules, a_set_begins_with_the_dispatch_pointer)
{
    cr_assert_eq(*(void **)make_set(), *(void **)cl.platform);
}

Test(rules, empty_lists_and_missing_outputs_are_invalid_values)
{
    cl_event event = make_user_event();
    CL_FAILS(clWaitForAnyEvent(0, &event, 0, NULL), CL_INVALID_VALUE);
    CL_FAILS(clWaitForAnyEvent(1, NULL, 0, NULL), CL_INVALID_VALUE);
    CL_FAILS(clCancelEvents(0, &event), CL_INVALID_VALUE);
    CL_FAILS(clCancelEventsOn(1, NULL, event), CL_INVALID_VALUE);
    clCancelEvents_fn direct =
        (clCancelEvents_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, "clCancelEvents");
    CL_FAILS(direct(0, &event), CL_INVALID_VALUE);
    CL_FAILS(direct(1, NULL), CL_INVALID_VALUE);

    cl_uint count;
    cl_event_completion_ext completion;
    cl_event_set_ext set = make_set();
    CL_FAILS(clWaitForEventSet(set, 0, 0, &completion, &count), CL_INVALID_VALUE);
    CL_FAILS(clWaitForEventSet(set, 0, 1, NULL, &count), CL_INVALID_VALUE);
    CL_FAILS(clWaitForEventSet(set, 0, 1, &completion, NULL), CL_INVALID_VALUE);
    CL_FAILS(clGetEventSetInfo(set, CL_EVENT_PROGRESS_EXT, 0, NULL, NULL), CL_INVALID_VALUE);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateTimerEvent, cl.context, 2, 1);
    CL_MAKE_FAILS(CL_INVALID_VALUE, clCreateFdEvent, cl.context, 0, CL_FD_READABLE_EXT | 4);
}

Test(rules, a_call_with_a_bad_event_changes_nothing)
{
    cl_event good = make_user_event(), done = enqueue_marker(cl.queue, NO_EVENTS);
    cl_event_set_ext set = make_set();
    cl_event bad_ones[] = {NULL, (cl_event)cl.queue, (cl_event)foreign};
    for (size_t i = 0; i < BT_COUNT(bad_ones); i++) {
        cl_event bad = bad_ones[i];
        CL_FAILS(clWaitForAnyEvent(EVENTS(done, bad), 0, NULL), CL_INVALID_EVENT);
        CL_FAILS(clCancelEvents(EVENTS(good, bad)), CL_INVALID_EVENT);
        CL_FAILS(clCancelEventsOn(EVENTS(good, bad), done), CL_INVALID_EVENT);
        CL_FAILS(clCancelEventsOn(EVENTS(good), bad), CL_INVALID_EVENT);
        CL_FAILS(clAddToEventSet(set, bad, NULL), CL_INVALID_EVENT);
        CL_FAILS(clRemoveFromEventSet(set, bad), CL_INVALID_EVENT);
    }
    CL_FAILS(clCancelEvent(NULL), CL_INVALID_EVENT);
    CL_FAILS(clCancelEvent((cl_event)cl.context), CL_INVALID_EVENT);
    ASSERT_STATUS(good, CL_SUBMITTED);
}

Test(rules, other_objects_of_the_wrong_kind_are_named_in_the_error)
{
    cl_event event = make_user_event();
    void *wrong_ones[] = {NULL, event};
    for (size_t i = 0; i < BT_COUNT(wrong_ones); i++) {
        void *wrong = wrong_ones[i];
        CL_FAILS(clCancelCommandQueue(wrong), CL_INVALID_COMMAND_QUEUE);
        CL_MAKE_FAILS(CL_INVALID_CONTEXT, clCreateTimerEvent, wrong, 0, 1);
        CL_MAKE_FAILS(CL_INVALID_CONTEXT, clCreateFdEvent, wrong, 0, CL_FD_READABLE_EXT);
        CL_MAKE_FAILS(CL_INVALID_PLATFORM, clCreateEventSet, wrong);
        CL_FAILS(clRetainEventSet(wrong), CL_INVALID_EVENT_SET_EXT);
        CL_FAILS(clReleaseEventSet(wrong), CL_INVALID_EVENT_SET_EXT);
        CL_FAILS(clAddToEventSet(wrong, event, NULL), CL_INVALID_EVENT_SET_EXT);
        CL_FAILS(clRemoveFromEventSet(wrong, event), CL_INVALID_EVENT_SET_EXT);
        CL_FAILS(clWaitForEventSet(wrong, 0, 1, NULL, NULL), CL_INVALID_EVENT_SET_EXT);
        CL_FAILS(clGetEventSetInfo(wrong, CL_EVENT_SET_FD_EXT, 0, NULL, NULL),
                 CL_INVALID_EVENT_SET_EXT);
    }
}

Test(rules, lists_triggers_and_sets_may_repeat_events_and_mix_contexts)
{
    cl_context other = KEEP(CL_MAKE(clCreateContext, NULL, 1, &cl.device, NULL, NULL));
    cl_event here = make_user_event(), there = KEEP(CL_MAKE(clCreateUserEvent, other));
    cl_event trigger = KEEP(CL_MAKE(clCreateUserEvent, other));
    cl_event_set_ext set = make_set();
    CL_OK(clAddToEventSet(set, here, NULL));
    CL_OK(clAddToEventSet(set, there, NULL));
    CL_FAILS(clWaitForAnyEvent(EVENTS(here, there, here), MILLISECOND, NULL), CL_TIMEOUT_EXT);
    CL_OK(clCancelEventsOn(EVENTS(here, there, here), trigger));
    CL_OK(clSetUserEventStatus(trigger, CL_COMPLETE));
    ASSERT_STATUS(here, CL_CANCELLED_EXT);
    ASSERT_STATUS(there, CL_CANCELLED_EXT);
}

struct attempt {
    cl_event victim;
    cl_event_set_ext set;
    atomic_int failures, done;
};

static void CL_CALLBACK use_the_extension(cl_event event, cl_int status, void *user_data)
{
    (void)status;
    struct attempt *attempt = user_data;
    cl_event_completion_ext completion;
    cl_uint count;
    attempt->failures += clCancelEvents(EVENTS(event, attempt->victim)) != CL_SUCCESS;
    attempt->failures += clWaitForAnyEvent(1, &attempt->victim, 0, NULL) != CL_SUCCESS;
    attempt->failures += clAddToEventSet(attempt->set, event, NULL) != CL_SUCCESS;
    attempt->failures += clWaitForEventSet(attempt->set, 0, 1, &completion, &count) != CL_SUCCESS;
    attempt->failures += clReleaseEvent(event) != CL_SUCCESS;
    attempt->done = true;
}

Test(rules, a_callback_may_use_the_extension)
{
    struct attempt attempt = {.victim = make_user_event(), .set = make_set()};
    CL_OK(clSetEventCallback(enqueue_count(cl.queue, NO_EVENTS), CL_COMPLETE, use_the_extension,
                             &attempt));
    AWAIT(attempt.done);
    cr_assert_eq(attempt.failures, 0);
}

static _Thread_local bool is_the_test;

static void CL_CALLBACK note_thread(cl_event event, cl_int status, void *where)
{
    (void)event, (void)status;
    *(atomic_int *)where = is_the_test ? 1 : 2;
}

Test(rules, callbacks_never_run_inside_a_call)
{
    atomic_int where = 0;
    cl_event event = make_user_event();
    is_the_test = true;
    CL_OK(clSetEventCallback(event, CL_COMPLETE, note_thread, &where));
    CL_OK(clCancelEvent(event));
    AWAIT(where);
    cr_assert_eq(where, 2);
}

Test(rules, any_object_may_be_released_while_commands_wait_on_a_user_event)
{
    static atomic_bool destroyed;
    int value = 7, copy = 0;
    cl_context context = make_watched_context(&destroyed);
    cl_command_queue queue = CL_MAKE(clCreateCommandQueueWithProperties, context, cl.device, NULL);
    cl_mem buffer = CL_MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    cl_event blocker = CL_MAKE(clCreateUserEvent, context);
    CL_OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof copy, &copy, 1, &blocker, NULL));
    CL_OK(clReleaseMemObject(buffer));
    CL_OK(clReleaseCommandQueue(queue));
    CL_OK(clReleaseContext(context));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    CL_OK(clReleaseEvent(blocker));
    AWAIT(destroyed);
    cr_assert_eq(copy, 7);
}
