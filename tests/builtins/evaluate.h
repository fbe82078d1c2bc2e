/* Evaluates an expression of OpenCL C over arrays. */
#pragma once

#include "support/support.h"

/* `type` is the name of a scalar type. */
struct column {
    const char *type;
    void *values;
};

/* result = expression, where the expression's x, y and z are `width` consecutive elements of those
 * columns that are given. It may name their types X, Y and Z and the result's R, paste its width to
 * a name with N(name), call convert_R, and use the variables `R r` and `N(int) n`. */
struct evaluation {
    const char *expression;
    size_t count; /* of elements in each column; a multiple of the width */
    struct column result, x, y, z;
    unsigned width;      /* 0 stands for 1 */
    const char *options; /* optional */
};

#define EVALUATE(...) evaluate(&(struct evaluation){.expression = __VA_ARGS__})
void evaluate(const struct evaluation *evaluation);

enum { HALF_COUNT = 1 << 16 };

/* With every half; or for the stand-in, which is slow, with a sample. Returns how many. */
size_t fill_with_halves(void *halves);

/* With random halves, many of them special. */
void fill_with_partners(void *halves, size_t count, uint64_t seed);
