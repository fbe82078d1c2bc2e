#include "accuracy.h"

#include <criterion/logging.h>
#include <float.h>
#include <limits.h>
#include <string.h>

#ifndef SAMPLES
#define SAMPLES (48 * 1024)
#endif

struct precision {
    const char *type;
    int digits, min_exponent, max_exponent;
};

static const struct precision half = {"half", CL_HALF_MANT_DIG, CL_HALF_MIN_EXP, CL_HALF_MAX_EXP};
static const struct precision single = {"float", FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP};
static const struct precision twice = {"double", DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP};

union values {
    _Float16 halves[HALF_COUNT];
    float floats[SAMPLES];
    double doubles[SAMPLES];
    int ints[SAMPLES + HALF_COUNT];
};

static double get(const struct precision *p, const union values *values, size_t i)
{
    return p == &half ? values->halves[i] : p == &single ? values->floats[i] : values->doubles[i];
}

static void put(const struct precision *p, union values *values, size_t i, double value)
{
    if (p == &single)
        values->floats[i] = (float)value;
    else
        values->doubles[i] = value;
}

static double rounded(const struct precision *p, long double value)
{
    return p == &half ? (_Float16)value : p == &single ? (float)value : (double)value;
}

/* ---- Samples ---- */

enum { SPECIAL_COUNT = 32, VARIANTS = 4 }; /* itself, negated, and the numbers on either side */

static double special(const struct precision *p, size_t index)
{
    double least = ldexp(1, p->min_exponent - p->digits), normal = ldexp(1, p->min_exponent - 1);
    double greatest = p == &single ? FLT_MAX : DBL_MAX, whole = ldexp(1, p->digits);
    const double values[SPECIAL_COUNT] = {0,
                                          INFINITY,
                                          NAN,
                                          1,
                                          2,
                                          3,
                                          0.5,
                                          0.25,
                                          1.5,
                                          2.5,
                                          10,
                                          27,
                                          M_PI,
                                          M_PI_2,
                                          M_PI_4,
                                          M_SQRT2,
                                          M_SQRT1_2,
                                          least,
                                          3 * least,
                                          normal,
                                          greatest,
                                          whole,
                                          whole / 2,
                                          whole - 1,
                                          log(greatest),
                                          log(least),
                                          sqrt(greatest),
                                          sqrt(normal),
                                          0x1p31,
                                          log(greatest) + M_LN2,
                                          1e22,
                                          p->max_exponent};
    double value = rounded(p, values[index / VARIANTS % SPECIAL_COUNT]);
    if (index % VARIANTS < 2)
        return index % VARIANTS ? -value : value;
    double towards = index % VARIANTS == 2 ? INFINITY : -INFINITY;
    return p == &single ? nextafterf((float)value, (float)towards) : nextafter(value, towards);
}

/* From -1 to 1. */
static double uniform(uint64_t *state)
{
    return (double)(int64_t)next_random(state) * 0x1p-63;
}

static double sample(const struct precision *p, double scale, uint64_t *state)
{
    double u = uniform(state);
    int span = p->max_exponent - p->min_exponent + p->digits, few = next_random(state) % 40;
    switch (next_random(state) % 6) {
    case 0: return ldexp(u, p->max_exponent - (int)(next_random(state) % span));
    case 1: return ldexp(u, few - 12);
    case 2: return 1 + ldexp(u, -few);
    case 3: return rint(ldexp(u, few % 26)) * (few % 2 ? M_PI_2 : 0.5);
    case 4: return 2 * u;
    default: return scale * u;
    }
}

static int integer_sample(size_t index, uint64_t *state)
{
    static const int edges[] = {0, 1, -1, 2, -2, 3, -3, INT_MAX, INT_MIN, (1 << 24) + 1};
    if (index < BT_COUNT(edges))
        return edges[index];
    return (int)ldexp(uniform(state), next_random(state) % 12);
}

