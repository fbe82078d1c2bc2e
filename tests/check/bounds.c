/* What a GPU checks too. */
#include "check/rig.h"

#include <string.h>

CL_SUITE(bounds);

Test(bounds, a_write_past_the_end_stops_before_it_is_made)
{
    cl_kernel kernel = checked_kernel("", "\nout[i + n] = 7;", "");
    int words[2 * ITEMS] = {0};
    cl_mem whole = make_buffer(sizeof words, words);
    cl_mem half = KEEP(CL_MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                               &(cl_buffer_region){0, sizeof words / 2}));
    SET_ARGS(kernel, ARG(half));
    EXPECT_FAULT(kernel, 1, "k.cl:2", 63, "write of 4 bytes at offset 256 of `out`, which has 256");
    EXPECT_FAULT(kernel, -1, "k.cl:2", 0, "write of 4 bytes at offset -4 of `out`, which has 256");
    EXPECT_CORRECT(kernel, 0);

    read_buffer(whole, words, sizeof words);
    for (int i = 0; i < 2 * ITEMS; i++)
        cr_assert_eq(words[i], i < ITEMS ? 7 : 0);
}

Test(bounds, arrays_of_every_space_have_their_own)
{
    cl_kernel kernel = checked_kernel(
        "constant short primes[3] = {2, 3, 5}; global long sums[2];",
        "local char tile[GROUP]; int own[4] = {1, 2, 3, 4}, over = i == 40 ? n : 0;\n"
        "tile[l + 24 * (over == 1)] = 1;\n"
        "scratch[l + 24 * (over == 2)] = 1;\n"
        "out[i] = own[3 + (over == 3)];\n"
        "out[i] += primes[2 + (over == 4)];\n"
        "out[i] += table[i + 24 * (over == 5)];\n"
        "out[i] += sums[1 + (over == 6)];\n"
        "if (over == 7) own[4] = 0;\n"
        "if (over == 8) out[i] = primes[3];",
        "-DGROUP=32 -cl-std=CL3.0");
    EXPECT_CORRECT(kernel, 0);
    EXPECT_FAULT(kernel, 1, "k.cl:2", 40, "write of 1 byte at offset 32 of `tile`, which has 32");
    EXPECT_FAULT(kernel, 2, "k.cl:3", 40,
                 "write of 4 bytes at offset 128 of `scratch`, which has 128");
    EXPECT_FAULT(kernel, 3, "k.cl:4", 40, "read of 4 bytes at offset 16 of `own`, which has 16");
    EXPECT_FAULT(kernel, 4, "k.cl:5", 40, "read of 2 bytes at offset 6 of `primes`, which has 6");
    EXPECT_FAULT(kernel, 5, "k.cl:6", 40,
                 "read of 4 bytes at offset 256 of `table`, which has 256");
    EXPECT_FAULT(kernel, 6, "k.cl:7", 40, "read of 8 bytes at offset 16 of `sums`, which has 16");
    EXPECT_FAULT(kernel, 7, "k.cl:8", 40, "write of 4 bytes at offset 16 of `own`, which has 16");
    EXPECT_FAULT(kernel, 8, "k.cl:9", 40, "read of 2 bytes at offset 6 of `primes`, which has 6");
}

Test(bounds, built_ins_and_copies_are_checked_at_their_call)
{
    cl_kernel kernel =
        checked_kernel("struct pair { int a, b; };",
                       "int over = i == 5 ? n : 0; float part[1];\n"
                       "int sum = vload4(15, in + (over == 1)).w;\n"
                       "atomic_add(out + 63 + (over == 2), sum);\n"
                       "sum += fract(sum * 0.3f, part + (over == 3));\n"
                       "if (i == 5) ((global struct pair *)out)[1] = ((global struct pair *)in)[31 "
                       "+ (over == 4)];\n"
                       "event_t copy = async_work_group_copy(scratch, in + 32 + (n == 5), 32, 0);\n"
                       "wait_group_events(1, &copy); atomic_add(out, sum + scratch[l]);",
                       "");
    EXPECT_CORRECT(kernel, 0);
    EXPECT_FAULT(kernel, 1, "k.cl:2", 5, "read of 16 bytes at offset 244 of `in`, which has 256");
    EXPECT_FAULT(kernel, 2, "k.cl:3", 5,
                 "atomic write of 4 bytes at offset 256 of `out`, which has 256");
    EXPECT_FAULT(kernel, 3, "k.cl:4", 5, "write of 4 bytes at offset 4 of `part`, which has 4");
    EXPECT_FAULT(kernel, 4, "k.cl:5", 5, "read of 8 bytes at offset 256 of `in`, which has 256");
    const char *text = outcome_of(enqueue_with(kernel, 5)); /* of either group */
    cr_assert(strstr(text, "k.cl:6: ") == text &&
                  strstr(text, "): read of 4 bytes at offset 256 of `in`, which has 256"),
              "%s", text);
}

