/* Kernels made at random from a pattern, each checked against itself with -cl-opt-disable.
 *
 * In a pattern, `$< a $| b $| c $>` stands for one of those pieces, which may nest. It is the body
 * of a kernel with the parameters `global float *out, global const float *in, int n`. `in` and
 * `out` start with PATTERN_WORDS numbers from -4 to 4, and `n` is 0 to 79. The kernel runs as two
 * by two groups of X by Y work-items.
 */
#pragma once

#include "support/support.h"

enum { PATTERN_WORDS = 1 << 14 };

struct pattern {
    const char *preamble, *body;
    size_t groups[8][2]; /* the sizes to choose from, up to an empty one */
};

/* Returns how many kernels had `remark` in their explanation. BATON_TEST_SEEDS replaces `count`. */
unsigned check_pattern(const struct pattern *pattern, unsigned count, const char *remark);
