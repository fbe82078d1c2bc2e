/* Which code a launch gets follows from "When code is generated" in docs/programs.md:
 *
 * 1. A large first launch waits for specialised code, and no general code is made meanwhile.
 * 2. A small launch that this specialised code does not fit then waits for general code. It does
 * not fit because just one of the two launches has an SVM pointer, in an argument that is never
 * used.
 *
 * If this thread is held up before the first launch, general code may come first and serve both.
 * On the CPU that shows in the second launch loading no code, and the kernel is then built again.
 */
#include "random/device.h"

#include "random/jobs.h"
#include "util/names.h"

#include <CL/cl_ext_sched.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

enum { LARGE_LAUNCH = 2048, MAX_ATTEMPTS = 10 };
enum { GROUPS_TO_COARSEN = 256 }; /* for each multiprocessor of a GPU */
enum { UNUSED_ARG = BUFFER_COUNT, OWN_ARG, N_ARG, LENGTH_ARG };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static void *svm_pointer;
static cl_uint multiprocessors; /* 0 on the CPU */

static void check(cl_int error, const char *action)
{
    if (error != CL_SUCCESS)
        fail_job("%s gave %s", action, bt_error_name(error));
}

#define CHECK(function, ...) check(function(__VA_ARGS__), #function)
#define MAKE(function, ...)                                                                        \
    __extension__({                                                                                \
        cl_int error_;                                                                             \
        __auto_type made_ = function(__VA_ARGS__, &error_);                                        \
        check(error_, #function);                                                                  \
        made_;                                                                                     \
    })

static void open_device(void)
{
    cl_platform_id platform;
    cl_device_type type;
    CHECK(clGetPlatformIDs, 1, &platform, NULL);
    CHECK(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    CHECK(clGetDeviceInfo, device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (type & CL_DEVICE_TYPE_GPU)
        CHECK(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof multiprocessors,
              &multiprocessors, NULL);
    context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    queue = MAKE(clCreateCommandQueueWithProperties, context, device, NULL);
    svm_pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(cl_uint), 0);
}

static _Noreturn void fail_with_log(cl_program program, const char *problem)
{
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fail_job("%s\n%s", problem, log);
}

static cl_mem sub_buffer(cl_mem parent, size_t origin, size_t end)
{
    cl_buffer_region region = {origin, end - origin};
    return MAKE(clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

static void make_buffers(const struct random_kernel *random, cl_mem *buffers)
{
    void *starts[BUFFER_COUNT];
    prepare_memory(random, starts);
    for (int i = 0; i < BUFFER_COUNT; i++)
        if (i != TWIN || random->aliasing == SEPARATE)
            buffers[i] = MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, random->buffers[i].size,
                              starts[i]);

    cl_mem whole = buffers[OUT];
    size_t size = random->buffers[OUT].size;
    if (random->aliasing == SAME_BUFFER)
        CHECK(clRetainMemObject, buffers[TWIN] = whole);
    if (random->aliasing >= SUB_BUFFER)
        buffers[TWIN] = sub_buffer(whole, random->twin_origin, size);
    if (random->aliasing == TWO_SUB_BUFFERS) {
        buffers[OUT] = sub_buffer(whole, 0, size);
        CHECK(clReleaseMemObject, whole);
    }
}

static void set_arguments(const struct random_kernel *random, cl_kernel kernel,
                          const cl_mem *buffers, bool has_svm)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        CHECK(clSetKernelArg, kernel, i, sizeof(cl_mem), &buffers[i]);
    if (has_svm)
        CHECK(clSetKernelArgSVMPointer, kernel, UNUSED_ARG, svm_pointer);
    else
        CHECK(clSetKernelArg, kernel, UNUSED_ARG, sizeof(cl_mem), NULL);
    CHECK(clSetKernelArg, kernel, OWN_ARG, MAX_GROUP_SIZE * sizeof(cl_uint), NULL);
    CHECK(clSetKernelArg, kernel, N_ARG, sizeof random->n, &random->n);
    CHECK(clSetKernelArg, kernel, LENGTH_ARG, sizeof random->length, &random->length);
}

static void bring_to_host(cl_mem buffer)
{
    size_t size;
    CHECK(clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    void *mapped =
        MAKE(clEnqueueMapBuffer, queue, buffer, CL_FALSE, CL_MAP_READ, 0, size, 0, NULL, NULL);
    CHECK(clEnqueueUnmapMemObject, queue, buffer, mapped, 0, NULL, NULL);
}

static void expect_complaint(const struct random_kernel *random, cl_event done, cl_mem totals)
{
    char text[512], start[64];
    cl_uint mark;
    CHECK(clGetEventInfo, done, CL_EVENT_FAULT_TEXT_EXT, sizeof text, text, NULL);
    snprintf(start, sizeof start, "<source>:%d: kernel k, work-item (", FAULT_LINE);
    if (strstr(text, start) != text || !strstr(text, random->complaint))
        fail_job("\"%s\" does not say \"%s\"", text, random->complaint);
    CHECK(clEnqueueReadBuffer, queue, totals, CL_TRUE, FAULT_MARK * sizeof mark, sizeof mark, &mark,
          0, NULL, NULL);
    if (mark)
        fail_job("the work-item went on past its fault");
}

static void launch(const struct random_kernel *random, cl_program program, bool is_specialised)
{
    cl_mem buffers[BUFFER_COUNT];
    make_buffers(random, buffers);
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    set_arguments(random, kernel, buffers, is_specialised == random->specialises_for_any_buffers);

    size_t offset[] = {random->offset[0], random->offset[1], 0};
    size_t local[] = {random->local_size[0], random->local_size[1], 1};
    size_t global[] = {random->global_size[0], random->global_size[1], 1};
    if (is_specialised)
        global[2] = BT_MAX(bt_divide_up(LARGE_LAUNCH, global[0] * global[1]),
                           multiprocessors * GROUPS_TO_COARSEN / bt_divide_up(global[0], local[0]));
    cl_event done;
    CHECK(clEnqueueNDRangeKernel, queue, kernel, 3, offset, global, local, 0, NULL, &done);
    cl_int outcome = clWaitForEvents(1, &done);
    if (random->complaint)
        expect_complaint(random, done, buffers[TOTALS]);
    else if (outcome != CL_SUCCESS)
        fail_with_log(program, "the launch failed");

    CHECK(clReleaseEvent, done);
    CHECK(clReleaseKernel, kernel);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        bring_to_host(buffers[i]);
        CHECK(clReleaseMemObject, buffers[i]);
    }
    CHECK(clFinish, queue);
}

static int note_loads(struct dl_phdr_info *info, BT_UNUSED size_t size, void *loads)
{
    *(uint64_t *)loads = info->dlpi_adds;
    return 1;
}

static uint64_t libraries_loaded(void)
{
    uint64_t loads = 0;
    dl_iterate_phdr(note_loads, &loads);
    return loads;
}

static cl_program build(const struct random_kernel *random)
{
    if (!context)
        open_device();
    begin_stage("build");
    const char *source = random->source.data;
    cl_program program = MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
    if (clBuildProgram(program, 0, NULL, random->options.data, NULL, NULL) != CL_SUCCESS)
        fail_with_log(program, "it was refused");
    return program;
}

/* Returns whether each launch had code of its own. */
static bool check_both_codes(const struct random_kernel *random, const struct snapshot *expected)
{
    cl_program program = build(random);
    begin_stage("specialised code");
    launch(random, program, true);
    compare_memory(random, expected);

    begin_stage("general code");
    uint64_t loads = libraries_loaded();
    launch(random, program, false);
    bool had_own_code = libraries_loaded() > loads;
    compare_memory(random, expected);

    CHECK(clReleaseProgram, program);
    return had_own_code;
}

void check_on_device(const struct random_kernel *kernel, const struct snapshot *expected)
{
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++)
        if (check_both_codes(kernel, expected) || multiprocessors)
            return;
    fail_job("the same code served both launches");
}

void catch_on_device(const struct random_kernel *kernel)
{
    cl_program program = build(kernel);
    begin_stage("specialised code");
    launch(kernel, program, true);
    begin_stage("general code");
    launch(kernel, program, false);
    CHECK(clReleaseProgram, program);
}

void run_on_device(const struct random_kernel *kernel, struct snapshot *result)
{
    cl_program program = build(kernel);
    begin_stage("general code");
    launch(kernel, program, false);
    take_snapshot(result);
    CHECK(clReleaseProgram, program);
}
