/* Runs jobs in a child process, so that a crash or a hang fails one job and spares the rest. */
#pragma once

#include "util/common.h"

struct jobs {
    size_t count;
    void (*run)(size_t index, void *context); /* in a child, which runs jobs until one fails */
    void (*on_failure)(size_t index, void *context, const char *stage, const char *problem);
    void *context;
};

void run_jobs(const struct jobs *jobs);

/* For the job that is running. Each stage has its own limit of time. */
void begin_stage(const char *name);
_Noreturn void fail_job(const char *format, ...) BT_PRINTF(1);
