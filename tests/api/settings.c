/* What the environment and the process's affinity decide. Each test opens the device itself. */
#include "support/recording.h"
#include "util/file.h"

#include <criterion/redirect.h>
#include <dirent.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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
    ONLY_ON_CPU("it has no workers");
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

Test(settings, build_options_reach_every_program_and_are_not_reported_as_its_own)
{
    setenv("BATON_BUILD_OPTIONS", "-D \"EXTRA=1 + 2\" -baton-explain", true);
    open_device();
    cl_program program =
        build_program("kernel void k(global int *p) { *p = EXTRA + OWN; }", "-DOWN");
    char text[1024];
    CL_OK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    cr_assert(strstr(text, "kernel k:"), "%s", text);
    CL_OK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text,
                                NULL));
    cr_assert_str_eq(text, "-DOWN");
}

Test(settings, bad_build_options_are_reported_and_fail_no_build)
{
    setenv("BATON_BUILD_OPTIONS", "-g -O9", true);
    open_device();
    build_program("kernel void k() {}", "");
    cr_assert_stderr_eq_str("baton: ignoring BATON_BUILD_OPTIONS: the option '-O9' is not known\n");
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

static int count_loads(struct dl_phdr_info *library, BT_UNUSED size_t size, BT_UNUSED void *data)
{
    return library->dlpi_adds;
}

Test(settings, finding_the_device_loads_no_plugin)
{
    CL_OK(clGetPlatformIDs(1, &cl.platform, NULL));
    if (dlopen("libhwloc.so", RTLD_LAZY | RTLD_NOLOAD))
        cr_skip_test("built with the shared hwloc");

    int loads = dl_iterate_phdr(count_loads, NULL);
    open_device();
    cr_assert_eq(dl_iterate_phdr(count_loads, NULL), loads);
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

/* What a process that does `work` with the log on, and then exits, writes to standard error. */
static const char *log_of(void (*work)(void))
{
    static char text[1 << 14];
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    setenv("BATON_LOG", "1", true);
    if (fork() == 0) {
        dup2(ends[1], STDERR_FILENO);
        work();
        exit(0);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    char *line = text;
    while (line < text + sizeof text - 1 && fgets(line, text + sizeof text - line, output)) {
        if (strstr(line, "baton: ") == line) /* a sanitizer has its say too */
            line += strlen(line);
    }
    *line = '\0';
    fclose(output);
    wait(NULL);
    return text;
}

/* These run in a child, where Criterion's assertions cannot, and keep their handles reachable. */

static void release_only_the_context(void)
{
    static cl_mem volatile buffer;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL);
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    clReleaseSampler(clCreateSamplerWithProperties(cl.context, NULL, NULL));
    buffer = clCreateBuffer(cl.context, 0, 1234, NULL, NULL);
    clRetainMemObject(buffer);
    clReleaseContext(cl.context);
}

Test(settings, the_log_names_just_the_objects_that_were_never_released)
{
    const char *log = log_of(release_only_the_context);
    cr_assert(strstr(log, "baton: at exit, buffer 0x") == log, "%s", log);
    cr_assert_str_eq(strstr(log, " of "), " of 1234 bytes still has 2 references\n");
}

static void replay_and_leave_the_buffer(void)
{
    static cl_command_buffer_khr volatile buffer;
    static char byte;
    clGetPlatformIDs(1, &cl.platform, NULL);
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL);
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl.queue = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL);
    buffer = EXTENSION(clCreateCommandBufferKHR)(1, &cl.queue, NULL, NULL);
    RECORD(clCommandSVMMemFillKHR, buffer, &byte, "x", 1, 1);
    EXTENSION(clFinalizeCommandBufferKHR)(buffer);
    EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, NULL);
    clFinish(cl.queue);
    clReleaseContext(cl.context);
}

Test(settings, the_log_and_the_trace_name_a_command_buffer_but_not_its_commands)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("trace", 0));
    setenv("BATON_TRACE", path, true);
    const char *log = log_of(replay_and_leave_the_buffer);
    cr_assert(strstr(log, "at exit, command buffer 0x") && !strstr(log, "event"), "%s", log);

    struct bt_buffer trace = {0};
    cr_assert(bt_read_file(path, 1 << 20, &trace));
    cr_assert(strstr(trace.data, "\"COMMAND_BUFFER_KHR\"") && !strstr(trace.data, "MEMFILL"));
    bt_buffer_free(&trace);
}

static void leave_a_command_waiting(void)
{
    static int word;
    static cl_event blocker;
    clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL);
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
    cl.queue = clCreateCommandQueueWithProperties(cl.context, cl.device, NULL, NULL);
    blocker = clCreateUserEvent(cl.context, NULL);
    clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_READ, &word, 4, 0, NULL, NULL);
    clEnqueueSVMMemFill(cl.queue, &word, "x", 1, 4, 1, &blocker, NULL);
    clReleaseCommandQueue(cl.queue);
    clReleaseContext(cl.context);
}

Test(settings, the_log_names_a_command_that_waits_for_an_unset_user_event)
{
    const char *log = log_of(leave_a_command_waiting);
    cr_assert(strstr(log, "at exit, a CL_COMMAND_SVM_MEMFILL on queue 0x"), "%s", log);
    cr_assert(strstr(log, "(CL_COMMAND_USER) still has 1 reference\n"), "%s", log);
    cr_assert(!strstr(log, "CL_COMMAND_SVM_MAP") && !strstr(log, "context"), "%s", log);
}

static void *split_device(void *count)
{
    const cl_device_partition_property each[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id device, parts[2];
    if (clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS &&
        clCreateSubDevices(device, each, 2, parts, count) == CL_SUCCESS) {
        clReleaseDevice(parts[0]);
        clReleaseDevice(parts[1]);
    }
    return NULL;
}

Test(settings, a_thread_with_a_small_stack_can_be_the_first_to_call)
{
    pthread_attr_t small;
    pthread_t thread;
    cl_uint count = 0;
    setenv("BATON_THREADS", "2", true);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    cr_assert_eq(pthread_create(&thread, &small, split_device, &count), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    cr_assert_eq(count, 2);
}
