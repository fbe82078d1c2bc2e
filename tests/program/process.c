/* The compiler's processes, and what becomes of a build when they fail. */
#include "program/helpers.h"

#include "util/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

static void set_up(void)
{
    setenv("BATON_CACHE", "0", true);
    open_device();
}

TestSuite(process, .init = set_up, .fini = close_device, .timeout = 60);

static const char seven[] = "kernel void k(global int *out) { *out = 7; }";

static pid_t only_compiler(void)
{
    pid_t pids[2];
    cr_assert_eq(find_compilers(pids, 2), 1);
    return pids[0];
}

static void count_call(cl_program program, void *calls)
{
    (void)program;
    ++*(atomic_int *)calls;
}

Test(process, one_serves_job_after_job_and_exits_when_idle)
{
    build_program(seven, "");
    pid_t first = only_compiler();
    build_program(seven, "-w");
    cr_assert_eq(only_compiler(), first);

    AWAIT(find_compilers(&first, 1) == 0);
    cr_assert_eq(evaluate("", "8", ""), 8);
}

Test(process, a_crash_fails_the_build_and_the_next_one_works)
{
    expect_refusal("#pragma clang __debug crash", "", CL_BUILD_PROGRAM_FAILURE, "crashed");
    expect_refusal("#pragma clang __debug llvm_fatal_error", "", CL_BUILD_PROGRAM_FAILURE,
                   "the compiler failed");
    cr_assert_eq(evaluate("", "1", ""), 1);
}

Test(process, a_host_may_ignore_its_children)
{
    signal(SIGCHLD, SIG_IGN);
    expect_refusal("#pragma clang __debug crash", "", CL_BUILD_PROGRAM_FAILURE, "crashed");
    cr_assert_eq(evaluate("", "1", ""), 1);
}

Test(process, a_long_build_blocks_nothing_and_fails_when_killed)
{
    static atomic_int calls;
    pid_t compiler;
    cl_program program = new_program(endless_source);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, count_call, &calls));
    cr_assert_eq(
        CL_INFO(cl_int, clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BUILD_STATUS),
        CL_BUILD_IN_PROGRESS);
    CL_FAILS(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    AWAIT(find_compilers(&compiler, 1));
    cr_assert_eq(evaluate("", "2", ""), 2);

    kill(compiler, SIGKILL);
    AWAIT(calls);
    ASSERT_HAS(log_of(program), "signal 9");
}

static void set_up_with_unknown_processor(void)
{
    setenv("BATON_CPU", "z80", true);
    set_up();
}

Test(setting, a_processor_that_is_not_this_one_fails_the_build,
     .init = set_up_with_unknown_processor, .fini = close_device, .timeout = 60)
{
    expect_refusal(seven, "", CL_BUILD_PROGRAM_FAILURE, "BATON_CPU=z80");
}

static void set_up_with_time_limit(void)
{
    setenv("BATON_COMPILE_SECONDS", "1", true);
    set_up();
}

Test(setting, a_build_stops_at_the_time_limit, .init = set_up_with_time_limit, .fini = close_device,
     .timeout = 60)
{
    expect_refusal(endless_source, "", CL_BUILD_PROGRAM_FAILURE, "time limit of 1 s");
    cr_assert_eq(find_compilers(&(pid_t){0}, 1), 0);
}

Test(process, no_enqueue_waits_for_the_compiler)
{
    cl_program program = build_program(seven, "");
    pid_t compiler = only_compiler();
    kill(compiler, SIGSTOP);

    int result = 0;
    cl_event done;
    cl_kernel kernel = make_kernel(program, "k");
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, &result));
    CL_OK(clEnqueueTask(cl.queue, kernel, 0, NULL, &done));
    cr_assert_gt(status_of(KEEP(done)), CL_RUNNING);

    kill(compiler, SIGCONT);
    CL_OK(clFinish(cl.queue));
    cr_assert_eq(result, 7);
}

