/* What the environment and the process's affinity decide. Each test opens the device itself. */
#include "support/support.h"

#include <criterion/redirect.h>
#include <dirent.h>
#include <sched.h>
#include <stdlib.h>

static void start_clean(void)
{
    unsetenv("BATON_THREADS");
    unsetenv("BATON_LOG");
    cr_redirect_stderr();
}

TestSuite(settings, .init = start_clean, .fini = close_device, .timeout = 60);

static cl_uint compute_units(void)
{
    open_device();
    return CL_INFO(cl_uint, clGetDeviceInfo, cl.device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

Test(settings, threads_sets_the_number_of_compute_units)
{
    setenv("BATON_THREADS", "37", true);
    cr_assert_eq(compute_units(), 37);
    cr_assert_stderr_eq_str("");
}

Test(settings, a_bad_value_is_reported_and_ignored)
{
    setenv("HWLOC_SYNTHETIC", "pu:1", true);
    setenv("BATON_THREADS", "12x", true);
    setenv("BATON_LOG", "loud", true);
    cr_assert_eq(compute_units(), 1);
    cr_assert_stderr_eq_str("baton: ignoring BATON_THREADS=12x: expected a number from 1 to 1024\n"
                            "baton: ignoring BATON_LOG=loud: expected 0 or 1\n");
}

Test(settings, the_device_stays_within_the_affinity_mask)
{
    /* The mask that counts is that of all threads together, and Criterion has started some. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(threads));)
        cr_assert_eq(sched_setaffinity(strtol(entry->d_name, NULL, 10), sizeof one, &one), 0);
    closedir(threads);
    cr_assert_eq(compute_units(), 1);
}

static void read_out_of_bounds(void)
{
    char bytes[8];
    open_device();
    CL_FAILS(
        clEnqueueReadBuffer(cl.queue, make_buffer(10, NULL), CL_TRUE, 4, 8, bytes, 0, NULL, NULL),
        CL_INVALID_VALUE);
}

Test(settings, errors_print_nothing_unasked)
{
    read_out_of_bounds();
    cr_assert_stderr_eq_str("");
}

Test(settings, the_log_explains_an_error)
{
    setenv("BATON_LOG", "1", true);
    read_out_of_bounds();
    cr_assert_stderr_eq_str(
        "baton: CL_INVALID_VALUE: 8 bytes at offset 4 do not fit a buffer of 10\n");
}
