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
