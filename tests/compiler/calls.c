/* Functions that are really called: marked noinline, large and often used, or recursive. */
#include "compiler/paths.h"

#include <CL/cl_ext_sched.h>
#include <sched.h>
#include <string.h>

CL_SUITE(calls);

#define APART "#define APART __attribute__((noinline))\n"

static int mixed(int id, int size)
{
    int x = INPUT(id), lid = id % size;
    int sum = x % 3 ? x + lid * 7 : -size;
    return sum + (x & 1 ? x + 1 + lid * 7 * (x % 3 != 2) - (x % 3 == 2) * (x + 1 + size) : 5) +
           (id % 3 ? id + lid * 7 : -size);
}

Test(calls, know_their_work_item_and_run_only_in_active_lanes)
{
    check_paths(APART SOURCE(
                    APART int lid_of(void) { return get_local_id(0); }
                    APART int f(int x) {
                        if (x % 3 == 0) return -(int)get_local_size(0);
                        return x + lid_of() * 7;
                    }
                ),
                "int x = in[id]; out[id] = f(x) + (x & 1 ? f(x + 1) : 5) + f(id);", SIZES(5, 37, 64),
                mixed);
}

static int swapped(int id, int size)
{
    (void)size;
    int x = INPUT(id);
    return (x + 3) * 2 - x + (x + 1 + 9) + x;
}

Test(calls, take_and_return_vectors_and_structs_by_value)
{
    check_paths(APART SOURCE(
                    typedef struct { char tag; int v[5]; } Record;
                    APART int4 turn(int4 v, float by) { return v.wzyx * (int)by; }
                    APART Record spoil(Record r) { r.v[1] += r.tag; r.v[0] = 0; return r; }
                ),
                SOURCE(
                    int x = in[id];
                    Record r = {9, {x, x + 1}}, s = spoil(r);
                    out[id] = turn((int4)(x, 1, 2, x + 3), 2.0f).x - x + s.v[1] + s.v[0] + r.v[0];
                ),
                SIZES(21, 64), swapped);
}

static int summed_from(int id, int size)
{
    (void)size;
    int sum = 0;
    for (int i = INPUT(id) % 5; i < 20; i++)
        sum += id + i;
    return sum;
}

/* Each of these makes another layout the right one for the array. */
Test(calls, reach_private_memory_through_pointers)
{
    static const char helpers[] = APART SOURCE(
        APART void fill(int *p, int n, int first) { for (int i = 0; i < n; i++) p[i] = first + i; }
        APART int sum(const int *p, int n) { return n ? *p + sum(p + 1, n - 1) : 0; }
        APART int sum_to(const int *p, const int *end) {
            int s = 0;
            while (p < end) s += *p++;
            return s;
        }
        APART int byte_at(const uchar *p) { return *p; }
        APART int *skip(int *p, int n) { return p + n; }
    );
#define FILLED "int a[20], n = in[id] % 5; fill(a, 20, id);"
    check_paths(helpers, FILLED "out[id] = sum(a + n, 20 - n);", SIZES(19, 32), summed_from);
    check_paths(helpers, FILLED "out[id] = sum_to(a + n, a + 20);", SIZES(19), summed_from);
    check_paths(helpers, FILLED "out[id] = sum(skip(a, n), 20 - n);", SIZES(19), summed_from);
    check_paths(helpers,
                FILLED "out[id] = sum(a + n, 20 - n) + byte_at((uchar *)a + 4 * n + 1) -"
                       "          (id + n >> 8);",
                SIZES(200), summed_from);
    check_paths(helpers, FILLED "out[id] = sum(a + n, 20 - n) + sum(in, 1);", SIZES(19),
                summed_from);
    check_paths(helpers, FILLED "barrier(CLK_LOCAL_MEM_FENCE); out[id] = sum(a + n, 20 - n);",
                SIZES(37), summed_from);
}

static int six_looks(int id, int size)
{
    return INPUT(id) + INPUT(3) + INPUT(2 * id) + INPUT(INPUT(id)) + INPUT(5000 - id) +
           (id % size ? INPUT(id - 1) : 0);
}

