/* Building, compiling and linking, and the states that a program goes through. */
#include "program/helpers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

CL_SUITE(build);

static const char valued[] = "kernel void k(global int *out) { *out = VALUE; }";

#define BUILD_INFO(type, program, name)                                                            \
    CL_INFO(type, clGetProgramBuildInfo, program, cl.device, name)

static cl_program compiled(const char *source)
{
    cl_program program = new_program(source);
    CL_OK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program linked(const char *options, cl_uint count, const cl_program *inputs)
{
    return KEEP(CL_MAKE(clLinkProgram, cl.context, 0, NULL, options, count, inputs, NULL, NULL));
}

Test(build, a_program_has_no_kernels_until_it_is_built)
{
    cl_program program = new_program("kernel void a() {} void helper() {} kernel void b() {}");
    size_t count;
    cr_assert_eq(BUILD_INFO(cl_int, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    cr_assert_eq(CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
    CL_MAKE_FAILS(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "a");
    CL_FAILS(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL),
             CL_INVALID_PROGRAM_EXECUTABLE);

    char names[8];
    CL_OK(clBuildProgram(program, 1, &cl.device, NULL, NULL, NULL));
    CL_OK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    cr_assert_str_eq(names, "a;b");
    CL_MAKE_FAILS(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "helper");
}

Test(build, an_empty_program_builds)
{
    cl_program program = build_program("", "");
    cr_assert_eq(CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 0);
}

Test(build, rebuilding_waits_for_kernels_but_not_for_their_commands)
{
    cl_program program = build_program(valued, "-DVALUE=1");
    cl_kernel kernel = CL_MAKE(clCreateKernel, program, "k");
    cl_mem out = make_buffer(sizeof(int), NULL);
    cl_event blocker = make_user_event();
    SET_ARGS(kernel, ARG(out));
    CL_OK(clEnqueueTask(cl.queue, kernel, 1, &blocker, NULL));
    CL_FAILS(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL), CL_INVALID_OPERATION);

    CL_OK(clReleaseKernel(kernel));
    CL_OK(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL));
    CL_OK(clSetUserEventStatus(blocker, CL_COMPLETE));
    int earlier;
    read_buffer(out, &earlier, sizeof earlier);
    cr_assert_eq(earlier, 1);
    cr_assert_eq(result_of(program), 2);
}

Test(build, a_failed_rebuild_leaves_no_executable_and_can_be_repaired)
{
    cl_program program = build_program(valued, "-DVALUE=1");
    CL_FAILS(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    CL_MAKE_FAILS(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "k");
    CL_OK(clBuildProgram(program, 0, NULL, "-DVALUE=3", NULL, NULL));
    cr_assert_str_empty(log_of(program));
    cr_assert_eq(result_of(program), 3);
}

static void run_when_built(cl_program program, void *result)
{
    bool is_built = BUILD_INFO(cl_int, program, CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS;
    atomic_store((atomic_int *)result, is_built ? result_of(program) : -1);
}

Test(build, a_callback_hears_of_success_and_failure_and_may_run_kernels)
{
    static atomic_int good, bad;
    CL_OK(clBuildProgram(new_program(valued), 0, NULL, "-DVALUE=9", run_when_built, &good));
    AWAIT(good);
    CL_OK(clBuildProgram(new_program(valued), 0, NULL, "", run_when_built, &bad));
    AWAIT(bad);
    cr_assert(good == 9 && bad == -1);
}

static void ignore_program(BT_UNUSED cl_program program, BT_UNUSED void *unused)
{
}

/* Options that the cache has not seen, so that the compiler takes its time. */
static const char *fresh_options(void)
{
    static char options[64];
    static int count;
    snprintf(options, sizeof options, "-DVALUE=4 -DUNCACHED=%d_%ld_%d", getpid(), time(NULL),
             count++);
    return options;
}

static cl_program being_built(const char *source)
{
    cl_program program = new_program(source);
    CL_OK(clBuildProgram(program, 0, NULL, fresh_options(), ignore_program, NULL));
    return program;
}

Test(build, whatever_needs_the_result_of_a_build_with_a_callback_waits_for_it)
{
    cl_uint count;
    cr_assert_eq(result_of(being_built(valued)), 4);
    CL_OK(clCreateKernelsInProgram(being_built(valued), 0, NULL, &count));
    cr_assert_eq(count, 1);
    cr_assert_eq(CL_INFO(size_t, clGetProgramInfo, being_built(valued), CL_PROGRAM_NUM_KERNELS), 1);
    cr_assert_gt(CL_INFO(size_t, clGetProgramInfo, being_built(valued), CL_PROGRAM_BINARY_SIZES),
                 0);
    cr_assert_eq(BUILD_INFO(cl_uint, being_built(valued), CL_PROGRAM_BINARY_TYPE),
                 CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    ASSERT_HAS(log_of(being_built("mistake")), "mistake");
    CL_MAKE_FAILS(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, being_built("mistake"), "k");

    cl_program object = new_program(valued);
    CL_OK(clCompileProgram(object, 0, NULL, fresh_options(), 0, NULL, NULL, ignore_program, NULL));
    cl_program program =
        KEEP(CL_MAKE(clLinkProgram, cl.context, 0, NULL, NULL, 1, &object, ignore_program, NULL));
    cr_assert_eq(result_of(program), 4);
}

static cl_program watched;
static atomic_size_t log_size;

static void CL_CALLBACK measure_log(BT_UNUSED const char *message, BT_UNUSED const void *data,
                                    BT_UNUSED size_t data_size, BT_UNUSED void *unused)
{
    size_t size = 0;
    clGetProgramBuildInfo(watched, cl.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    log_size = size;
}

Test(build, the_contexts_callback_may_read_the_log_of_the_build_that_failed)
{
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, 1, &cl.device, measure_log, NULL));
    watched = new_program("mistake");
    CL_FAILS(clBuildProgram(watched, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    cr_assert_eq(log_size, strlen(log_of(watched)) + 1);
}

#if CAN_FORK_BESIDE_THREADS
static int make_kernel_of_watched(void)
{
    cl_int err;
    return clCreateKernel(watched, "k", &err) || err != CL_INVALID_PROGRAM_EXECUTABLE;
}

Test(build, a_forked_child_does_not_wait_for_its_parents_build)
{
    watched = being_built(endless_source);
    cr_assert_eq(in_child(make_kernel_of_watched), 0);
}
#endif

Test(build, objects_and_libraries_link_into_a_program)
{
    cl_program caller = compiled("int f(void); extern constant int c;"
                                 "kernel void k(global int *out) { *out = f() + c; }");
    cl_program parts[] = {compiled("static int g(void) { return 30; } int f(void) { return g(); }"),
                          compiled("static int g(void) { return 0; } constant int c = 4;")};
    cl_program library = linked("-create-library -enable-link-options", 2, parts);
    cl_program program = linked("-cl-denorms-are-zero", 2, (cl_program[]){caller, library});

    cr_assert_eq(result_of(program), 34);
    cr_assert_eq(BUILD_INFO(cl_uint, caller, CL_PROGRAM_BINARY_TYPE),
                 CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cr_assert_eq(BUILD_INFO(cl_uint, library, CL_PROGRAM_BINARY_TYPE),
                 CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cr_assert_eq(BUILD_INFO(cl_uint, program, CL_PROGRAM_BINARY_TYPE),
                 CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    CL_MAKE_FAILS(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, caller, "k");
}

Test(build, a_linked_program_may_be_built)
{
    cl_program object = compiled("kernel void k(global int *out) { *out = 6; }");
    const char *options[] = {"", "-create-library"};
    for (size_t i = 0; i < BT_COUNT(options); i++) {
        cl_program program = linked(options[i], 1, &object);
        CL_OK(clBuildProgram(program, 0, NULL, "-DUNUSED", NULL, NULL));
        cr_assert_eq(result_of(program), 6);
    }

    cl_program twice[] = {object, object};
    cl_program failed = KEEP(clLinkProgram(cl.context, 0, NULL, "", 2, twice, NULL, NULL, NULL));
    CL_FAILS(clBuildProgram(failed, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    ASSERT_HAS(log_of(failed), "'k'");
}

Test(build, a_kernel_may_call_one_of_another_object)
{
    cl_program parts[] = {compiled("kernel void inner(global int *out);"
                                   "kernel void k(global int *out) { inner(out); ++*out; }"),
                          compiled("kernel void inner(global int *out) { *out = 10; }")};
    cr_assert_eq(result_of(linked(NULL, 2, parts)), 11);
}

static const char *failed_link_log(cl_program first, cl_program second)
{
    cl_int err;
    cl_program program = clLinkProgram(cl.context, 0, NULL, NULL, 2, (cl_program[]){first, second},
                                       NULL, NULL, &err);
    cr_assert(program && err == CL_LINK_PROGRAM_FAILURE);
    return log_of(KEEP(program));
}

Test(build, a_failed_link_gives_a_program_with_the_log)
{
    cl_program twice = compiled("int twice(void) { return 1; }");
    ASSERT_HAS(failed_link_log(twice, twice), "'twice'");
    ASSERT_HAS(failed_link_log(twice, compiled("int gone(void); kernel void k() { gone(); }")),
               "'gone'");
}

Test(build, only_objects_and_libraries_are_linked_and_only_with_link_options)
{
    cl_program inputs[] = {compiled(""), new_program(""), build_program("", "")};
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clLinkProgram, cl.context, 0, NULL, "", 2, inputs, NULL,
                  NULL);
    CL_MAKE_FAILS(CL_INVALID_OPERATION, clLinkProgram, cl.context, 0, NULL, "", 1, &inputs[2], NULL,
                  NULL);
    CL_MAKE_FAILS(CL_INVALID_LINKER_OPTIONS, clLinkProgram, cl.context, 0, NULL,
                  "-enable-link-options", 1, inputs, NULL, NULL);
    CL_FAILS(clCompileProgram(inputs[1], 0, NULL, "-O9", 0, NULL, NULL, NULL, NULL),
             CL_INVALID_COMPILER_OPTIONS);
    CL_FAILS(clCompileProgram(new_program("?"), 0, NULL, "", 0, NULL, NULL, NULL, NULL),
             CL_COMPILE_PROGRAM_FAILURE);
}

Test(build, embedded_headers_come_first_and_find_each_other)
{
    enter_scratch_directory();
    write_text("b.h", "#define B 9000");
    const char *names[] = {"lib/a.h", "b.h", "b.h"};
    cl_program headers[] = {new_program("#include \"../b.h\"\n#define A (B + 1)"),
                            new_program("#define B 20"), new_program("#define B 700")};
    cl_program program = new_program("#include <lib/a.h>\n#include \"b.h\"\n"
                                     "kernel void k(global int *out) { *out = A + B; }");
    cl_int err = clCompileProgram(program, 0, NULL, "-I .", 3, headers, names, NULL, NULL);
    leave_scratch_directory();
    CL_OK(err);
    cr_assert_eq(result_of(linked(NULL, 1, &program)), 41);
}

Test(build, variables_are_initialised_once_and_shared_by_a_programs_kernels)
{
    static const char source[] = SOURCE(
        global int values[2] = {5, 7};
        global int *global last = &values[1];
        kernel void other(void) {
            values[1] += 100;
        }
        kernel void k(global int *out) {
            static global int calls;
            *out = *last + calls++;
        }
    );
    cl_program program = build_program(source, "-cl-std=CL3.0");
    cr_assert_eq(result_of(program), 7);
    launch(make_kernel(program, "other"), 1, 0);
    cr_assert_eq(result_of(program), 108);
    cr_assert_eq(result_of(build_program(source, "-cl-std=CL3.0")), 7);
    cr_assert_geq(BUILD_INFO(size_t, program, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE), 20);
}

static void *build_and_run(void *value)
{
    const char *source = valued;
    char options[64];
    snprintf(options, sizeof options, "-DVALUE=%d -DUNCACHED=%d", *(int *)value, getpid());
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    *(int *)value = -1;
    clSetKernelArgSVMPointer(kernel, 0, value);
    clEnqueueTask(cl.queue, kernel, 0, NULL, NULL);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clFinish(cl.queue);
    return NULL;
}

Test(build, many_threads_with_small_stacks_build_at_once)
{
    NOT_ON_GPU("it passes the host's own memory");
    pthread_t threads[8];
    int values[BT_COUNT(threads)];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 << 10);
    for (size_t i = 0; i < BT_COUNT(threads); i++) {
        values[i] = i;
        cr_assert_eq(pthread_create(&threads[i], &small, build_and_run, &values[i]), 0);
    }
    for (size_t i = 0; i < BT_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        cr_assert_eq(values[i], (int)i);
    }
    pthread_attr_destroy(&small);
}

/* Makes the fixture a context of two sub-devices, with a queue on the first. */
static void use_two_devices(cl_device_id devices[2])
{
    const cl_device_partition_property ones[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                 CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    if (CL_INFO(cl_uint, clGetDeviceInfo, cl.device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) < 2)
        cr_skip_test("needs two processors");
    CL_OK(clCreateSubDevices(cl.device, ones, 2, devices, NULL));
    cl.device = KEEP(devices[0]);
    KEEP(devices[1]);
    cl.context = KEEP(CL_MAKE(clCreateContext, NULL, 2, devices, NULL, NULL));
    cl.queue = make_queue(0);
}

static int result_on(cl_device_id device, cl_program program)
{
    cl.device = device;
    cl.queue = make_queue(0);
    return result_of(program);
}

Test(build, no_device_list_means_every_device_each_with_its_own_variables)
{
    cl_device_id devices[2];
    use_two_devices(devices);
    cl_program program =
        build_program("global int count = 5; kernel void k(global int *out) { *out = count++; }",
                      "-cl-std=CL3.0");
    cr_assert_eq(result_on(devices[0], program), 5);
    cr_assert_eq(result_on(devices[1], program), 5);
    cr_assert_eq(result_on(devices[0], program), 6);
}

Test(build, each_device_keeps_its_own_build)
{
    cl_device_id devices[2];
    use_two_devices(devices);
    cl_program program = new_program(valued);
    CL_OK(clBuildProgram(program, 1, &devices[1], "-DVALUE=2", NULL, NULL));
    cr_assert_eq(BUILD_INFO(cl_int, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_NONE);
    cl_kernel kernel = CL_MAKE(clCreateKernel, program, "k");
    CL_FAILS(clEnqueueTask(cl.queue, kernel, 0, NULL, NULL), CL_INVALID_PROGRAM_EXECUTABLE);
    CL_OK(clReleaseKernel(kernel));

    CL_OK(clBuildProgram(program, 1, &devices[0], "-DVALUE=1", NULL, NULL));
    cr_assert_eq(result_on(devices[0], program), 1);
    cr_assert_eq(result_on(devices[1], program), 2);

    CL_OK(clBuildProgram(program, 1, &devices[0], "-DVALUE=1 -Dglobal=local", NULL, NULL));
    CL_MAKE_FAILS(CL_INVALID_KERNEL_DEFINITION, clCreateKernel, program, "k");
}
