/* The graph alone, with made-up devices as its executors. */
#pragma once

#include "device.h"
#include "scheduler/graph/cancel.h"
#include "scheduler/graph/external.h"

#include <criterion/criterion.h>
#include <unistd.h>

/* Each test ends by checking that every command is freed. */
#define GRAPH_SUITE(name) TestSuite(name, .timeout = 60, .fini = release_commands)

/* Lasts until the test ends. */
struct bt_sched_queue *new_queue(struct device *device, enum bt_priority priority);

struct spec {
    enum behaviour behaviour;
    enum bt_order order;
    struct bt_node *waits[MAX_WAITS]; /* up to the first NULL */
    struct device *device;            /* optional: one other than the queue's */
};

/* The command lasts until release_commands(). */
struct command *submit(struct bt_sched_queue *queue, struct spec spec);
struct command *in_order(struct bt_sched_queue *queue, enum behaviour behaviour);

/* Waits until all have been freed. */
void release_commands(void);

void cancel(struct command *command);

/* Waits for the command to settle. */
cl_int status_of(struct command *command);

#define LIST(...)                                                                                  \
    (&(struct bt_node_list){.owners = (void *[]){__VA_ARGS__},                                     \
                            .count = sizeof((void *[]){__VA_ARGS__}) / sizeof(void *)})

/* For a wait that the suite's timeout bounds. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(50)