Test(calls, serve_more_shapes_of_arguments_than_they_have_forms)
{
    check_paths(APART "APART int at(global const int *p, int i) { return p[i]; }",
                "out[id] = at(in, id) + at(in, 3) + at(in + id, id) + at(in, in[id]) +"
                "          at(in + 5000, -id) + (lid ? at(in + id, -1) : 0);",
                SIZES(23, 64), six_looks);
}

static int neighbour(int id, int size)
{
    return INPUT(id - id % size + (id + 1) % size);
}

Test(calls, are_inlined_after_all_where_they_hold_a_barrier)
{
    check_paths(APART SOURCE(
                    APART void put(local int *tile, int x) { tile[get_local_id(0)] = x; }
                    APART int pass(local int *tile, int x) {
                        put(tile, x);
                        barrier(CLK_LOCAL_MEM_FENCE);
                        return tile[(get_local_id(0) + 1) % get_local_size(0)];
                    }
                ),
                "local int tile[64]; out[id] = pass(tile, in[id]);", SIZES(37), neighbour);
}

static int spaces(int id, int size)
{
    (void)id, (void)size;
    return 1233;
}

Test(calls, tell_address_spaces_apart_at_any_depth)
{
    check_paths(APART SOURCE(
                    APART int space(int *p) { return to_private(p) ? 3 : to_local(p) ? 2 : 1; }
                    APART int own(void) { int x; return space(&x); }
                    int deep(int n, int *p) { int x; return n ? deep(n - 1, &x) : space(p); }
                ),
                "local int l; out[id] = space(out) * 1000 + space(&l) * 100 + own() * 10 +"
                "                       deep(1 + id % 4, out);",
                SIZES(20), spaces);
}

static int sum_of_odd_lanes(int id, int size)
{
    int first = id - id % size % usual_sub_group_size(), sum = 0;
    for (int i = first; i < first + usual_sub_group_size(); i++)
        sum += INPUT(i) % 2;
    return INPUT(id) % 2 ? sum : 0;
}

Test(calls, keep_their_sub_group)
{
    check_paths(APART "APART int here(void) { return popcount(sub_group_ballot(1).x); }",
                "out[id] = in[id] % 2 ? here() : 0;", SIZES(32), sum_of_odd_lanes);
}

static int everyone_counted(int id, int size)
{
    (void)id;
    return size;
}

Test(calls, may_wait_for_a_lock)
{
    check_paths(APART SOURCE(
                    APART void try_lock(local int *lock, bool *got) { *got = !atomic_xchg(lock, 1); }
                    APART void lock(local int *lock) { while (atomic_xchg(lock, 1)) {} }
                ),
                SOURCE(
                    local int held, count;
                    held = count = 0;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (lid % 2)
                        lock(&held);
                    for (bool got = lid % 2; !got;)
                        try_lock(&held, &got);
                    mem_fence(CLK_LOCAL_MEM_FENCE);
                    count++;
                    mem_fence(CLK_LOCAL_MEM_FENCE);
                    atomic_xchg(&held, 0);
                    barrier(CLK_LOCAL_MEM_FENCE);
                    out[id] = count;
                ),
                SIZES(24), everyone_counted);
}

Test(calls, take_images_samplers_and_program_variables)
{
    cl_int pixels[2][2] = {{1, 2}, {30, 40}}, got[2];
    cl_mem images[2], out = make_buffer(sizeof got, NULL);
    for (int i = 0; i < 2; i++)
        images[i] = KEEP(CL_MAKE(
            clCreateImage, cl.context, CL_MEM_COPY_HOST_PTR,
            &(cl_image_format){CL_R, CL_SIGNED_INT32},
            &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 2}, pixels[i]));
    cl_kernel kernel = build_kernel(APART SOURCE(
        global int bonus = 500;
        const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE;
        APART int either(image1d_t image, sampler_t s, int x) { return read_imagei(image, s, x).x; }
        APART int first(image1d_t image) { return read_imagei(image, 0).x * 1000 + bonus; }
        kernel void k(global int *out, image1d_t a, image1d_t b) {
            int x = get_global_id(0);
            out[x] = either(a, edge, x) + either(b, edge, x + 1) + first(a);
        }
    ), "-cl-std=CL3.0 -baton-vector -g");
    SET_ARGS(kernel, ARG(out), ARG(images[0]), ARG(images[1]));
    launch(kernel, 2, 2);
    read_buffer(out, got, sizeof got);
    cr_expect_arr_eq(got, ((cl_int[]){1541, 1542}), sizeof got);
}

