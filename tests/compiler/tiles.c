/* Kernels that fill a tile by one numbering of their work-items, and use it by another. */
#include "compiler/patterns.h"

TestSuite(tiles, .init = open_device, .fini = close_device, .timeout = 600);

#define IDS                                                                                        \
    "int x = get_local_id(0), y = get_local_id(1), g = get_group_id(0) + 2 * get_group_id(1);"     \
    "$< volatile $| $> $< int $| uint $> id = $< x + X * y $| y + Y * x $>;"

Test(tiles, are_filled_by_lanes_of_their_own)
{
    const struct pattern staging = {
        "",
        IDS
        "local float4 tile[2 * X * Y]; float4 sum = 0, other = 1;"
        "global const float4 *rows = (global const float4 *)in;"
        "for (int step = 0; step < n % 4; step++) {"
        "    $< tile[id] = rows[step * 64 + id / 8 * 40 + id % 8];"
        "    $| tile[id] = rows[step + id % 16 * 9 + id / 16] * 2;"
        "    $| tile[x + X * y] = rows[n + y * 70 + x]; $| tile[x * Y + y] = rows[x * 70 + y]; $>"
        "    tile[X * Y + id] = $< rows[id + g] $| rows[id * 7 % 500] $| rows[id + g] $| sum $>;"
        "    barrier(CLK_LOCAL_MEM_FENCE);"
        "    for (int j = 0; j < min(n, 7); j++) {"
        "        $< sum += tile[j * Y + y] * tile[X * Y + x].y; $| sum.x += tile[j * X + x].w;"
        "        $| sum.zw -= tile[j * Y + y].xy; other += tile[X * Y + j].x; $>"
        "    }"
        "    barrier(CLK_LOCAL_MEM_FENCE);"
        "}"
        "vstore4(sum + other, g * X * Y + x + X * y, out);",
        {{8, 16}, {16, 16}, {8, 8}, {32, 8}, {12, 20}, {8, 32}}};
    cr_expect_gt(check_pattern(&staging, 18, "of its own"), 0);
}

#define CUT                                                                                        \
    "$< id % 16 $| id / 16 $| (id & 31) $| (id >> 5) $| id / 8 * 2 $| (id & 6) $| id % 64 / 4 $|"  \
    "   (id ^ 1) $| (id | 7) $| (id + n) % 16 $| (id + 32 * n) % 32 $| (id * 4 & 60) $|"           \
    "   ((id ^ n) & 15) $| (id & n) $| (id + 8) / 16 $| (get_local_id(0) & 15) $>"

Test(tiles, ids_that_are_cut_into_rows_and_columns_keep_their_values)
{
    const struct pattern cuts = {"",
                                 IDS "float sum = in[" CUT "* 70 +" CUT "] +" CUT ";"
                                     "if (" CUT "< n) sum += in[" CUT "+ n];"
                                     "$< barrier(CLK_LOCAL_MEM_FENCE); $| $>"
                                     "for (int j =" CUT "; j < 20; j += 8) sum += in[j * 33 +" CUT
                                     "];"
                                     "out[g * X * Y + x + X * y] = sum;",
                                 {{64, 1}, {8, 16}, {16, 4}, {2, 32}, {24, 3}, {128, 1}, {4, 4}}};
    check_pattern(&cuts, 21, "lanes");
}
