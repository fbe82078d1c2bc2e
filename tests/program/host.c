/* Hosts with ways of their own. Each is a child process, so that it meets a runtime that has not
 * started, and it exits with 0 if all was well. */
#include "program/helpers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>

static void set_up(void)
{
    enter_scratch_directory();
    setenv("BATON_CACHE_DIR", "cache", true);
}

TestSuite(host, .init = set_up, .fini = leave_scratch_directory, .timeout = 60);

enum { ITEMS = 1 << 12, NOT_ALLOWED = 77 };

static float values[ITEMS];

/* Enqueues a kernel that sets each value to an expression of `x`, its index. */
static cl_kernel start(const char *expression, size_t items)
{
    if (!cl.context) {
        cl.context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
        clGetContextInfo(cl.context, CL_CONTEXT_DEVICES, sizeof cl.device, &cl.device, NULL);
        cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    }
    const char *source[] = {"kernel void k(global float *out) {"
                            "float x = get_global_id(0); out[get_global_id(0)] = ",
                            expression, "; }"};
    cl_program program =
        clCreateProgramWithSource(cl.context, BT_COUNT(source), source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "-DHALF=0.5f", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    clSetKernelArgSVMPointer(kernel, 0, values);
    clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    clReleaseProgram(program);
    return kernel;
}

static float value_at(size_t index, const char *expression)
{
    values[index] = -1;
    clReleaseKernel(start(expression, ITEMS));
    clFinish(cl.queue);
    return values[index];
}

static int run_a_kernel(void)
{
    return value_at(ITEMS - 1, "x * 0.5f + HALF") != ITEMS / 2.0F;
}

#define EXPECT_WELL(host) cr_assert_eq(in_child(host), 0)

/* ---- Its settings stay its own ---- */

static int write_commas(void)
{
    return !setlocale(LC_ALL, "de") || run_a_kernel() ||
           strcmp(localeconv()->decimal_point, ",") != 0;
}

static int make_locale(void)
{
    return execlp("localedef", "localedef", "-i", "de_DE", "-f", "UTF-8", "./de", NULL);
}

Test(host, may_have_a_decimal_comma)
{
    EXPECT_WELL(make_locale);
    setenv("LOCPATH", ".", true);
    EXPECT_WELL(write_commas);
}

static bool fills_an_image_with(float colour)
{
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE1D, .image_width = 8};
    const cl_channel_type types[] = {CL_UNORM_INT8, CL_SNORM_INT16, CL_HALF_FLOAT};
    bool filled = true;
    for (size_t i = 0; i < BT_COUNT(types); i++) {
        cl_mem image =
            clCreateImage(cl.context, 0, &(cl_image_format){CL_RGBA, types[i]}, &desc, NULL, NULL);
        filled &= clEnqueueFillImage(cl.queue, image, (float[4]){colour}, (size_t[3]){0},
                                     (size_t[3]){8, 1, 1}, 0, NULL, NULL) == CL_SUCCESS;
        clReleaseMemObject(image);
    }
    return filled;
}

static int trap_and_round_upward(void)
{
    fesetround(FE_UPWARD);
    feenableexcept(FE_ALL_EXCEPT);
    bool ran = isinf(value_at(0, "1 / x")) && isnan(value_at(0, "x / x")) &&
               value_at(1, "0x1p24f + x") == 0x1p24F;
    bool filled = fills_an_image_with(NAN) && fills_an_image_with(1e38F) &&
                  fills_an_image_with(0.3F) && fills_an_image_with(1e-40F);
    return !ran || !filled || fegetround() != FE_UPWARD || fegetexcept() != FE_ALL_EXCEPT;
}

Test(host, may_trap_every_floating_point_exception_and_round_upward)
{
    EXPECT_WELL(trap_and_round_upward);
}

static int keep_signal_settings(void)
{
    struct sigaction before[32], after;
    for (int number = 1; number < 32; number++)
        sigaction(number, NULL, &before[number]);
    int changes = run_a_kernel();
    for (int number = 1; number < 32; number++)
        changes += sigaction(number, NULL, &after) || after.sa_handler != before[number].sa_handler;

    /* If any thread of the runtime's would take it, it ends the process. */
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    kill(getpid(), SIGUSR1);
    return changes + (sigwaitinfo(&one, NULL) != SIGUSR1);
}

Test(host, keeps_its_handlers_and_its_signals)
{
    EXPECT_WELL(keep_signal_settings);
}

