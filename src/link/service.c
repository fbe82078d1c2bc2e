#include "link/service.h"

#include "util/common.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define SECOND (1000 * MILLISECOND)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t idle;
static bool has_started, is_busy, has_seen_exit;
static int epoll_fd, alarm_fd;
static struct job *earliest; /* unless the thread is busy, the alarm rings no later than this */

void lock(void)
{
    pthread_mutex_lock(&mutex);
}

void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* ---- Time ---- */

uint64_t now(void)
{
    struct timespec reading;
    clock_gettime(CLOCK_MONOTONIC, &reading);
    return reading.tv_sec * SECOND + reading.tv_nsec;
}

uint64_t deadline_in(uint64_t nanoseconds)
{
    uint64_t deadline;
    return __builtin_add_overflow(now(), nanoseconds, &deadline) ? NEVER : deadline;
}

static struct timespec to_timespec(uint64_t time)
{
    return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
}

/* pthread_cond_clockwait() would keep programs from linking with a glibc before 2.30. */
void init_condition(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

bool sleep_until(pthread_cond_t *condition, uint64_t deadline)
{
    if (now() >= deadline)
        return false;
    struct timespec time = to_timespec(deadline);
    pthread_cond_timedwait(condition, &mutex, &time);
    return true;
}

/* This also silences an alarm that has rung. */
static void set_alarm(void)
{
    struct itimerspec setting = {.it_value = to_timespec(earliest ? earliest->time : NEVER)};
    timerfd_settime(alarm_fd, TFD_TIMER_ABSTIME, &setting, NULL);
}

/* ---- The heap of posted jobs ---- */

static void put(struct job **place, struct job *job)
{
    *place = job;
    if (job)
        job->place = place;
}

/* Joins two heaps. The `sibling` and `place` of the result are the caller's to set. */
static struct job *meld(struct job *a, struct job *b)
{
    if (!a || !b)
        return a ? a : b;
    struct job *parent = b->time < a->time ? b : a, *child = parent == a ? b : a;
    put(&child->sibling, parent->child);
    put(&parent->child, child);
    return parent;
}

/* In pairs first, which is what keeps the heap shallow. */
static struct job *meld_siblings(struct job *first)
{
    struct job *pairs = NULL, *all = NULL;
    while (first) {
        struct job *second = first->sibling, *rest = second ? second->sibling : NULL;
        struct job *pair = meld(first, second);
        pair->sibling = pairs;
        pairs = pair;
        first = rest;
    }
    while (pairs) {
        struct job *rest = pairs->sibling;
        all = meld(all, pairs);
        pairs = rest;
    }
    return all;
}

static void add_to_heap(struct job *heap)
{
    put(&earliest, meld(earliest, heap));
    if (earliest)
        earliest->sibling = NULL;
}

void withdraw(struct job *job)
{
    if (job->place) {
        put(job->place, job->sibling);
        add_to_heap(meld_siblings(job->child));
        job->place = NULL;
        job->child = NULL;
    }
    if (job->has_fd) {
        epoll_ctl(epoll_fd, EPOLL_CTL_DEL, job->fd, NULL);
        close(job->fd);
        job->has_fd = false;
    }
}

void post_at(struct job *job, uint64_t time)
{
    if (job->place && job->time <= time)
        return;
    withdraw(job);
    job->time = time;
    add_to_heap(job);
    if (job == earliest && !is_busy)
        set_alarm();
}

cl_int post_when_ready(struct job *job, int fd, uint32_t epoll_events)
{
    job->fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (job->fd < 0)
        return errno == EBADF ? CL_INVALID_VALUE : CL_OUT_OF_RESOURCES;

    struct epoll_event interest = {.events = epoll_events, .data.ptr = job};
    if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, job->fd, &interest) != 0) {
        close(job->fd);
        return CL_OUT_OF_RESOURCES;
    }
    job->has_fd = true;
    return CL_SUCCESS;
}

/* ---- The thread ---- */

/* Jobs that are posted meanwhile wait for the next turn, so that descriptors get theirs. */
static void run_due_jobs(void)
{
    is_busy = true;
    for (uint64_t time = now(); earliest && earliest->time <= time;) {
        struct job *job = earliest;
        withdraw(job);
        unlock();
        job->run(job);
        lock();
    }
    is_busy = false;
    pthread_cond_broadcast(&idle);
    set_alarm();
}

static void *serve(void *unused BT_UNUSED)
{
    pthread_setname_np(pthread_self(), "cl_ext_sched");
    for (;;) {
        struct epoll_event ready[64];
        int count = epoll_wait(epoll_fd, ready, BT_COUNT(ready), -1);
        if (count < 0 && errno != EINTR)
            return NULL; /* the host has closed our descriptor */

        lock();
        for (int i = 0; i < count; i++) {
            struct job *job = ready[i].data.ptr;
            if (job && job->has_fd)
                post_at(job, now());
        }
        run_due_jobs();
        unlock();
    }
}

/* Runs before the platform's own exit handlers, which are older, and keeps them from meeting a job
 * halfway. The thread goes on, for the host's handlers may still wait for events. The limits are
 * for an exit from a callback, from a signal handler, or in a forked child. */
static void note_exit(void)
{
    uint64_t deadline = deadline_in(100 * MILLISECOND);
    while (pthread_mutex_trylock(&mutex) != 0) {
        if (now() >= deadline)
            return;
        sched_yield();
    }
    has_seen_exit = true;
    while (is_busy && sleep_until(&idle, deadline))
        continue;
    unlock();
}

bool is_exiting(void)
{
    return has_seen_exit;
}

/* The host's signals are not for this thread. */
static bool start_thread(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool is_running = pthread_create(&thread, NULL, serve, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (is_running)
        pthread_detach(thread);
    return is_running;
}

cl_int start_service(void)
{
    if (has_started)
        return CL_SUCCESS;

    init_condition(&idle);
    epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    struct epoll_event interest = {.events = EPOLLIN};
    bool has_descriptors = epoll_ctl(epoll_fd, EPOLL_CTL_ADD, alarm_fd, &interest) == 0;
    has_started = has_descriptors && start_thread();
    if (!has_started) {
        close(epoll_fd);
        close(alarm_fd);
        return has_descriptors ? CL_OUT_OF_HOST_MEMORY : CL_OUT_OF_RESOURCES;
    }
    atexit(note_exit);
    return CL_SUCCESS;
}