Test(bounds, a_pointer_keeps_its_object_through_choices_calls_and_memory)
{
    cl_kernel kernel = checked_kernel(
        "__attribute__((noinline)) int last(const int *p, int count) { return p[count - 1]; }\n"
        "int sum(const int *p, int count) { return count ? *p + sum(p + 1, count - 1) : 0; }",
        "int own[2] = {i, l}, over = i == 9 ? n : 0; scratch[l] = 1; "
        "barrier(CLK_LOCAL_MEM_FENCE);\n"
        "out[i] = last(own, 2 + (over == 1)) + last(in, 64 + (over == 2));\n"
        "out[i] += sum(scratch + 30, 2 + (over == 3));\n"
        "const int *list[] = {own, scratch, in}, *either = i & 1 ? (int *)table_end : own;\n"
        "out[i] += either[1 + (over == 4)];\n"
        "out[i] += list[i % 3][1 + (over == 5)] + list[(i + 2) % 3][1 + 63 * (over == 6)];\n"
        "out[i] += *(global int *)((size_t)(in + 63) + 4 * (over == 7) + 3 & ~3);",
        "-cl-std=CL3.0 -Dtable_end=(in+62)");
    EXPECT_CORRECT(kernel, 0);
    EXPECT_FAULT(kernel, 1, "k.cl:101", 9, "read of 4 bytes at offset 8 of `own`, which has 8");
    EXPECT_FAULT(kernel, 2, "k.cl:101", 9, "read of 4 bytes at offset 256 of `in`, which has 256");
    EXPECT_FAULT(kernel, 3, "k.cl:102", 9,
                 "read of 4 bytes at offset 128 of `scratch`, which has 128");
    EXPECT_FAULT(kernel, 4, "k.cl:5", 9, "read of 4 bytes at offset 256 of `in`, which has 256");
    EXPECT_FAULT(kernel, 5, "k.cl:6", 9, "read of 4 bytes at offset 8 of `own`, which has 8");
    EXPECT_FAULT(kernel, 6, "k.cl:6", 9, "read of 4 bytes at offset 256 of `in`, which has 256");
    EXPECT_FAULT(kernel, 7, "k.cl:7", 9, "read of 4 bytes at offset 256 of `in`, which has 256");
}

Test(bounds, null_misalignment_and_read_only_memory_are_told_apart)
{
    cl_kernel kernel = checked_kernel("",
                                      "global int *unset; if (i != 2) return;\n"
                                      "if (n == 1) out[i] = 1;\n"
                                      "if (n == 2) *unset = 1;\n"
                                      "if (n >= 4) scratch[0] = ((global int4 *)(in + n))->y;\n"
                                      "if (n == 3) in[i] = 1;",
                                      "");
    EXPECT_CORRECT(kernel, 1);
    SET_ARGS(kernel, ARG((cl_mem)NULL));
    EXPECT_CORRECT(kernel, 0);
    EXPECT_FAULT(kernel, 1, "k.cl:2", 2, "write of 4 bytes at offset 8 of `out`, which is NULL");
    EXPECT_FAULT(kernel, 2, "k.cl:3", 2, "write of 4 bytes at offset 0 of NULL");
    EXPECT_FAULT(kernel, 3, "k.cl:5", 2,
                 "write of 4 bytes at offset 8 of `in`, which is read-only");
    EXPECT_CORRECT(kernel, 4);
    EXPECT_FAULT(kernel, 5, "k.cl:4", 2,
                 "misaligned read of 16 bytes at offset 20 of `in`, not at a multiple of 16");
}

Test(bounds, a_shared_pointer_may_reach_all_of_its_allocation)
{
    cl_kernel kernel = checked_kernel("", "out[i + n] = i;", "");
    int *allocations[] = {make_shared(ITEMS * sizeof(int)),
                          make_unified(CL_MEM_TYPE_DEVICE_INTEL, ITEMS * sizeof(int))};
    for (size_t i = 0; i < BT_COUNT(allocations); i++) {
        int *middle = allocations[i] + 16;
        CL_OK(i ? EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, middle)
                : clSetKernelArgSVMPointer(kernel, 0, middle));
        EXPECT_CORRECT(kernel, -16);
        EXPECT_FAULT(kernel, -17, "k.cl:1", 0,
                     "write of 4 bytes at offset -4 of `out`, which has 256");
        EXPECT_FAULT(kernel, -15, "k.cl:1", 63,
                     "write of 4 bytes at offset 256 of `out`, which has 256");
    }
}

static cl_mem make_image(cl_mem_flags flags, size_t width, size_t height)
{
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    return KEEP(CL_MAKE(clCreateImage, cl.context, flags, &(cl_image_format){CL_R, CL_FLOAT},
                        &shape, NULL));
}

Test(bounds, an_image_has_them_where_no_sampler_says_what_lies_beyond)
{
    cl_kernel kernel = build_kernel(
        "#line 1 \"k.cl\"\n"
        "constant sampler_t none = CLK_ADDRESS_NONE, clamped = CLK_ADDRESS_CLAMP;\n"
        "kernel void k(read_write image2d_t to, read_only image2d_t from, int n) {\n"
        "int x = get_global_id(0); float4 sum = read_imagef(from, clamped, (int2)(x + 9, -1));\n"
        "sum += read_imagef(from, (int2)(x + (n == 1), 0));\n"
        "sum += read_imagef(from, none, (float2)(x - 0.5f * (n == 2), 1.9f));\n"
        "if (x == 7) write_imagef(to, (int2)(x, n), sum); }",
        "-baton-check -cl-std=CL3.0");
    SET_ARGS(kernel, ARG(make_image(0, ITEMS, 4)), ARG(make_image(0, ITEMS, 2)));
    EXPECT_CORRECT(kernel, 3);
    EXPECT_FAULT(kernel, 1, "k.cl:4", 63, "read at (64, 0) of `from`, which has 64 by 2 pixels");
    EXPECT_FAULT(kernel, 2, "k.cl:5", 0, "read at (-1, 1) of `from`, which has 64 by 2 pixels");
    EXPECT_FAULT(kernel, 4, "k.cl:6", 7, "write at (7, 4) of `to`, which has 64 by 4 pixels");
    SET_ARGS(kernel, ARG(make_image(CL_MEM_READ_ONLY, ITEMS, 4)));
    EXPECT_FAULT(kernel, 3, "k.cl:6", 7, "write at (7, 3) of `to`, which is read-only");
}
