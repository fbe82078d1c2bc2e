#include "rows.h"

#include <stdio.h>
#include <string.h>

static const char source[] =
    "kernel void bump(global int *c, int slot) { c[slot * 16] += 1; }\n"
    "kernel void add(global int *v) { v[get_global_id(0)] += 1; }\n"
    "kernel void burn(global uint *out, int rounds) {\n"
    "  uint x = get_global_id(0) + 1;\n"
    "  for (int i = 0; i < rounds; i++) { x ^= x << 13; x ^= x >> 17; x ^= x << 5; }\n"
    "  out[get_global_id(0)] = x;\n"
    "}\n";

enum { BURN_ITEMS = 1 << 16 };

bool has_sched;
cl_program program;
static cl_kernel bump;
static cl_mem counters;

int print_rows(const struct row *rows, size_t count, int argc, char **argv)
{
    int printed = 0;
    for (const struct row *row = rows; row != rows + count; row++) {
        bool wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            wanted |= strcmp(argv[i], row->name) == 0;
        if (!wanted)
            continue;
        if (strncmp(row->name, "start_", strlen("start_")) != 0)
            warm_up("\n");
        printf("%s\t%.3f\t%s\n", row->name, row->measure(), row->unit);
        fflush(stdout);
        printed++;
    }
    if (printed >= argc - 1)
        return 0;
    fputs("some of the arguments name no row\n", stderr);
    return 2;
}

void warm_up(const char *suffix)
{
    if (program)
        return;
    char text[sizeof source + 128];
    snprintf(text, sizeof text, "%s%s", source, suffix);
    has_sched = open_device();
    program = build_program(text);
    counters = new_zeroed_buffer(sizeof(int[SLOTS * 16]));
    bump = new_kernel_on("bump", counters);

    cl_command_queue queue = new_queue(0, 0);
    enqueue_bump(queue, 0, 0, NULL, NULL);
    expect_bumps(queue, 1);
}

double seconds_on(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

double now_us(void)
{
    return (double)now() / 1e3;
}

double median(double *values, size_t count)
{
    return quantile(values, count, 0.5);
}

cl_kernel new_kernel_on(const char *name, cl_mem buffer)
{
    cl_kernel kernel = new_kernel(program, name);
    CL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

void enqueue_bump(cl_command_queue queue, int slot, cl_uint waits, const cl_event *list,
                  cl_event *event)
{
    size_t one = 1;
    CL(clSetKernelArg(bump, 1, sizeof slot, &slot));
    CL(clEnqueueNDRangeKernel(queue, bump, 1, NULL, &one, &one, waits, list, event));
}

void expect_bumps(cl_command_queue queue, long expected)
{
    static long seen;
    int values[SLOTS * 16];
    long total = 0;
    CL(clFinish(queue));
    CL(clEnqueueReadBuffer(queue, counters, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    for (size_t i = 0; i < COUNT(values); i++)
        total += values[i];
    REQUIRE(total - seen == expected);
    seen = total;
    CL(clReleaseCommandQueue(queue));
}

void enqueue_load(cl_command_queue queue, struct load load, cl_event *event)
{
    size_t items = BURN_ITEMS, group = 64;
    CL(clSetKernelArg(load.kernel, 1, sizeof load.rounds, &load.rounds));
    CL(clEnqueueNDRangeKernel(queue, load.kernel, 1, NULL, &items, &group, 0, NULL, event));
    CL(clFlush(queue));
}

struct load calibrate_load(cl_command_queue queue)
{
    struct load load = {new_kernel_on("burn", new_zeroed_buffer(sizeof(int[BURN_ITEMS]))), 500};
    double times[4];
    for (size_t run = 0; run < COUNT(times); run++) {
        double start = now_us();
        enqueue_load(queue, load, NULL);
        CL(clFinish(queue));
        times[run] = now_us() - start;
    }
    load.rounds = (int)(load.rounds * 100e3 / quantile(times, COUNT(times), 0));
    return load;
}
