/* OpenCL C 2.0, which Baton has but for pipes and device-side enqueue. */
#include "program/helpers.h"

CL_SUITE(language_2);

static const char option[] = "-cl-std=CL2.0";

Test(language_2, its_macros_say_what_the_device_has)
{
    static const char absent[] =
        "#if defined __opencl_c_pipes || defined __opencl_c_device_enqueue\n#error\n#endif";
    cr_assert_eq(evaluate(absent, "__OPENCL_C_VERSION__", option), 200);
    cr_assert_eq(evaluate("", "__opencl_c_generic_address_space + cl_khr_fp64", option), 2);
}

Test(language_2, its_features_work)
{
    cl_program program = build_program(SOURCE(
        global atomic_int count = ATOMIC_VAR_INIT(10);
        void put(int *p, int value) { *p = value + (to_global(p) != NULL); }
        void copy(read_write image2d_t from, write_only image3d_t to) {
            write_imagef(to, (int4)0, read_imagef(from, (int2)0));
        }
        kernel void k(global int *out) {
            static global int kept = 100;
            float whole;
            fract(1000.5f, &whole);
            atomic_fetch_add_explicit(&count, 10, memory_order_acq_rel, memory_scope_all_svm_devices);
            work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
            put(out + get_global_linear_id(), whole + kept + atomic_load(&count) +
                work_group_reduce_add(1) + sub_group_reduce_add(1) + ctz(2));
        }), option);
    cr_assert_str_empty(log_of(program));
    cr_assert_eq(result_of(program), 1124);
}

Test(language_2, the_last_group_may_be_short)
{
    int sizes[5];
    cl_mem buffer = make_buffer(sizeof sizes, NULL);
    cl_kernel kernel = build_kernel(
        "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }", option);
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, 5, 3);
    read_buffer(buffer, sizes, sizeof sizes);
    cr_assert(sizes[0] == 3 && sizes[4] == 2);
}

Test(language_2, the_log_names_a_feature_that_the_device_lacks)
{
    static const char pipes[] = "does not support pipes";
    static const char enqueue[] = "does not support device-side enqueue";
    static const char *const cases[][2] = {
        {"kernel void k(read_only pipe int p) {}", pipes},
        {"#define PIPE pipe\nkernel void k(write_only PIPE int p) {}", pipes},
        {"kernel void k() { reserve_id_t id; }", pipes},
        {"kernel void k(queue_t q) {}", enqueue},
        {"kernel void k() { ndrange_t range = ndrange_1D(1); }", enqueue},
        {"kernel void k() { clk_event_t event = create_user_event(); }", enqueue},
        {"kernel void k() { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }",
         enqueue},
        {"kernel void k() { void (^block)(void) = ^{}; }", enqueue},
    };
    for (size_t i = 0; i < BT_COUNT(cases); i++) {
        expect_refusal(cases[i][0], option, CL_BUILD_PROGRAM_FAILURE, cases[i][1]);
        expect_refusal(cases[i][0], "-cl-std=CL3.0", CL_BUILD_PROGRAM_FAILURE, cases[i][1]);
    }
}

Test(language_2, the_names_of_those_features_are_free_for_a_programs_own_use)
{
    cr_assert_eq(evaluate("typedef int queue_t; int read_pipe(queue_t q) { return q; }",
                          "read_pipe(3)", option),
                 3);
}
