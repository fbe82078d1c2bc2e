/* Kernels whose work-items read their neighbours' elements, or share a loop with other rows. */
#include "compiler/patterns.h"

TestSuite(stencils, .init = open_device, .fini = close_device, .timeout = 600);

#define IDS "int x = get_global_id(0), y = get_global_id(1), w = 2 * X;"

Test(stencils, rows_that_run_side_by_side_keep_their_own_results)
{
    const struct pattern product = {
        "",
        IDS "$< $| $| if (y >= n % 19 || x >= n) return; $| if (y % 3 == 1) return; $|"
            "   if (y & 1) out[8000 + y * w + x] = 2; $>"
            "float sum = $< 0 $| get_local_id(1) $| get_local_linear_id() $>; int best = 0;"
            "for (int i = 0; i < $< n $| n $| n + x % 3 $| n + y $>; i++) {"
            "    float term = $< in[y * 80 + i] * in[i * w + x] $| in[x * 80 + i] * in[i * w + y]"
            "        $| in[y * 80 + i] * in[x * 80 + i] $| in[y * w + min(x + i, w)] * in[i] $>;"
            "    $< sum += term; $| sum += term; $| if (y + i < 40) sum += term; $|"
            "       if (term > sum) { sum = term; best = i; } $| out[y * w + x] += term; $>"
            "}"
            "out[y * w + x] += sum + best;",
        {{16, 16}, {32, 8}, {64, 4}, {16, 2}, {20, 6}, {4, 16}, {8, 3}}};
    cr_expect_gt(check_pattern(&product, 30, "side by side"), 0);
}

#define AT                                                                                         \
    "y * 150 + $< clamp(x - 2, 0, n) $| min(x + 3, n) $| max(x - n % 9, 0) $| (x + n) % w $|"      \
    "   (x < 3 ? w - 3 + x : x - 3) $| (x + n & 63) $| clamp(x + n - 40, 0, w - 1) $>"

Test(stencils, loads_find_their_elements_at_any_border)
{
    const struct pattern borders = {
        "typedef struct __attribute__((packed)) { uint word; } unaligned;",
        IDS "$< $| if (x > n) return; $| if (x % 5 == 2) return; $>"
            "global const uchar *bytes = (global const uchar *)in + n % 4;"
            "out[y * w + x] = $< in[" AT "] $| bytes[" AT "] $| ((global short *)in)[" AT "] $|"
            "    (int)(((global ulong *)in)[" AT "] >> 48) $| ((global uchar4 *)in)[" AT "].w $|"
            "    (((global const unaligned *)bytes)[" AT "].word & 0xffff) $> + in[" AT "];",
        {{64, 1}, {16, 4}, {8, 2}, {37, 2}, {128, 1}, {4, 4}}};
    check_pattern(&borders, 30, "lanes");
}

Test(stencils, rows_that_take_turns_resume_where_they_were)
{
    const struct pattern columns = {
        "",
        IDS "$< $| $| $| if (x >= n) return; $| if (n % 3 == 1) return; $>"
            "float sum = y, kept[4] = {0}; int count = x; global const float *p = in + x;"
            "for (int i = 0; i < $< 5 * n $| 5 * n $| 200 $| 5 * n + y $>; i++) {"
            "    $< sum += in[i * 33 + x] * in[i + y]; $| sum += *p * y; p += 33; $|"
            "       for (int j = 0; j < n % 5; j++) sum += in[(i + j) * 32 + x] * y; $>"
            "    $< $| kept[(i + y) % 4] += sum; $| count += sum > 0; $| if (i == 3 * n) break; $|"
            "       if (sum > 200) break; $| out[y * w + x] += sum; $>"
            "}"
            "out[y * w + x] += sum + count + kept[n % 4];",
        {{16, 5}, {32, 7}, {20, 9}, {8, 8}, {4, 5}}};
    cr_expect_gt(check_pattern(&columns, 30, "take turns"), 0);
}

Test(stencils, elements_that_are_worked_out_apart_keep_their_places)
{
    const struct pattern elements = {
        "#define EACH(f) f(x, y) f(y, z) f(z, w) f(w, x)\n",
        "int id = get_global_id(1) * 2 * X + get_global_id(0);"
        "float4 a = vload4(id, in), c = vload4(id + n, in); float b = in[$< n $| id $>];"
        "for (int i = 0; i < n % 4; i++) {\n"
        "#define STEP(own, next) c.own = $< fma(a.own, b, c.own) $| c.own * a.own $| b - c.own $|"
        "    c.own - a.next $| (a.own + b) / 3 - c.own $| c.own + c.next $| c.own * a.x $>;\n"
        "    $< EACH(STEP) $| EACH(STEP) $| STEP(x, y) STEP(y, z) STEP(z, w) $|"
        "       STEP(x, y) STEP(y, z) STEP(z, w) c.w += a.w; $>"
        "}"
        "vstore4(c, id, out);",
        {{16, 2}, {7, 3}, {64, 1}}};
    cr_expect_gt(check_pattern(&elements, 20, "kept whole"), 0);
}

Test(stencils, a_prefetched_kernel_keeps_what_each_item_took_from_an_uneven_loop)
{
    const struct pattern uneven = {"",
                                   IDS "uint d = n;"
                                       "for (int i = 0; i < 2 + (x & 3); i++) { $< $| if (i < 2) "
                                       "barrier(CLK_LOCAL_MEM_FENCE); $> d = 3 * d ^ 9; }"
                                       "float term = in[y * w + x] + d;"
                                       "barrier(CLK_GLOBAL_MEM_FENCE);"
                                       "out[y * w + x] = term + d * 5;",
                                   {{8, 1}, {16, 4}, {64, 1}}};
    check_pattern(&uneven, 6, "lanes");
}
