/* Measures a floating-point built-in against a reference in long double. */
#pragma once

#include "evaluate.h"

#include <math.h>

struct function {
    const char *expression; /* as for evaluate() */
    long double (*reference)(long double x, long double y);
    double ulps;  /* the limit; 0 asks for correct rounding */
    double scale; /* besides all bit patterns, x is sampled densely up to this magnitude */
    enum { NO_Y, REAL_Y, INTEGER_Y } y;
    bool any_zero;           /* the sign of a zero result is not prescribed */
    bool has_negative_zeros; /* for x < 0, a result below 1 is measured in the ULPs of 1 */
};

/* Each of these checks special values, their neighbours and seeded samples. */
void check_float(const struct function *function, unsigned width);
void check_double(const struct function *function, unsigned width);

/* Checks every half as x. No function may err by much more than rounding does. */
void check_half(const struct function *function);

/* Checks these arguments, as doubles and rounded to floats. `y` is optional. */
void check_at(const struct function *function, size_t count, const double *x, const double *y);
