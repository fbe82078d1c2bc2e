/* Code that is special to the GPU, where the compiler's own tests have no kernel like it. */
#include "gpu/rig.h"

GPU_SUITE(gpu_code, open_gpu);

/* The last vectors end with the buffer. */
Test(gpu_code, loads_short_elements_at_every_alignment)
{
    enum { BYTES = 64, STARTS = BYTES - 15 };
    cl_uchar bytes[BYTES];
    cl_int wrong = 0;
    fill_random(bytes, sizeof bytes, 5);
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(global const uchar *in, global int *wrong) {
            global const uchar *p = in + get_global_id(0);
            global const ushort *q = (global const ushort *)in + get_global_id(0) / 2;
            uchar16 many = vload16(0, p);
            uchar4 few = vload4(3, p);
            ushort8 wide = vload8(0, q);
            for (int i = 0; i < 16; i++)
                if (many[i] != ((volatile global const uchar *)p)[i] ||
                    few[i % 4] != many[12 + i % 4] ||
                    wide[i / 2] != ((volatile global const ushort *)q)[i / 2])
                    atomic_inc(wrong);
        }
    ), "");
    cl_mem count = make_buffer(sizeof wrong, &wrong);
    SET_ARGS(kernel, ARG(make_buffer(sizeof bytes, bytes)), ARG(count));
    launch(kernel, STARTS, 0);
    cr_assert_eq(first_word(count), 0);
}

/* The driver merges a warp's additions if it believes that all its threads add the same. */
Test(gpu_code, tells_apart_what_holders_of_a_lock_have_read)
{
    enum { ITEMS = 192 };
    cl_uint words[3];
    cl_kernel kernel = build_kernel(SOURCE(
        kernel void k(global uint *p) {
            while (atomic_exchange_explicit((global atomic_uint *)p, 1, memory_order_acquire)) {}
            uint ticket = p[1]++;
            atomic_store_explicit((global atomic_uint *)p, 0, memory_order_release);
            barrier(CLK_GLOBAL_MEM_FENCE);
            atomic_add(p + 2, ticket);
        }
    ), "-cl-std=CL3.0");
    cl_mem buffer = make_buffer(sizeof words, NULL);
    SET_ARGS(kernel, ARG(buffer));
    launch(kernel, ITEMS, 64);
    read_buffer(buffer, words, sizeof words);
    cr_assert_eq(words[2], ITEMS * (ITEMS - 1) / 2);
}

/* Where the numbers are multiples of 4, another version of the code runs, with wider accesses. */
Test(gpu_code, walks_rows_of_every_length_and_offset)
{
    enum { ROWS = 2048, MOST = 13, WORDS = (ROWS + 1) * MOST };
    static cl_uint in[WORDS], out[WORDS];
    fill_random(in, sizeof in, 5);
    cl_mem from = make_buffer(sizeof in, in), to = make_buffer(sizeof out, NULL);
    cl_kernel kernel = build_kernel(
        SOURCE(kernel void k(global uint *out, global const uint *in, int length, long offset) {
            int row = get_global_id(0) * length;
            uint sum = 0;
            for (int i = 0; i < length; i++)
                sum = sum * 3 + in[offset + row + i];
            vstore4(sum + (uint4)(0, 1, 2, 3), 0, out + row);
        }),
        "");
    for (cl_int length = 4; length < MOST; length++) {
        for (cl_long offset = 0; offset <= 4; offset += 2) {
            SET_ARGS(kernel, ARG(to), ARG(from), ARG(length), ARG(offset));
            launch(kernel, ROWS, 64);
            read_buffer(to, out, sizeof out);
            for (int row = 0; row < ROWS * length; row += length) {
                cl_uint sum = 0;
                for (int i = 0; i < length; i++)
                    sum = sum * 3 + in[offset + row + i];
                for (cl_uint i = 0; i < 4; i++)
                    if (out[row + i] != sum + i)
                        cr_assert_fail("rows of %d from %ld, word %u", length, offset, row + i);
            }
        }
    }
}

