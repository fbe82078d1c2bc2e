/* convert_*: every pair of types, with and without saturation, in every rounding mode. */
#include "rounding.h"

#define DEFINE(name, to, from, expression)                                                         \
    BUILTIN VEC(to) name(VEC(from) x)                                                              \
    {                                                                                              \
        return expression;                                                                         \
    }
#define NAME(to, suffix) JOIN3(convert_, VEC(to), suffix)

/* ---- To integers ---- */

#define WHOLE(x) (x)
#define WHOLE_rtz(x) (x)
#define WHOLE_rte(x) rint(x)
#define WHOLE_rtp(x) ceil(x)
#define WHOLE_rtn(x) floor(x)

#define SATURATE_INTEGER(from, to)                                                                 \
    INLINE VEC(to) saturate_##to(VEC(from) x)                                                      \
    {                                                                                              \
        VEC(from) low = (from)(LOWEST(to) > LOWEST(from) ? LOWEST(to) : LOWEST(from));             \
        VEC(from) high = (from)(HIGHEST(to) < HIGHEST(from) ? HIGHEST(to) : HIGHEST(from));        \
        x = AT_LEAST(x, low);                                                                      \
        return CAST(VEC(to), AT_MOST(x, high));                                                    \
    }

/* The first comparison turns a NaN into the lowest value. Where `from` cannot hold the highest,
 * that has been rounded up to the first number out of range. */
#define SATURATE_REAL(from, to)                                                                    \
    INLINE VEC(to) saturate_##to(VEC(from) x)                                                      \
    {                                                                                              \
        VEC(from) low = (from)LOWEST(to), high = (from)HIGHEST(to);                                \
        VEC(from) y = x > low ? x : low;                                                           \
        if (IS_SIGNED(to))                                                                         \
            y = x == x ? y : (VEC(from))0;                                                         \
        if (sizeof(to) < sizeof(from))                                                             \
            return CAST(VEC(to), y < high ? y : high);                                             \
        return CAST(VEC(to), y >= high) ? (VEC(to))(to)HIGHEST(to) : CAST(VEC(to), y);             \
    }

#define INTEGER_FROM_INTEGER_IN(mode, from, to)                                                    \
    DEFINE(NAME(to, mode), to, from, CAST(VEC(to), x))                                             \
    DEFINE(NAME(to, _sat##mode), to, from, saturate_##to(x))
#define INTEGER_FROM_INTEGER(from, to)                                                             \
    SATURATE_INTEGER(from, to)                                                                     \
    FOR_EACH_ROUNDING(INTEGER_FROM_INTEGER_IN, from, to)

/* For a small type. A GPU rounds and converts in one instruction, so there the limits come first.
 */
#define LIMIT(x, from, to)                                                                         \
    fmin(fmax(IS_SIGNED(to) ? (x == x ? x : (VEC(from))0) : x, (VEC(from))LOWEST(to)),             \
         (VEC(from))HIGHEST(to))

#define INTEGER_FROM_REAL_IN(mode, from, to)                                                       \
    DEFINE(NAME(to, mode), to, from, CAST(VEC(to), WHOLE##mode(x)))                                \
    DEFINE(NAME(to, _sat##mode), to, from,                                                         \
           sizeof(to) < 4 && __bt_is_gpu() ? CAST(VEC(to), WHOLE##mode(LIMIT(x, from, to)))        \
                                           : saturate_##to(WHOLE##mode(x)))
#define INTEGER_FROM_REAL(from, to)                                                                \
    SATURATE_REAL(from, to)                                                                        \
    FOR_EACH_ROUNDING(INTEGER_FROM_REAL_IN, from, to)

#define INTEGER_FROM_HALF_IN(mode, to)                                                             \
    DEFINE(NAME(to, mode), to, half, NAME(to, mode)(WIDEN(x)))                                     \
    DEFINE(NAME(to, _sat##mode), to, half, NAME(to, _sat##mode)(WIDEN(x)))

#define TO_INTEGER(to)                                                                             \
    FOR_EACH_INTEGER(INTEGER_FROM_INTEGER, to)                                                     \
    FOR_EACH_ROUNDING(INTEGER_FROM_HALF_IN, to)                                                    \
    INTEGER_FROM_REAL(float, to)                                                                   \
    INTEGER_FROM_REAL(double, to)

TO_INTEGER(char)
TO_INTEGER(uchar)
TO_INTEGER(short)
TO_INTEGER(ushort)
TO_INTEGER(int)
TO_INTEGER(uint)
TO_INTEGER(long)
TO_INTEGER(ulong)

/* ---- To real numbers: round to nearest, convert back, and compare ---- */

#define REDIRECT(to, bits, nearest, above, below, mode)                                            \
    AS(VEC(to),                                                                                    \
       redirect(AS(VEC(bits), nearest), CAST(VEC(bits), above), CAST(VEC(bits), below), mode))

#define ROUND_INTEGER(from, to, bits)                                                              \
    INLINE VEC(to) round_to_##to(VEC(from) x, enum rounding mode)                                  \
    {                                                                                              \
        VEC(to) nearest = CAST(VEC(to), x);                                                        \
        if (mode == ROUND || sizeof(from) < sizeof(to))                                            \
            return nearest;                                                                        \
        VEC(from) back = saturate_##from(nearest);                                                 \
        VEC(bits) above = CAST(VEC(bits), back > x) || nearest == (to)HIGHEST(from);               \
        return REDIRECT(to, bits, nearest, above, back < x, mode);                                 \
    }

#define ROUND_REAL(from, to, bits)                                                                 \
    INLINE VEC(to) round_to_##to(VEC(from) x, enum rounding mode)                                  \
    {                                                                                              \
        VEC(to) nearest = CAST(VEC(to), x);                                                        \
        if (sizeof(from) <= sizeof(to))                                                            \
            return nearest;                                                                        \
        VEC(from) back = CAST(VEC(from), nearest);                                                 \
        return REDIRECT(to, bits, nearest, back > x, back < x, mode);                              \
    }

#define REAL_FROM_ANY_IN(mode, from, to)                                                           \
    DEFINE(NAME(to, mode), to, from, round_to_##to(x, ROUND##mode))
#define REAL_FROM_ANY(from, to) FOR_EACH_ROUNDING(REAL_FROM_ANY_IN, from, to)

/* A float holds every integer that is within the range of half. */
#define ROUND_INTEGER_TO_HALF(from, ...)                                                           \
    INLINE halfn round_to_half(VEC(from) x, enum rounding mode)                                    \
    {                                                                                              \
        return round_to_half(CAST(floatn, x), mode);                                               \
    }

#define TO_REAL(to, bits, FROM_INTEGER)                                                            \
    ROUND_REAL(half, to, bits)                                                                     \
    ROUND_REAL(float, to, bits)                                                                    \
    ROUND_REAL(double, to, bits)                                                                   \
    FOR_EACH_INTEGER(FROM_INTEGER, to, bits)                                                       \
    FOR_EACH_TYPE(REAL_FROM_ANY, to)

TO_REAL(half, short, ROUND_INTEGER_TO_HALF)
TO_REAL(float, int, ROUND_INTEGER)
TO_REAL(double, long, ROUND_INTEGER)
