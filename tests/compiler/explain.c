/* What the vectoriser decides for typical kernels, as the build log tells it on request. */
#include "compiler/paths.h"

#include <string.h>

CL_SUITE(explain);

#define KERNEL(body)                                                                               \
    "kernel void k(global float *out, global const float *in, global int *index, int n) {"         \
    "int i = get_global_id(0); " body "}"

static void expect_said(const char *source, const char *words)
{
    const char *log = explain(source);
    cr_expect(strstr(log, words), "'%s' is missing from:\n%s", words, log);
}

static void expect_no_gather(const char *source)
{
    const char *log = explain(source);
    cr_expect(strstr(log, " lanes") && !strstr(log, "gather") && !strstr(log, "scatter"), "%s\n%s",
              source, log);
}

Test(explain, common_index_arithmetic_needs_no_gather)
{
    expect_no_gather(KERNEL("if (i < n) out[i] = in[i];"));
    expect_no_gather(KERNEL("out[(uint)i + n] = in[n - i];"));
    expect_no_gather(KERNEL("out[i] = in[clamp(i - 1, 0, n)] + in[(i + 1) & 1023];"));
    expect_no_gather(KERNEL("out[i] = in[max(i & INT_MAX, 2) - 2] + in[sub_sat((uint)i, 1u)];"));
    expect_no_gather(KERNEL("out[i] = in[2 * i] * in[2 * i + 1];"));
    expect_no_gather(KERNEL(
        "float a[4]; for (int j = 0; j < 4; j++) a[j] = in[i + j]; out[i] = a[index[i] & 3];"));
}

Test(explain, names_the_buffer_of_a_gather)
{
    expect_said(KERNEL("out[i] = exp(sin(in[index[i]]));"), "a gather from in");
}

Test(explain, says_why_a_kernel_stayed_scalar)
{
    expect_said(KERNEL("while (atomic_xchg(index, 1)) {} out[0] += 1; *index = 0;"),
                "scalar: a loop depends on an atomic");
    expect_said(
        KERNEL("for (int j = index[i]; j < index[i + 1]; j++) out[index[j]] = in[index[j + n]];"),
        "scalar: its accesses are too scattered");
}

Test(explain, lanes_lie_along_y_where_that_is_the_contiguous_dimension)
{
    expect_said("__attribute__((reqd_work_group_size(8, 32, 1)))" KERNEL(
                    "int j = get_global_id(1); out[i * n + j] = in[i * n + j];"),
                "along y");
}

Test(explain, an_atomic_keeps_a_loop_scalar_only_if_it_decides_when_that_ends)
{
    expect_said(KERNEL("float x = in[i]; for (int j = 0; j < n; j++) { x = sin(x);"
                       "if (x == 0.5f && atomic_inc(index) == 0) out[0] = i; }"),
                " lanes");
    expect_said(KERNEL("for (int done = 0, j = 0; done < n; j++) { out[i] = j;"
                       "if (atomic_xchg(index, 1) == 0) { done += in[j]; *index = 0; } }"),
                "scalar: a loop depends on an atomic");
}

Test(explain, a_kernel_with_a_thousand_branches_stays_scalar)
{
    expect_said("#define ONE if (in[i] > n--) out[i + n] = n;\n"
                "#define TEN(x) x x x x x x x x x x\n" KERNEL("TEN(TEN(TEN(ONE)))"),
                "scalar: it has too many branches");
}

Test(explain, gives_the_line_of_each_drawback)
{
    const char *log =
        explain("float look_up(global const float *in, int at) {\n"
                "    return in[at]; }\n" KERNEL("float x = 0;\n"
                                                "for (int j = 0; j < index[i]; j++)\n"
                                                "    x = sin(x);\n"
                                                "out[i] = exp(x + look_up(in, index[i]));\n"
                                                "#line 40 \"/somewhere/more.h\"\n"
                                                "out[i + n] = in[index[i + n]];"));
    cr_expect(strstr(log, "  line 2: a gather from in\n") && strstr(log, "  line 4: a loop runs") &&
                  strstr(log, "  more.h:40: a gather from in\n"),
              "%s", log);
}

Test(explain, counts_what_it_would_say_again)
{
    expect_said(KERNEL("out[i] = exp(sin(in[index[i]] + in[index[i + n]]));"),
                "a gather from in (2 places)\n");
}

Test(explain, element_wise_work_on_vectors_keeps_them_whole)
{
    expect_said(KERNEL("float8 sum = 0; for (int j = 0; j < n; j++) sum += vload8(i + j * n, in);"
                       "vstore8(sum, i, out);"),
                "kept whole");
    const char *log =
        explain(KERNEL("float4 v = vload4(i, in); out[i] = exp(v.x * v.y) * sin(v.z + v.w);"));
    cr_expect(strstr(log, " lanes") && !strstr(log, "whole"), "%s", log);
}
