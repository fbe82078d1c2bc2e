/* The fallback's lock and its thread.
 *
 * The lock guards all of the fallback's state. A platform may hold locks of its own when it calls
 * back, so nobody calls OpenCL while holding this one. */
#pragma once

#include "link/provider.h"

#include <pthread.h>
#include <stdint.h>

#define MILLISECOND UINT64_C(1000000)
#define NEVER UINT64_MAX

/* Something for the thread to do, without the lock. Posting one cannot fail. */
struct job {
    void (*run)(struct job *job);
    uint64_t time;
    struct job *child, *sibling, **place; /* in a pairing heap; no `place` unless it is posted */
    bool has_fd;
    int fd;
};

void lock(void) PRIVATE(lock);
void unlock(void) PRIVATE(unlock);

uint64_t now(void) PRIVATE(now);
uint64_t deadline_in(uint64_t nanoseconds) PRIVATE(deadline_in);

/* Makes a condition for sleep_until(). */
void init_condition(pthread_cond_t *condition) PRIVATE(init_condition);

/* ---- With the lock ---- */

/* Returns false once the deadline has passed. */
bool sleep_until(pthread_cond_t *condition, uint64_t deadline) PRIVATE(sleep_until);

/* Must have succeeded once before anything is posted. */
cl_int start_service(void) PRIVATE(start_service);

/* Whether exit() is under way, so that the platform may be half taken down. */
bool is_exiting(void) PRIVATE(is_exiting);

/* A job that is posted already runs once, at the earlier time. */
void post_at(struct job *job, uint64_t time) PRIVATE(post_at);

/* Watches a duplicate of `fd`. Only the thread may free such a job, since epoll may just have
 * handed it the address. */
cl_int post_when_ready(struct job *job, int fd, uint32_t epoll_events) PRIVATE(post_when_ready);

/* Undoes either, and closes the duplicate. The job may be running already. */
void withdraw(struct job *job) PRIVATE(withdraw);
