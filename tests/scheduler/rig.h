/* The scheduler alone: made-up processors, and commands whose work is a test's function. */
#pragma once

#include "scheduler/graph/cancel.h"
#include "scheduler/graph/external.h"
#include "scheduler/graph/queue.h"
#include "scheduler/pool/work.h"
#include "scheduler/pool/worker_group.h"

#include <criterion/criterion.h>

#define RIG_SUITE(name) TestSuite(name, .timeout = 60)

/* Gives the scheduler `count` workers, dealt round the CPUs that the test may use. Each two share a
 * core, each four a cache, and so on. */
struct bt_worker_group *make_pool(unsigned count);

/* Lasts until the test ends. */
struct bt_sched_queue *new_queue(struct bt_worker_group *group, enum bt_priority priority);

struct spec {
    cl_int (*run)(void *payload, struct bt_chunk *chunk);
    void *payload;
    uint64_t units, grain; /* 0 units stands for 1 */
    enum bt_order order;
    struct bt_node *after; /* optional, as in a wait list */
};

/* Returns a reference. */
struct bt_node *submit(struct bt_sched_queue *queue, struct spec spec);

/* Waits for a node to end, releases it, and returns its status. */
cl_int conclude(struct bt_node *node);

void cancel(struct bt_node *node);
void nap(void);

/* Work. The payload of each is an atomic_uint, which counts the units that began. */
cl_int count_units(void *counter, struct bt_chunk *chunk);
cl_int crawl(void *counter, struct bt_chunk *chunk); /* some microseconds a unit */
cl_int run_until_stopped(void *counter, struct bt_chunk *chunk);

/* For a wait that the suite's timeout bounds. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    nap()
