/* What the scheduling benchmarks share: a table of measurements, and the kernels that they time. */
#pragma once

#include "common.h"

#include <time.h>

/* Lower is better. Each measurement checks its own result. */
struct row {
    const char *name, *unit;
    double (*measure)(void);
};

/* Prints the rows that the arguments name, or all if there are none. */
int print_rows(const struct row *rows, size_t count, int argc, char **argv);

/* Defines main() for a list of X(name, unit, expression). */
#define BENCHMARK(LIST)                                                                            \
    LIST(DEFINE_ROW)                                                                               \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct row rows[] = {LIST(NAME_ROW)};                                         \
        return print_rows(rows, COUNT(rows), argc, argv);                                          \
    }
#define DEFINE_ROW(name, unit, expression)                                                         \
    static double name(void)                                                                       \
    {                                                                                              \
        return expression;                                                                         \
    }
#define NAME_ROW(name, unit, expression) {#name, unit, name},

enum { SLOTS = 64 };

/* Set by warm_up(). */
extern bool has_sched;
extern cl_program program;

/* Opens the device, builds the kernels with `suffix` after them, and runs one. Only the first call
 * does anything. */
void warm_up(const char *suffix);

double seconds_on(clockid_t clock);
double now_us(void);
double median(double *values, size_t count);

/* A kernel whose first argument is `buffer`. */
cl_kernel new_kernel_on(const char *name, cl_mem buffer);

/* The tiny kernel: one work-item that adds one to one of SLOTS counters. */
void enqueue_bump(cl_command_queue queue, int slot, cl_uint waits, const cl_event *list,
                  cl_event *event);

/* Checks that `expected` bumps ran since the last check, and releases the queue. */
void expect_bumps(cl_command_queue queue, long expected);

/* The long kernel: 1,024 work-groups that keep the whole device busy for about 100 ms. */
struct load {
    cl_kernel kernel;
    int rounds;
};
struct load calibrate_load(cl_command_queue queue);
void enqueue_load(cl_command_queue queue, struct load load, cl_event *event);