/* ---- Build time ---- */

#define TOWER                                                                                      \
    "#define LAYER(name, lower) uint name(uint x) { return lower(lower(lower(x) ^ 1) + 2); }\n"    \
    "#define LAYERS(a, b, c, lower) LAYER(a, lower) LAYER(b, a) LAYER(c, b)\n"                     \
    "uint f0(uint x) { return x * x + (x >> 3); }\n"                                               \
    "LAYERS(f1, f2, f3, f0) LAYERS(f4, f5, f6, f3) LAYERS(f7, f8, f9, f6)\n"

static unsigned layer(int depth, unsigned x)
{
    if (depth == 0)
        return x * x + (x >> 3);
    return layer(depth - 1, layer(depth - 1, layer(depth - 1, x) ^ 1) + 2);
}

static int ninth_layer(int id, int size)
{
    (void)size;
    return (int)layer(9, INPUT(id));
}

Test(calls, stay_calls_where_copies_would_multiply)
{
    check_paths(TOWER, "out[id] = f9(in[id]);", SIZES(20), ninth_layer);
    const char *log =
        explain(TOWER "LAYERS(g1, g2, g3, f9) LAYERS(g4, g5, g6, g3) LAYERS(g7, g8, g9, g6)"
                      "kernel void k(global uint *p) { p[get_global_id(0)] = g9(*p); }");
    cr_expect(strstr(log, "is called, not inlined") && (is_on_gpu() || strstr(log, " lanes")), "%s",
              log);
    log = explain(TOWER "kernel void k(global uint *p) { p[get_global_id(0)] = f3(*p); }");
    cr_expect_null(strstr(log, "is called"), "%s", log);
}

/* ---- Stopping ---- */

static void expect_cancelled(const char *source, const char *options)
{
    volatile cl_int *words = make_shared(2 * sizeof *words);
    cl_kernel kernel = build_kernel(source, options);
    CL_OK(clSetKernelArgSVMPointer(kernel, 0, (void *)words));
    cl_event done;
    CL_OK(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){16}, NULL, 0, NULL, &done));
    CL_OK(clFlush(cl.queue));
    while (!words[0])
        sched_yield();
    CL_OK(clCancelEvent(KEEP(done)));
    CL_OK(clFinish(cl.queue));
    cr_expect_eq(status_of(done), CL_CANCELLED_EXT);
    cr_expect_eq(words[1], 0, "the kernel went on after its call");
}

Test(calls, are_cancelled_in_a_loop_or_in_a_tree_of_calls)
{
#define CALLING(call) "kernel void k(global volatile int *p) { p[0] = 1; p[1] = 1 | " call "; }"
    static const char *const options[] = {"-baton-scalar", "-baton-vector", "-cl-opt-disable"};
    for (size_t i = 0; i < BT_COUNT(options); i++) {
        expect_cancelled(APART "APART int spin(int x) { while (x >= 0) x ^= 1; return x; }" CALLING(
                             "spin(get_global_id(0))"),
                         options[i]);
        expect_cancelled("uint tree(uint n, uint x) { return !n ? x : tree(n - 1, x) * 3 ^ tree(n "
                         "- 1, x + 1) / 5"
                         " ^ tree(n - 1, x * 7) / 9; }" CALLING("tree(20, get_global_id(0))"),
                         options[i]);
    }
}
