/* Directed rounding, as a correction to rounding to nearest. */

#ifndef ROUNDING_MODES
#define ROUNDING_MODES
enum rounding { ROUND, ROUND_rte = ROUND, ROUND_rtz, ROUND_rtp, ROUND_rtn };
#define FOR_EACH_ROUNDING(F, ...)                                                                  \
    F(, __VA_ARGS__)                                                                               \
    F(_rte, __VA_ARGS__)                                                                           \
    F(_rtz, __VA_ARGS__)                                                                           \
    F(_rtp, __VA_ARGS__)                                                                           \
    F(_rtn, __VA_ARGS__)
#endif

/* `bits` are those of the nearest floating-point number, which was `above` or `below` the exact
 * value, or neither. Neighbouring numbers have neighbouring bits, up to infinity. */
#define DEFINE_REDIRECT(type)                                                                      \
    INLINE type redirect(type bits, type above, type below, enum rounding mode)                    \
    {                                                                                              \
        type negative = bits < (type)0, outward = bits + (type)1, inward = bits - (type)1;         \
        switch (mode) {                                                                            \
        case ROUND_rtz: return (negative ? below : above) ? inward : bits;                         \
        case ROUND_rtp: return below ? (negative ? inward : outward) : bits;                       \
        case ROUND_rtn: return above ? (negative ? outward : inward) : bits;                       \
        default: return bits;                                                                      \
        }                                                                                          \
    }
DEFINE_REDIRECT(shortn)
DEFINE_REDIRECT(intn)
DEFINE_REDIRECT(longn)
