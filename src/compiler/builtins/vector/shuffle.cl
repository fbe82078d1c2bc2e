/* shuffle and shuffle2. WIDTH is that of the result. A constant mask folds away. */

#if WIDTH != 1 && WIDTH != 3

#define FROM_ONE(element, index, count) x[mask element % count]
#define FROM_TWO(element, index, count)                                                            \
    (mask element & count ? y[mask element % count] : x[mask element % count])

#define SHUFFLE(type, mask_type, count)                                                            \
    BUILTIN VEC(type) shuffle(type##count x, VEC(mask_type) mask)                                  \
    {                                                                                              \
        return (VEC(type))(EACH(FROM_ONE, count));                                                 \
    }                                                                                              \
    BUILTIN VEC(type) shuffle2(type##count x, type##count y, VEC(mask_type) mask)                  \
    {                                                                                              \
        return (VEC(type))(EACH(FROM_TWO, count));                                                 \
    }
#define SHUFFLES(...)                                                                              \
    SHUFFLE(__VA_ARGS__, 2)                                                                        \
    SHUFFLE(__VA_ARGS__, 4)                                                                        \
    SHUFFLE(__VA_ARGS__, 8)                                                                        \
    SHUFFLE(__VA_ARGS__, 16)

SHUFFLES(char, uchar)
SHUFFLES(uchar, uchar)
SHUFFLES(short, ushort)
SHUFFLES(ushort, ushort)
SHUFFLES(int, uint)
SHUFFLES(uint, uint)
SHUFFLES(long, ulong)
SHUFFLES(ulong, ulong)
SHUFFLES(half, ushort)
SHUFFLES(float, uint)
SHUFFLES(double, ulong)

#endif
