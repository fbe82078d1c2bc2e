/* A function to be called later on another thread. */
#pragma once

#include "util/list.h"

/* Embedded in its owner's memory, so that handing it over cannot fail. `run` may free it. */
struct bt_job {
    void (*run)(struct bt_job *job);
    struct bt_chain chain;
};

static inline struct bt_job *bt_job_pop(struct bt_fifo *jobs)
{
    struct bt_chain *chain = bt_fifo_pop(jobs);
    return chain ? BT_CONTAINER_OF(chain, struct bt_job, chain) : NULL;
}
