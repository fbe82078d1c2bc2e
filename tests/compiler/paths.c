#include "compiler/paths.h"

#include "util/buffer.h"

enum { GROUPS = 3, MAX_ITEMS = GROUPS * 1024, MARGIN = 64 };

static cl_kernel build(const char *preamble, const char *body, int size, const char *option)
{
    struct bt_buffer source = {0}, options = {0};
    bt_buffer_printf(&source, "%s\n", preamble);
    if (size)
        bt_buffer_printf(&source, "__attribute__((reqd_work_group_size(%d, 1, 1)))\n", size);
    bt_buffer_printf(&source,
                     "kernel void k(global int *out, global const int *in) {\n"
                     "int id = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);\n"
                     "%s\n}",
                     body);
    bt_buffer_printf(&options, "-cl-std=CL3.0 -cl-uniform-work-group-size %s", option);
    cl_kernel kernel = make_kernel(build_program(source.data, options.data), "k");
    bt_buffer_free(&source);
    bt_buffer_free(&options);
    return kernel;
}

static void check(cl_kernel kernel, cl_mem in, int size, const char *path, expectation *expected)
{
    static int got[MAX_ITEMS + MARGIN];
    int count = GROUPS * size;
    for (size_t i = 0; i < BT_COUNT(got); i++)
        got[i] = UNTOUCHED;
    cl_mem out = make_buffer(sizeof got, got);
    SET_ARGS(kernel, ARG(out), ARG(in));
    launch(kernel, count, size);
    read_buffer(out, got, sizeof got);
    for (int id = 0; id < count + MARGIN; id++) {
        int want = id < count ? expected(id, size) : UNTOUCHED;
        if (got[id] != want)
            cr_assert_fail("%s path, groups of %d: out[%d] is %d, not %d", path, size, id, got[id],
                           want);
    }
}

void check_paths(const char *preamble, const char *body, const int *sizes, expectation *expected)
{
    static int inputs[PATH_INPUTS];
    for (int i = 0; i < PATH_INPUTS; i++)
        inputs[i] = INPUT(i);
    cl_mem in = make_buffer(sizeof inputs, inputs);
    cl_kernel scalar = build(preamble, body, 0, "-baton-scalar");
    cl_kernel vector = build(preamble, body, 0, "-baton-vector");
    for (; *sizes; sizes++) {
        check(scalar, in, *sizes, "scalar", expected);
        check(vector, in, *sizes, "vector", expected);
        check(build(preamble, body, *sizes, "-baton-vector"), in, *sizes, "specialised", expected);
    }
}

static const char *log_of(cl_program program)
{
    static char log[4096];
    CL_OK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

const char *explain(const char *source)
{
    return log_of(build_program(source, "-baton-explain"));
}

const char *failed_build_log(const char *source, const char *options)
{
    cl_program program = KEEP(CL_MAKE(clCreateProgramWithSource, cl.context, 1, &source, NULL));
    CL_FAILS(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    return log_of(program);
}
