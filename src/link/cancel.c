/* The fallback's cancels. They work on what the platform takes for user events. */
#include "link/fallback.h"
#include "link/watch.h"

/* A command is refused even if it has ended, so that the answer does not depend on timing. */
cl_int check_cancellable(cl_uint count, const cl_event *events)
{
    cl_int err = check_events(events[0], count, events);
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++) {
        cl_command_type type = 0;
        clGetEventInfo(events[i], CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
        if (type != CL_COMMAND_USER)
            err = CL_INVALID_OPERATION;
    }
    return err;
}

cl_int cancel_events(cl_uint count, const cl_event *events)
{
    cl_int err = check_cancellable(count, events);
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++) {
        lock();
        struct record *record = find_record(events[i]);
        bool is_immune = record && record->origin == FROM_GROUP;
        if (record)
            withdraw(&record->completion); /* a duplicate is closed before its event ends */
        unlock();
        if (!is_immune)
            end_event(events[i], CL_CANCELLED_EXT);
    }
    return err;
}

cl_int cancel_event(cl_event event)
{
    return cancel_events(1, &event);
}
