/* Baton, with the functions of version 1.1 hidden. */
#include "rig.h"

CL_SUITE(older);

Test(older, a_platform_with_version_1_0_keeps_what_it_has)
{
    is_version_1_0 = true;
    cl_event timer = make_timer(LONG), command = enqueue_behind(timer);
    cl_event_set_ext set = CL_MAKE(clCreateEventSet, cl.platform);
    CL_FAILS(clCancelEventSet(set), CL_INVALID_OPERATION);
    CL_FAILS(clSetCommandQueueCancelTrigger(cl.queue, timer), CL_INVALID_OPERATION);
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clCreateSettledEvent, cl.context, 1, &command);

    CL_OK(clCancelEvent(command));
    cr_assert_eq(end_of(command), CL_CANCELLED_EXT);
    CL_OK(clReleaseEventSet(set));
}
