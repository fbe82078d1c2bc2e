#include "compiler/patterns.h"

#include "util/buffer.h"

#include <stdlib.h>
#include <string.h>

enum { LAYERS = 512, RUNS = 4, MAX_N = 80 };

/* Returns the mark that ends the piece. `text` is NULL to skip it. */
static const char *expand(const char *at, uint64_t *state, struct bt_buffer *text)
{
    while (*at && !(at[0] == '$' && at[1] != '<')) {
        if (*at != '$') {
            if (text)
                bt_buffer_append(text, at, 1);
            at++;
            continue;
        }
        const char *chosen = NULL;
        for (unsigned seen = 1; at[1] != '>'; at = expand(at + 2, state, NULL))
            chosen = next_random(state) % seen++ == 0 ? at + 2 : chosen;
        if (text && chosen)
            expand(chosen, state, text);
        at += 2;
    }
    return at;
}

static void run(cl_program program, const size_t group[2], cl_int n, float *out)
{
    static float in[PATTERN_WORDS];
    uint64_t state = n;
    for (int i = 0; i < PATTERN_WORDS; i++)
        in[i] = (float)(next_random(&state) % 8001) / 1000 - 4;
    cl_mem inputs = make_buffer(sizeof in, in), outputs = make_buffer(sizeof in, in);
    cl_kernel kernel = make_kernel(program, "k");
    SET_ARGS(kernel, ARG(outputs), ARG(inputs), ARG(n));
    /* The layers above the first are idle. They make the launch wait for specialised code. */
    launch_range(kernel, 3, (size_t[]){2 * group[0], 2 * group[1], LAYERS},
                 (size_t[]){group[0], group[1], 1});
    read_buffer(outputs, out, sizeof in);
}

static bool check_kernel(const struct pattern *pattern, uint64_t seed, const char *remark)
{
    uint64_t state = seed;
    size_t sizes = 0;
    while (sizes < BT_COUNT(pattern->groups) && pattern->groups[sizes][0])
        sizes++;
    const size_t *group = pattern->groups[seed % BT_MAX(sizes, 1)];

    struct bt_buffer source = {0};
    bt_buffer_printf(&source,
                     "#define X %zu\n#define Y %zu\n%s\n"
                     "kernel __attribute__((reqd_work_group_size(X, Y, 1)))\n"
                     "void k(global float *restrict out, global const float *restrict in, int n) {"
                     "if (get_group_id(2)) return;",
                     group[0], group[1], pattern->preamble);
    expand(pattern->body, &state, &source);
    bt_buffer_printf(&source, "}");
    cl_program oracle = build_program(source.data, "-w -cl-std=CL3.0 -cl-opt-disable");
    cl_program program =
        build_program(source.data, "-w -cl-std=CL3.0 -baton-vector -baton-explain");
    for (int i = 0; i < RUNS; i++) {
        static uint32_t expected[PATTERN_WORDS], got[PATTERN_WORDS];
        cl_int n = i == 0 ? 32 : (cl_int)(next_random(&state) % MAX_N);
        run(oracle, group, n, (float *)expected);
        run(program, group, n, (float *)got);
        if (memcmp(got, expected, sizeof got) != 0)
            cr_assert_fail("seed %d is wrong for n = %d:\n%s", (int)seed, n, source.data);
    }
    bt_buffer_free(&source);

    static char log[1 << 14];
    CL_OK(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return strstr(log, remark) != NULL;
}

unsigned check_pattern(const struct pattern *pattern, unsigned count, const char *remark)
{
    const char *more = getenv("BATON_TEST_SEEDS");
    unsigned remarks = 0;
    for (uint64_t seed = 0; seed < (more ? strtoul(more, NULL, 10) : count); seed++)
        remarks += check_kernel(pattern, seed, remark);
    return remarks;
}
