/* The descriptors lie in an epoll instance of our own, which the loop watches as one. Unlike libev
 * watchers they can then be added and removed by any thread, so that failure is reported to the
 * caller, and the duplicate is closed by the time that its event has ended. */
#include "scheduler/loop/descriptor.h"

#include "os/fork.h"
#include "scheduler/graph/external.h"
#include "scheduler/loop/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <unistd.h>

_Static_assert(POLLIN == EPOLLIN && POLLOUT == EPOLLOUT, "events pass from poll to epoll");

enum { BATCH = 64 };

static int open_epoll(void)
{
    return epoll_create1(EPOLL_CLOEXEC);
}

static void end_ready_events(void);

/* The lock keeps a watch alive between epoll_wait() naming it and the retaining of its event. */
static struct bt_lock lock;
static struct bt_source epoll = {.open = open_epoll, .on_ready = end_ready_events};

BT_IN_FORKED_CHILD(forget_descriptors)
{
    bt_source_forget(&epoll);
    lock = (struct bt_lock){0};
}

static void end_ready_events(void)
{
    struct epoll_event ready[BATCH];
    bt_lock(&lock);
    int count = epoll_wait(epoll.fd, ready, BATCH, 0);
    for (int i = 0; i < count; i++)
        if (!bt_node_try_retain(ready[i].data.ptr))
            ready[i].data.ptr = NULL;
    bt_unlock(&lock);

    for (int i = 0; i < count; i++) {
        if (ready[i].data.ptr) {
            bt_external_end(ready[i].data.ptr, CL_COMPLETE);
            bt_node_release(ready[i].data.ptr);
        }
    }
}

static void stop_watching(void *payload, cl_int status)
{
    (void)status;
    struct bt_descriptor_watch *watch = payload;
    if (!bt_node_usable(watch->event))
        return;
    bt_lock(&lock);
    epoll_ctl(epoll.fd, EPOLL_CTL_DEL, watch->duplicate, NULL);
    bt_unlock(&lock);
    close(watch->duplicate);
}

static cl_int start_watching(struct bt_descriptor_watch *watch, short events)
{
    static const struct bt_work work = {.finish = stop_watching};
    struct epoll_event interest = {.events = events | EPOLLONESHOT, .data.ptr = watch->event};

    bt_lock(&lock);
    cl_int err = bt_source_open(&epoll);
    if (err == CL_SUCCESS && epoll_ctl(epoll.fd, EPOLL_CTL_ADD, watch->duplicate, &interest) != 0)
        err = errno == ENOMEM ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    if (err == CL_SUCCESS) {
        watch->event->work = &work;
        watch->event->payload = watch;
    }
    bt_unlock(&lock);
    return err;
}

cl_int bt_descriptor_watch(struct bt_descriptor_watch *watch, struct bt_node *event, int fd,
                           short events)
{
    /* This also disposes of regular files, which epoll refuses and poll calls always ready. */
    struct pollfd probe = {.fd = fd, .events = events};
    while (poll(&probe, 1, 0) < 0)
        if (errno != EINTR)
            return CL_OUT_OF_RESOURCES;
    if (fd < 0 || probe.revents & POLLNVAL)
        return CL_INVALID_VALUE;
    if (probe.revents) {
        bt_external_end(event, CL_COMPLETE);
        return CL_SUCCESS;
    }

    *watch = (struct bt_descriptor_watch){event, fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
    if (watch->duplicate < 0)
        return CL_OUT_OF_RESOURCES;
    cl_int err = start_watching(watch, events);
    if (err != CL_SUCCESS)
        close(watch->duplicate);
    return err;
}