/* First every pair of special values, then random ones. */
static void fill(const struct precision *p, const struct function *f, union values *x,
                 union values *y)
{
    const size_t specials = SPECIAL_COUNT * VARIANTS;
    uint64_t state = 1;
    for (size_t i = 0; i < SAMPLES; i++) {
        bool is_special = i < (f->y == NO_Y ? specials : specials * specials);
        put(p, x, i, is_special ? special(p, i) : sample(p, f->scale, &state));
        if (f->y == INTEGER_Y)
            y->ints[i] = integer_sample(i / specials, &state);
        else
            put(p, y, i, is_special ? special(p, i / specials) : sample(p, f->scale, &state));
    }
}

/* ---- Errors ---- */

/* Infinite where an exact answer is prescribed and missed. */
static double error_in_ulps(const struct precision *p, const struct function *f, double x,
                            double got, long double exact)
{
    double nearest = rounded(p, exact);
    if (isnan(exact) || isnan(got))
        return isnan(exact) && isnan(got) ? 0 : INFINITY;
    if (exact == 0 || f->ulps == 0 || isinf(nearest))
        if (got == nearest)
            return f->any_zero || !signbit(got) == !signbit(nearest) ? 0 : INFINITY;
    if (exact == 0 || f->ulps == 0 || isinf(exact))
        return INFINITY;

    int exponent;
    frexpl(f->has_negative_zeros && x < 0 && fabsl(exact) < 1 ? 1 : exact, &exponent);
    long double value = isinf(got) ? copysignl(ldexpl(1, p->max_exponent), got) : got;
    return fabsl(ldexpl(value - exact, p->digits - BT_MAX(exponent, p->min_exponent)));
}

static union values x_values, y_values;

static void measure(const struct precision *p, const struct function *f, unsigned width,
                    size_t count)
{
    static union values results;
    EVALUATE(f->expression, count, {p->type, &results}, {p->type, &x_values},
             {f->y == INTEGER_Y ? "int" : p->type, &y_values}, .width = width);

    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        double a = get(p, &x_values, i),
               b = f->y == INTEGER_Y ? y_values.ints[i] : get(p, &y_values, i);
        long double exact = f->reference(a, b);
        double got = get(p, &results, i), error = error_in_ulps(p, f, a, got, exact);
        if (error > f->ulps)
            cr_assert_fail("%s of %u %s, x = %a, y = %a: %a, not %a (%.2f ulp)", f->expression,
                           width, p->type, a, b, got, (double)exact, error);
        worst = fmax(worst, error);
    }
    cr_log_info("%s, %u %s: %.2f ulp", f->expression, width, p->type, worst);
}

void check_float(const struct function *function, unsigned width)
{
    fill(&single, function, &x_values, &y_values);
    measure(&single, function, width, SAMPLES);
}

void check_double(const struct function *function, unsigned width)
{
    fill(&twice, function, &x_values, &y_values);
    measure(&twice, function, width, SAMPLES);
}

void check_half(const struct function *function)
{
    size_t count = fill_with_halves(x_values.halves);
    uint64_t state = 1;
    fill_with_partners(y_values.halves, count, 1);
    for (size_t i = 0; function->y == INTEGER_Y && i < count; i++)
        y_values.ints[i] = integer_sample(i % 31, &state);

    struct function closer = *function;
    closer.ulps = fmin(function->ulps, 0.501);
    measure(&half, &closer, 1, count);
}

void check_at(const struct function *function, size_t count, const double *x, const double *y)
{
    cr_assert_leq(count, SAMPLES);
    const struct precision *precisions[] = {&single, &twice};
    for (size_t p = 0; p < BT_COUNT(precisions); p++) {
        for (size_t i = 0; i < count; i++) {
            put(precisions[p], &x_values, i, x[i]);
            put(precisions[p], &y_values, i, y ? y[i] : 0);
        }
        measure(precisions[p], function, 1, count);
    }
}
