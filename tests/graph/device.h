/* A made-up device: an asynchronous executor. One thread runs commands in turn, and another reports
 * on them some time later, so the device runs ahead of what the graph knows. */
#pragma once

#include "scheduler/graph/pipeline.h"
#include "scheduler/graph/report.h"

#include <pthread.h>

enum { PLAIN = 0, UNITS = 10, MAX_WAITS = 3, FAILURE = -77 };

enum behaviour { QUICK, FAILING, ENDLESS, MARKER };

struct command {
    struct bt_node node;
    struct bt_edge edges[MAX_WAITS + 1];
    enum behaviour behaviour;
    atomic_bool may_end; /* even though it is ENDLESS */

    /* What has happened to it. The two ticks are 0 until then. */
    atomic_uint hand_overs, runs, finishes;
    _Atomic uint64_t began_at, over_at;
    atomic_bool ran_whole;

    /* Guarded by the device's mutex. */
    struct command *next;
    enum { QUEUED, BEGUN, OVER } stage;
    bool start_is_reported;
    struct bt_outcome outcome;
    atomic_bool is_interrupted;
};

struct device {
    struct bt_executor executor;
    struct bt_pipeline pipeline;

    pthread_mutex_t mutex; /* guards everything below */
    pthread_cond_t changed;
    struct command *first;
    bool is_halted, is_silent;
};

/* It keeps order, unless `window` is PLAIN, and lasts until the test ends. */
struct device *new_device(unsigned window);

/* A silent device runs commands, but puts off its reports. */
void set_silent(struct device *device, bool is_silent);