static int stay_on_one_cpu(void)
{
    cpu_set_t one, theirs;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    int escapes = run_a_kernel();
    DIR *threads = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(threads));)
        escapes += sched_getaffinity(strtol(entry->d_name, NULL, 10), sizeof one, &theirs) == 0 &&
                   !CPU_EQUAL(&one, &theirs);
    closedir(threads);
    return escapes;
}

Test(host, may_be_confined_to_one_cpu)
{
    EXPECT_WELL(stay_on_one_cpu);
}

static void *run_every_size(void *failures)
{
    *(int *)failures = run_a_kernel();
    cl_kernel kernel = start("({ float a[50000]; a[(int)x] = 3; a[(int)out[1]]; })", 1);
    for (int i = 0; i < 20; i++) {
        clFinish(cl.queue);
        usleep(1000);
        values[0] = values[1] = 0;
        clEnqueueTask(cl.queue, kernel, 0, NULL, NULL);
        clFinish(cl.queue);
        *(int *)failures += values[0] != 3;
    }
    clReleaseKernel(kernel);
    return NULL;
}

static int call_from_a_small_stack(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    int failures = 1;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    if (pthread_create(&thread, &attributes, run_every_size, &failures) == 0)
        pthread_join(thread, NULL);
    return failures;
}

Test(host, may_run_a_kernel_with_large_arrays_from_a_small_stack)
{
    EXPECT_WELL(call_from_a_small_stack);
}

/* ---- It leaves when it likes ---- */

#if CAN_FORK_BESIDE_THREADS
static useconds_t delay;

static void leave_work_in_flight(void)
{
    cl_kernel endless = start("({ while (x >= 0) {} 1; })", ITEMS);
    clEnqueueTask(cl.queue, endless, 0, NULL, NULL);
    usleep(delay);
}

static int exit_in_flight(void)
{
    leave_work_in_flight();
    exit(0);
}

static int unload_in_flight(void)
{
    void *library = dlopen(BATON_BUILD_DIR "/libbaton.so", RTLD_NOW);
    leave_work_in_flight();
    /* The second call gives up the loader's reference, as unloading the loader might. */
    bool closed = library && dlclose(library) == 0;
    dlclose(library);
    usleep(20000);
    exit(!closed);
}

static int run_on_a_new_queue(void)
{
    cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    return run_a_kernel();
}

static int fork_in_flight(void)
{
    leave_work_in_flight();
    pid_t child = fork();
    if (child == 0)
        exit(run_on_a_new_queue());
    int status = -1;
    waitpid(child, &status, 0);
    return status != 0;
}

Test(host, may_exit_unload_or_fork_while_code_is_generated_loaded_or_run)
{
    setenv("BATON_CACHE", "0", true);
    for (delay = 0; delay < 200000; delay = 3 * delay + 2000) {
        EXPECT_WELL(exit_in_flight);
        EXPECT_WELL(unload_in_flight);
        EXPECT_WELL(fork_in_flight);
    }
}
#endif

/* ---- Its disk ---- */

Test(host, several_may_fill_one_empty_cache_at_once)
{
    pid_t children[6];
    for (size_t i = 0; i < BT_COUNT(children); i++)
        if ((children[i] = fork()) == 0)
            _exit(run_a_kernel());
    for (size_t i = 0; i < BT_COUNT(children); i++) {
        int status = -1;
        waitpid(children[i], &status, 0);
        cr_assert_eq(status, 0);
    }
    EXPECT_WELL(run_a_kernel);
}

static unsigned long mount_flags;
static const char *mount_options;

/* The mount is the child's own, and goes with it. */
static int run_twice_on_a_mount(void)
{
    if (mkdir("cache", 0700) != 0 || unshare(CLONE_NEWNS) != 0 ||
        mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", "cache", "tmpfs", mount_flags, mount_options) != 0)
        return NOT_ALLOWED;
    int failures = run_a_kernel();
    return failures + run_a_kernel();
}

static void expect_well_on_a_mount(unsigned long flags, const char *options)
{
    mount_flags = flags;
    mount_options = options;
    int status = in_child(run_twice_on_a_mount);
    if (status == NOT_ALLOWED)
        cr_skip_test("mounting is not allowed");
    cr_assert_eq(status, 0);
}

Test(host, may_keep_its_cache_where_nothing_can_be_executed)
{
    expect_well_on_a_mount(MS_NOEXEC, "mode=700");
}

Test(host, may_keep_its_cache_where_nothing_can_be_written)
{
    expect_well_on_a_mount(MS_RDONLY, "mode=700");
}

Test(host, may_keep_its_cache_on_a_full_disk)
{
    expect_well_on_a_mount(0, "mode=700,size=4096");
}
