/* Runs one kernel in each way that code is generated, and checks each against the host's answer.
 *
 * The kernel is `kernel void k(global int *out, global const int *in)`, where in[i] is INPUT(i) and
 * `out` starts as UNTOUCHED.
 */
#pragma once

#include "support/support.h"

#define INPUT(i) ((int)((unsigned)(i) * 2654435761u >> 20))

enum { PATH_INPUTS = 1 << 14, UNTOUCHED = -77 };

/* What out[id] must be. */
typedef int expectation(int id, int local_size);

/* Tries groups of each size in `sizes`, which ends with 0: on the scalar path, on the vector path,
 * and on the vector path for that size alone. `body` may use id, lid and size. */
void check_paths(const char *preamble, const char *body, const int *sizes, expectation *expected);

#define SIZES(...) ((const int[]){__VA_ARGS__, 0})

/* The build log of `source` with -baton-explain. It lasts until the next call. */
const char *explain(const char *source);

/* Likewise, of a build that must fail. */
const char *failed_build_log(const char *source, const char *options);