/* The scalar lies in a word that has been loaded for the vector, or in the next one. */
Test(gpu_code, loads_a_byte_after_a_vector_of_them)
{
    enum { STARTS = 8 };
    cl_uchar bytes[STARTS + 4], got[STARTS][8];
    fill_random(bytes, sizeof bytes, 5);
    cl_kernel kernel = build_kernel(SOURCE(kernel void k(global uchar8 *out, global uchar *in) {
        global uchar *p = in + get_global_id(0);
        out[get_global_id(0)] = (uchar8)(vload4(0, p), (uchar4)p[4]);
    }), "");
    cl_mem out = make_buffer(sizeof got, NULL);
    SET_ARGS(kernel, ARG(out), ARG(make_buffer(sizeof bytes, bytes)));
    launch(kernel, STARTS, 0);
    read_buffer(out, got, sizeof got);
    for (int i = 0; i < STARTS; i++)
        cr_assert_arr_eq(got[i], bytes + i, 5, "from byte %d", i);
}

/* The driver would take the constant into the product's factor, which the loop does not change. */
Test(gpu_code, multiplies_the_upper_half_of_a_product)
{
    cl_char bytes[8];
    cl_uint words[sizeof bytes] = {0x12345678}, factor = words[0];
    fill_random(bytes, sizeof bytes, 5);
    cl_kernel kernel = build_kernel(SOURCE(kernel void k(global uint *p, global char *in, int n) {
        uint factor = p[get_global_id(0)];
        for (int i = 0; i < n; i++) {
            p[i] = mul_hi((uint)in[i], factor) * 0x9e3779b1u;
            barrier(CLK_GLOBAL_MEM_FENCE);
        }
    }), "");
    cl_mem buffer = make_buffer(sizeof words, words);
    SET_ARGS(kernel, ARG(buffer), ARG(make_buffer(sizeof bytes, bytes)), ARG((cl_int)sizeof bytes));
    launch(kernel, 1, 1);
    read_buffer(buffer, words, sizeof words);
    for (size_t i = 0; i < sizeof bytes; i++)
        cr_assert_eq(words[i], (cl_uint)((cl_ulong)(cl_uint)bytes[i] * factor >> 32) * 0x9e3779b1U);
}

/* The load after the release gives the driver a reason to move that behind the barrier's wait. */
Test(gpu_code, releases_a_lock_before_a_barrier)
{
    enum { ITEMS = 64 };
    cl_uint words[ITEMS];
    for (cl_uint i = 0; i < ITEMS; i++)
        words[i] = i;
    cl_kernel kernel = build_kernel(SOURCE(kernel void k(global uint *sum, global const uint *in) {
        local atomic_uint lock;
        local uint counter;
        if (get_local_id(0) == 0) {
            atomic_init(&lock, 0);
            counter = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        while (atomic_exchange_explicit(&lock, 1, memory_order_acquire)) {}
        uint ticket = counter++;
        atomic_store_explicit(&lock, 0, memory_order_release);
        ticket = in[ticket] % 200;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(sum, ticket);
    }), "-cl-std=CL3.0");
    cl_mem sum = make_buffer(sizeof(cl_uint), NULL);
    SET_ARGS(kernel, ARG(sum), ARG(make_buffer(sizeof words, words)));
    ASSERT_ENDS(enqueue(cl.queue, kernel, ITEMS, ITEMS), CL_COMPLETE);
    cr_assert_eq(first_word(sum), ITEMS * (ITEMS - 1) / 2);
}

/* An unrolled loop leaves rounds over for a second one, and that for a third. */
Test(gpu_code, runs_each_round_of_a_tight_loop_once)
{
    enum { ITEMS = 70 };
    cl_uint words[ITEMS], got[ITEMS], want = 1;
    fill_random(words, sizeof words, 5);
    cl_kernel kernel = build_kernel(SOURCE(kernel void k(global uint *out, global const uint *in) {
        uint hash = 1;
        for (int i = 0; i < get_global_id(0); i++)
            hash = hash * 31 + in[i];
        out[get_global_id(0)] = hash;
    }), "");
    cl_mem out = make_buffer(sizeof got, NULL);
    SET_ARGS(kernel, ARG(out), ARG(make_buffer(sizeof words, words)));
    launch(kernel, ITEMS, 0);
    read_buffer(out, got, sizeof got);
    for (size_t i = 0; i < ITEMS; want = want * 31 + words[i++])
        cr_assert_eq(got[i], want, "after %zu rounds", i);
}
