/* Lanes along a work-item's own loop. Every bit must be as it is without them. */
#include "compiler/patterns.h"

TestSuite(own_loops, .init = open_device, .fini = close_device, .timeout = 600);

#define REMARK "side by side"
#define START                                                                                      \
    "int g = get_group_id(0) + 2 * get_group_id(1); global float *own = out + 1024 * g + 256;"     \
    "float s = $< 0 $| -0.0f $| in[g] $>, t = 1; float4 v = 0; double d = 0;"                      \
    "uint bits = as_uint(in[g]) * 2654435761u;"
#define LOOP                                                                                       \
    "$< for (int j = 0; j < n; j++) $| for (uint j = 0; j < 32; j++) $|"                           \
    "   for (int j = n; j > 0; j--) $| for (long j = 3; j <= n; j += 2) $>"
#define VALUE                                                                                      \
    "$< in[j] $| in[3 * j + g] $| in[(j * j) & 255] $| (in[j] * in[j + 1]) $| fabs(in[j]) $>"
#define TEST "$< in[j + 7] > 0 $| in[j] > 3.9f $| j % 3 $| bits & 1 $| n > 40 $| j != g $>"
#define FINISH "own[-1] = s; own[-2] = t; own[-3] = d; vstore4(v, 0, own - 8);"

#define ADD                                                                                        \
    "$< s += " VALUE "; $| s -= " VALUE "; $| s += " VALUE " * in[j + 9]; $| t = " VALUE " + t;"   \
    "$| v.xyz -= vload3(j, in); $| d += " VALUE "; $| s = in[j] > 0 ? s + " VALUE " : s; $>"
#define STATEMENT                                                                                  \
    "$<" ADD "$| if (" TEST ")" ADD "$| if (" TEST ") {" ADD "if (" TEST ")" ADD "} else" ADD "$>"

Test(own_loops, sums_get_their_terms_in_order)
{
    const struct pattern sums = {
        "", START LOOP "{" STATEMENT STATEMENT "$< bits >>= 1; $| $>}" FINISH, {{1, 1}}};
    cr_expect_gt(check_pattern(&sums, 16, REMARK), 12);
}

Test(own_loops, what_is_more_than_a_sum_stays_right)
{
    const struct pattern others = {
        "",
        START LOOP
        "{" STATEMENT "$< if (s > 2) t += 1; $| own[j] = s; $| s = in[j] - s; $| s += s;"
        "$| if (in[j] > 3.5f) s = 0; $| t = s; $| if (in[j] > 3.8f) break; $| s += t; t += 1;"
        "$| bits = bits * 3 + 1; $| t = in[j]; $| s = s * 0.5f + 1; $>}" FINISH,
        {{1, 1}}};
    check_pattern(&others, 16, REMARK);
}

#define PLACE                                                                                      \
    "own[$< j $| j $| j + 1 $| 2 * j $| 2 * j + 1 $| j + 100 $| j + 15 $| j / 2 $| 5 $| 90 - j "   \
    "$>]"

Test(own_loops, rounds_that_meet_in_memory_keep_their_order)
{
    const struct pattern stores = {"",
                                   START LOOP "{ s += " VALUE "; if (" TEST ")" PLACE "= $<" PLACE
                                              "$| in[j] $> + 1;"
                                              "$< t += " PLACE "; $| $| $>}" FINISH,
                                   {{1, 1}}};
    unsigned vectorised = check_pattern(&stores, 24, REMARK);
    cr_expect_gt(vectorised, 0);
}

Test(own_loops, local_records_keep_their_fields)
{
    const struct pattern records = {
        "typedef struct { float x, y; int tag; float rest[2]; } record;",
        START "local record r[82];"
              "for (int j = 0; j < 82; j++) {"
              "    r[j].x = in[j]; r[j].y = in[j + 90]; r[j].tag = j * 5 % 81;"
              "    r[j].rest[0] = j; r[j].rest[1] = -j;"
              "}" LOOP "{"
              "    if (r[j].x > 0) s += r[$< j $| j + 1 $| 81 - j $| r[j].tag $| 7 $>].y;"
              "    $< r[j].rest[1] += r[j].x; $| r[j + 1].x += 1; $| t += r[j].rest[n & 1];"
              "    $| v.xy += vload2(0, &r[j].x); $| r[81 - j].rest[0] = j; $>"
              "}"
              "for (int j = 1; j <= 82; j++)"
              "    own[j] = r[j - 1].x + r[j - 1].rest[0] + r[j - 1].rest[1];" FINISH,
        {{1, 1}}};
    cr_expect_gt(check_pattern(&records, 16, REMARK), 4);
}
