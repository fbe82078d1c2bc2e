/* The fallback's timers and fd events: user events that the service thread sets. */
#include "link/fallback.h"
#include "link/watch.h"

#include <errno.h>
#include <poll.h>

static cl_event make_completed_event(cl_context context, cl_int *errcode_ret)
{
    cl_event event = clCreateUserEvent(context, errcode_ret);
    if (event)
        clSetUserEventStatus(event, CL_COMPLETE);
    return event;
}

cl_event create_timer_event(cl_context context, cl_timer_flags_ext flags, cl_ulong time_ns,
                            cl_int *errcode_ret)
{
    if (flags & ~(cl_timer_flags_ext)CL_TIMER_ABSOLUTE_EXT)
        return made(NULL, CL_INVALID_VALUE, errcode_ret);
    uint64_t time = flags & CL_TIMER_ABSOLUTE_EXT ? time_ns : deadline_in(time_ns);
    if (time <= now())
        return make_completed_event(context, errcode_ret);

    struct record *record;
    cl_int err = make_own_event(context, FROM_SOURCE, &record);
    if (err != CL_SUCCESS)
        return made(NULL, err, errcode_ret);

    cl_event event = record->event;
    lock();
    post_at(&record->completion, time);
    unlock();
    return made(event, CL_SUCCESS, errcode_ret);
}

cl_event create_fd_event(cl_context context, int fd, cl_fd_flags_ext flags, cl_int *errcode_ret)
{
    if (fd < 0 || !flags || flags & ~(cl_fd_flags_ext)(CL_FD_READABLE_EXT | CL_FD_WRITABLE_EXT))
        return made(NULL, CL_INVALID_VALUE, errcode_ret);

    /* This also answers for regular files, which are always ready and which epoll refuses. */
    struct pollfd probe = {.fd = fd};
    probe.events =
        (flags & CL_FD_READABLE_EXT ? POLLIN : 0) | (flags & CL_FD_WRITABLE_EXT ? POLLOUT : 0);
    while (poll(&probe, 1, 0) < 0 && errno == EINTR)
        continue;
    if (probe.revents & POLLNVAL)
        return made(NULL, CL_INVALID_VALUE, errcode_ret);
    if (probe.revents)
        return make_completed_event(context, errcode_ret);

    struct record *record;
    cl_int err = make_own_event(context, FROM_SOURCE, &record);
    if (err != CL_SUCCESS)
        return made(NULL, err, errcode_ret);

    cl_event event = record->event;
    lock();
    err = post_when_ready(&record->completion, fd, probe.events); /* epoll has poll's bits */
    unlock();
    if (err != CL_SUCCESS)
        discard_own_event(event);
    return made(event, err, errcode_ret);
}