static long busy_milliseconds(pid_t process)
{
    clockid_t clock;
    struct timespec used;
    cr_assert_eq(clock_getcpuclockid(process, &clock), 0);
    cr_assert_eq(clock_gettime(clock, &used), 0);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

Test(process, speculative_codegen_is_stopped_when_its_program_is_released)
{
    const char *source = "#define TEN(x) x x x x x x x x x x\n"
                         "kernel void k(global uint *v) { uint x = v[get_global_id(0)], y = 1;"
                         "TEN(TEN(TEN(TEN(x += y ^ x >> 3; y += x * x;)))) *v = x; }";
    cl_program program = CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    pid_t compiler = only_compiler();
    long after_build = busy_milliseconds(compiler);
    CL_OK(clReleaseKernel(CL_MAKE(clCreateKernel, program, "k")));
    AWAIT(busy_milliseconds(compiler) > after_build + 50);

    kill(compiler, SIGSTOP); /* so that it cannot end by itself */
    CL_OK(clReleaseProgram(program));
    AWAIT(find_compilers(&compiler, 1) == 0);
    cr_assert_eq(evaluate("", "3", ""), 3);
}

Test(process, without_descriptors_builds_and_launches_fail_and_later_work)
{
    cl_program built = build_program(seven, ""), program = new_program(seven);
    cr_assert_eq(evaluate("", "1", ""), 1);
    for (pid_t compiler; find_compilers(&compiler, 1);)
        kill(compiler, SIGKILL);

    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    int result = 0;
    cl_event done;
    cl_int build_error = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(built, "k", NULL);
    clSetKernelArgSVMPointer(kernel, 0, &result);
    clEnqueueTask(cl.queue, kernel, 0, NULL, &done);
    clWaitForEvents(1, &done);
    setrlimit(RLIMIT_NOFILE, &limit);

    CL_FAILS(build_error, CL_OUT_OF_RESOURCES);
    cr_assert_lt(status_of(KEEP(done)), 0);
    ASSERT_HAS(log_of(built), "while generating kernel 'k'");
    launch(KEEP(kernel), 1, 0);
    cr_assert_eq(result, 7);
    CL_OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
}

Test(process, inherits_no_descriptor_and_no_signal_setting)
{
    int leaked = fcntl(STDERR_FILENO, F_DUPFD, 100);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGHUP, SIG_IGN);
    build_program(seven, "");

    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", only_compiler(), leaked);
    cr_assert_neq(access(path, F_OK), 0);

    struct bt_buffer status = {0};
    snprintf(path, sizeof path, "/proc/%d/status", only_compiler());
    cr_assert(bt_read_file(path, 1 << 16, &status));
    ASSERT_HAS(status.data, "SigBlk:\t0000000000000000");
    cr_assert_eq(strtoull(strstr(status.data, "SigIgn:") + 7, NULL, 16) & 1 << (SIGHUP - 1), 0);
    bt_buffer_free(&status);
}

#if CAN_FORK_BESIDE_THREADS
static int exit_in_mid_build(void)
{
    static atomic_int calls;
    const char *source = endless_source;
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, count_call, &calls);
    AWAIT(find_compilers(&(pid_t){0}, 1));
    usleep(100 * 1000);
    return calls;
}

Test(process, ends_with_its_host_even_in_mid_build)
{
    /* The orphan comes to this process, to be waited for. */
    cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    cr_assert_eq(in_child(exit_in_mid_build), 0);
    cr_assert_gt(wait(NULL), 0);
}

static int build_in_child(void)
{
    const char *source = seven;
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    return clBuildProgram(program, 0, NULL, "-DIN_CHILD", NULL, NULL) != CL_SUCCESS;
}

Test(process, a_forked_child_gets_its_own_and_leaves_the_parents_alone)
{
    cl_program program = build_program(seven, "");
    pid_t compiler = only_compiler();
    kill(compiler, SIGSTOP);
    make_kernel(program, "k");
    int status = in_child(build_in_child);
    kill(compiler, SIGCONT);
    cr_assert_eq(status, 0);
    cr_assert_eq(result_of(program), 7);
}
#endif
