/* A function to be called later on another thread. */
#pragma once

#include "util/common.h"

/* Embedded in its owner's memory, so that handing it over cannot fail. `run` may free it. */
struct bt_job {
    void (*run)(struct bt_job *job);
    struct bt_job *next;
};

/* First in, first out. Starts as {0}; its owner locks it. */
struct bt_jobs {
    struct bt_job *first, *last;
};

static inline void bt_jobs_push(struct bt_jobs *jobs, struct bt_job *job)
{
    job->next = NULL;
    *(jobs->first ? &jobs->last->next : &jobs->first) = job;
    jobs->last = job;
}

static inline struct bt_job *bt_jobs_pop(struct bt_jobs *jobs)
{
    struct bt_job *job = jobs->first;
    if (job)
        jobs->first = job->next;
    return job;
}
