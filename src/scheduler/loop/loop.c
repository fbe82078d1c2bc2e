#include "scheduler/loop/loop.h"

#include "os/fork.h"
#include "os/lock.h"
#include "os/thread.h"
#include "util/nofail_alloc.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

static struct loop_state {
    struct bt_lock lock; /* guards `jobs`, and the rest until it has been set */
    struct bt_fifo jobs;
    bool has_started;
    struct ev_loop *loop; /* belongs to its thread */
    ev_io doorbell;       /* our own eventfd, since ev_async aborts when descriptors run out */
} state;

BT_IN_FORKED_CHILD(forget_loop)
{
    if (state.has_started)
        close(state.doorbell.fd);
    state = (struct loop_state){0};
}

static void run_jobs(struct ev_loop *loop, ev_io *doorbell, int events)
{
    (void)loop, (void)events;
    eventfd_t rings;
    eventfd_read(doorbell->fd, &rings);

    bt_lock(&state.lock);
    struct bt_fifo jobs = state.jobs;
    state.jobs = (struct bt_fifo){0};
    bt_unlock(&state.lock);

    for (struct bt_job *job; (job = bt_job_pop(&jobs));)
        job->run(job);
}

/* libev wakes every minute to look for jumps of the wall clock, until a periodic watcher has given
 * it a better way to learn of them. */
static void stop_idle_wake_ups(struct ev_loop *loop)
{
    ev_periodic periodic;
    ev_periodic_init(&periodic, NULL, 0, 0, NULL);
    ev_periodic_start(loop, &periodic);
    ev_periodic_stop(loop, &periodic);
}

/* By default, libev aborts when memory runs out or select() fails. Its hooks are global, so they
 * are set only in our own copy: the host may be using a shared one too. */
#ifdef BATON_PRIVATE_EV
static void *reallocate(void *block, long size)
{
    if (size)
        return bt_nofail_realloc(block, size);
    free(block);
    return NULL;
}

static void pause_after_error(BT_UNUSED const char *message)
{
    usleep(BT_MILLISECOND / BT_MICROSECOND);
}
#endif

/* libev allocates only here, where waiting for memory holds up no call of the application's.
 * Of its back ends, epoll needs a descriptor, and poll() fails once RLIMIT_NOFILE is lowered. */
static void loop_main(void *unused)
{
    (void)unused;
#ifdef BATON_PRIVATE_EV
    ev_set_allocator(reallocate);
    ev_set_syserr_cb(pause_after_error);
#endif
    state.loop = ev_loop_new(EVBACKEND_SELECT | EVFLAG_NOENV | EVFLAG_NOINOTIFY);
    stop_idle_wake_ups(state.loop);
    ev_io_start(state.loop, &state.doorbell);
    ev_run(state.loop, 0);
}

static cl_int start(void)
{
    int doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (doorbell < 0)
        return CL_OUT_OF_RESOURCES;
    ev_io_init(&state.doorbell, run_jobs, doorbell, EV_READ);
    state.has_started = bt_thread_start("baton-loop", 0, loop_main, NULL);
    if (state.has_started)
        return CL_SUCCESS;
    close(doorbell);
    return CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_loop_start(void)
{
    bt_lock(&state.lock);
    cl_int err = state.has_started ? CL_SUCCESS : start();
    bt_unlock(&state.lock);
    return err;
}

void bt_loop_post(struct bt_job *job)
{
    bt_lock(&state.lock);
    bool first = !state.jobs.last;
    bt_fifo_push(&state.jobs, &job->chain);
    bt_unlock(&state.lock);
    if (first)
        eventfd_write(state.doorbell.fd, 1);
}

static void source_ready(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)loop, (void)events;
    BT_CONTAINER_OF(watcher, struct bt_source, watcher)->on_ready();
}

static void adopt_source(struct bt_job *job)
{
    struct bt_source *source = BT_CONTAINER_OF(job, struct bt_source, adoption);
    ev_io_init(&source->watcher, source_ready, source->fd, EV_READ);
    ev_io_start(state.loop, &source->watcher);
}

int bt_open_alarm(void)
{
    return timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
}

cl_int bt_source_open(struct bt_source *source)
{
    if (source->is_open)
        return CL_SUCCESS;
    cl_int err = bt_loop_start();
    if (err != CL_SUCCESS)
        return err;
    source->fd = source->open();
    if (source->fd < 0)
        return CL_OUT_OF_RESOURCES;
    source->is_open = true;
    source->adoption.run = adopt_source;
    bt_loop_post(&source->adoption);
    return CL_SUCCESS;
}

void bt_source_forget(struct bt_source *source)
{
    if (source->is_open)
        close(source->fd);
    source->is_open = false;
}
