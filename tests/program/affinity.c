/* Baton's threads and compilers keep to the host's CPUs. Each host is a child process with one
 * thread, and exits with 0 if all was well. */
#include "program/helpers.h"

#include "util/file.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static cpu_set_t all, one;

static void set_up(void)
{
    enter_scratch_directory();
    setenv("BATON_CACHE", "0", true);
    unsetenv("BATON_THREADS");
    cr_assert_eq(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_SET(sched_getcpu(), &one);
}

TestSuite(affinity, .init = set_up, .fini = leave_scratch_directory, .timeout = 60);

static cl_uint find_device(void)
{
    cl_uint units = 0;
    clGetPlatformIDs(1, &cl.platform, NULL);
    clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL);
    clGetDeviceInfo(cl.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    return units;
}

static bool run_on(cl_device_id device)
{
    const char *source = "kernel void k(void) { for (volatile int i = 0; i < 1000; i++); }";
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1024}, NULL, 0, NULL, NULL) ==
               CL_SUCCESS &&
           clFinish(queue) == CL_SUCCESS;
}

static int escapes(pid_t thread)
{
    cpu_set_t theirs;
    return thread > 0 && sched_getaffinity(thread, sizeof theirs, &theirs) == 0 &&
           !CPU_EQUAL(&one, &theirs);
}

static int narrow(pid_t thread)
{
    sched_setaffinity(thread, sizeof one, &one);
    return 0;
}

static int sum_over_threads(int (*visit)(pid_t))
{
    int sum = 0;
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(threads));)
        sum += visit(strtol(entry->d_name, NULL, 10));
    closedir(threads);
    return sum;
}

static int narrow_after_finding_the_device(void)
{
    find_device();
    narrow(0);
    return !run_on(cl.device) + sum_over_threads(escapes);
}

Test(affinity, a_mask_that_is_narrowed_before_the_workers_start_holds)
{
    cr_assert_eq(in_child(narrow_after_finding_the_device), 0);
}

static int narrow_and_then_use_sub_devices(void)
{
    cl_uint count = 0;
    cl_device_id parts[2];
    int failures = find_device() != 2 || !run_on(cl.device);
    clCreateSubDevices(cl.device,
                       (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, 2,
                       parts, &count);
    sum_over_threads(narrow);
    for (cl_uint i = 0; i < count; i++)
        failures += !run_on(parts[i]) + sum_over_threads(escapes);
    return failures + !run_on(cl.device) + sum_over_threads(escapes) + (count != 2);
}

Test(affinity, a_sub_device_does_not_take_its_worker_back_outside)
{
    setenv("BATON_THREADS", "2", true);
    cr_assert_eq(in_child(narrow_and_then_use_sub_devices), 0);
}

static int narrow_between_builds(void)
{
    const char *source = "";
    find_device();
    cl_context context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    narrow(0);
    clBuildProgram(program, 0, NULL, "-w", NULL, NULL);
    pid_t compiler;
    return find_compilers(&compiler, 1) != 1 || escapes(compiler);
}

Test(affinity, a_compiler_that_is_running_already_follows)
{
    cr_assert_eq(in_child(narrow_between_builds), 0);
}

static int narrow_first(void)
{
    narrow(0);
    return (find_device() != 1) + !run_on(cl.device) + sum_over_threads(escapes);
}

#define SETS(cpus)                                                                                 \
    "cpuset=\"" cpus "\" complete_cpuset=\"" cpus "\" nodeset=\"0x1\" complete_nodeset=\"0x1\""

Test(affinity, the_mask_holds_on_a_machine_that_is_read_from_a_file)
{
    write_text("machine.xml",
               "<topology version=\"2.0\">"
               "<object type=\"Machine\" " SETS(
                   "0x3") ">"
                          "<object type=\"NUMANode\" os_index=\"0\" " SETS(
                              "0x3") "/>"
                                     "<object type=\"PU\" os_index=\"0\" " SETS(
                                         "0x1") "/>"
                                                "<object type=\"PU\" os_index=\"1\" " SETS(
                                                    "0x2") "/>"
                                                           "</object></topology>");
    setenv("HWLOC_XMLFILE", "machine.xml", true);
    cr_assert_eq(in_child(narrow_first), 0);
    setenv("HWLOC_THISSYSTEM", "1", true);
    cr_assert_eq(in_child(narrow_first), 0);
}

static int narrow_first_and_print_nothing(void)
{
    struct bt_buffer said = {0};
    return !freopen("said", "w", stderr) || narrow_first() || fflush(stderr) != 0 ||
           !bt_read_file("said", 1 << 20, &said) || said.size != 0;
}

Test(affinity, hwlocs_other_variables_and_bad_values_change_nothing)
{
    static const char *const cases[][2] = {
        {"HWLOC_XMLFILE", "cut short.xml"}, {"HWLOC_XMLFILE", "absent.xml"},
        {"HWLOC_SYNTHETIC", "nonsense"},    {"HWLOC_FSROOT", "absent"},
        {"HWLOC_THISSYSTEM", "0"},          {"HWLOC_COMPONENTS", "stop"},
        {"HWLOC_COMPONENTS_VERBOSE", "1"},
    };
    write_text("cut short.xml", "<topology version=\"2.0\"><object type=\"Mach");
    for (size_t i = 0; i < BT_COUNT(cases); i++) {
        setenv(cases[i][0], cases[i][1], true);
        cr_assert_eq(in_child(narrow_first_and_print_nothing), 0, "%s=%s", cases[i][0],
                     cases[i][1]);
        unsetenv(cases[i][0]);
    }
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static int pin_the_first_thread_of_two(void)
{
    pthread_t other;
    pthread_create(&other, NULL, idle, NULL);
    narrow(0);
    cl_uint units = find_device();
    return units == 0 || units > (cl_uint)CPU_COUNT(&all);
}

Test(affinity, threads_with_different_masks_count_together)
{
    setenv("HWLOC_SYNTHETIC", "core:512 pu:2", true);
    setenv("HWLOC_THISSYSTEM", "1", true);
    cr_assert_eq(in_child(pin_the_first_thread_of_two), 0);
}
