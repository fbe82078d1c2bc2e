/* Running out of memory, descriptors and threads, at every point of a whole program in turn. Each
 * run is a child process, so that it meets a runtime that has not started, and no thread of
 * Criterion's meets the shortage. */
#include "faults/heap.h"
#include "faults/scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(shortage, .timeout = 240);

enum { SURVIVED = 0, NEVER_SHORT = 2 };

static bool was_short;

static int run_in_child(int (*run)(long step), long step)
{
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0) {
        alarm(200);
        _exit(run(step));
    }

    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFEXITED(status), "step %ld died of signal %d", step, WTERMSIG(status));
    return WEXITSTATUS(status);
}

/* Calls `run` with 0, 1, 2 and so on, until it no longer meets a shortage. */
static void run_in_children(int (*run)(long step))
{
    long step = 0;
    int outcome;
    while ((outcome = run_in_child(run, step)) == SURVIVED)
        step++;
    cr_assert(outcome == NEVER_SHORT && step > 0, "step %ld", step);
}

static cl_device_id find_device(void)
{
    cl_device_id device;
    if (clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL) != CL_SUCCESS)
        _exit(1);
    return device;
}

/* ---- Memory ---- */

static void expect_failed_allocation(void)
{
    if (!allocation_has_failed())
        abort();
}

static int fail_one_allocation(long step)
{
    cl_device_id device = find_device();
    fail_allocation_after(step);
    run_scenario(device, expect_failed_allocation, step);
    return allocation_has_failed() ? SURVIVED : NEVER_SHORT;
}

Test(shortage, any_one_allocation_may_fail)
{
    run_in_children(fail_one_allocation);
}

static int fail_while_finding_the_device(long step)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_uint units = 0;
    clGetPlatformIDs(1, &platform, NULL); /* the loader's allocations are its own affair */
    fail_allocation_after(step);
    cl_int err = clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    if (err != CL_SUCCESS && (err != CL_OUT_OF_HOST_MEMORY || !allocation_has_failed()))
        return 1;
    clGetDeviceInfo(find_device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    return units == 0 ? 1 : allocation_has_failed() ? SURVIVED : NEVER_SHORT;
}

Test(shortage, allocations_may_fail_while_the_device_is_found)
{
    if (dlopen("libhwloc.so", RTLD_LAZY | RTLD_NOLOAD))
        cr_skip_test("built with the shared hwloc");
    setenv("OCL_ICD_PLATFORM_SORT", "none", true); /* or the loader would look for devices */
    run_in_children(fail_while_finding_the_device);
}

static bool run_adds_blocks(cl_device_id device, long failing_allocation)
{
    long before = live_blocks();
    fail_allocation_after(failing_allocation);
    run_scenario(device, expect_failed_allocation, failing_allocation);

    /* Other threads free the last blocks shortly after the last release. */
    for (int waited_ms = 0; live_blocks() > before && waited_ms < 200; waited_ms++)
        usleep(1000);
    return live_blocks() > before;
}

/* Threads and the dynamic linker's tables are made once and stay, but a leak happens every time. */
static int look_for_leaks(BT_UNUSED long step)
{
    enum { PROOF = 8 };
    cl_device_id device = find_device();
    for (long failing = 0; failing == 0 || allocation_has_failed(); failing++) {
        for (int times = 1; run_adds_blocks(device, failing); times++) {
            if (times == PROOF) {
                fprintf(stderr, "failing allocation %ld leaks\n", failing);
                return 1;
            }
        }
    }
    return SURVIVED;
}

Test(shortage, nothing_is_left_whatever_fails_and_in_any_order_of_release)
{
    cr_assert_eq(run_in_child(look_for_leaks, 0), SURVIVED);
}

/* ---- Descriptors ---- */

static struct rlimit usual_limit;

static void allow_descriptors(void)
{
    was_short = true;
    setrlimit(RLIMIT_NOFILE, &usual_limit);
}

static int limit_descriptors(long step)
{
    cl_device_id device = find_device();
    closefrom(STDERR_FILENO + 1);
    getrlimit(RLIMIT_NOFILE, &usual_limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){STDERR_FILENO + 1 + step, usual_limit.rlim_max});
    run_scenario(device, allow_descriptors, step);
    return was_short ? SURVIVED : NEVER_SHORT;
}

Test(shortage, descriptors_may_run_out)
{
    run_in_children(limit_descriptors);
}

/* ---- Threads ---- */

static atomic_long threads_left = INT32_MAX;

__attribute__((visibility("default"))) int pthread_create(pthread_t *newthread,
                                                          const pthread_attr_t *attr,
                                                          void *(*start_routine)(void *), void *arg)
{
    int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) =
        dlsym(RTLD_NEXT, "pthread_create");
    return threads_left-- > 0 ? create(newthread, attr, start_routine, arg) : EAGAIN;
}

static void allow_threads(void)
{
    was_short = true;
    threads_left = INT32_MAX;
}

static int limit_threads(long step)
{
    threads_left = step;
    run_scenario(find_device(), allow_threads, step);
    return was_short || threads_left < 0 ? SURVIVED : NEVER_SHORT;
}

Test(shortage, threads_may_run_out)
{
    run_in_children(limit_threads);
}
