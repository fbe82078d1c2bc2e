/* Hosts in which code cannot be loaded from a file. Each is a child process, which exits with 0 if
 * all was well. */
#include "program/helpers.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>

static void set_up(void)
{
    enter_scratch_directory();
    setenv("BATON_CACHE_DIR", "cache", true);
}

TestSuite(loading, .init = set_up, .fini = leave_scratch_directory, .timeout = 60);

/* It has variables, addresses in its data, more bytes than a pipe holds, and for an old processor
 * calls of the C library. */
static const char *source = SOURCE(
    constant int large[100000] = {[99999] = 300};
    global int values[2] = {1, 20};
    global int *global last = &values[1];
    kernel void k(global double *x) { x[0] = fma(x[0], x[1], x[2]) + *last + large[(int)x[3]];
    }
);

static cl_program built_program(void)
{
    cl.context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
    clGetContextInfo(cl.context, CL_CONTEXT_DEVICES, sizeof cl.device, &cl.device, NULL);
    cl.queue = clCreateCommandQueue(cl.context, cl.device, 0, NULL);
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL);
    return program;
}

static int run(cl_program program)
{
    double x[] = {2, 3, 1, 99999};
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    clSetKernelArgSVMPointer(kernel, 0, x);
    clEnqueueTask(cl.queue, kernel, 0, NULL, NULL);
    cl_int err = clFinish(cl.queue);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    return err != CL_SUCCESS || x[0] != 327;
}

static rlim_t file_limit;

static int run_under_the_limit(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_limit, file_limit});
    return run(built_program());
}

Test(loading, works_under_any_limit_on_the_size_of_files)
{
    for (file_limit = 0; file_limit <= 4096; file_limit += 4096)
        cr_assert_eq(in_child(run_under_the_limit), 0);
    setenv("BATON_CPU", "x86-64-v2", true);
    cr_assert_eq(in_child(run_under_the_limit), 0);
}

static int lower_the_limit_while_tracing(void)
{
    dup2(open("errors", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
    cl_program program = built_program();
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0});
    for (int i = 0; i < 2000; i++)
        clReleaseEvent(clCreateUserEvent(cl.context, NULL));
    return clCreateKernel(program, "absent", NULL) || run(program);
}

Test(loading, neither_trace_nor_log_raises_a_signal_at_that_limit)
{
    setenv("BATON_TRACE", "trace.json", true);
    setenv("BATON_LOG", "1", true);
    cr_assert_eq(in_child(lower_the_limit_while_tracing), 0);
}

static int run_without_descriptors(void)
{
    cl_program program = built_program(); /* which leaves a compiler running */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    while (dup(STDERR_FILENO) >= 0)
        continue;
    return run(program);
}

Test(loading, needs_no_descriptor)
{
    cr_assert_eq(in_child(run_without_descriptors), 0);
}

#if CAN_FORK_BESIDE_THREADS /* nor do the sanitizers let the main thread leave */
static void *run_once_alone(BT_UNUSED void *unused)
{
    AWAIT(access("/proc/self/fd/2", F_OK) != 0);
    _exit(run(built_program()));
}

static int leave_the_main_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_once_alone, NULL) != 0)
        return 1;
    pthread_exit(NULL);
}

Test(loading, works_after_the_main_thread_has_left)
{
    setenv("BATON_CACHE", "0", true);
    cr_assert_eq(in_child(leave_the_main_thread), 0);
}
#endif
