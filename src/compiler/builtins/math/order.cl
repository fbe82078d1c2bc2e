/* Minimum and maximum. libclc's also order the two zeros, which OpenCL does not ask for and which
 * doubles their cost on x86. */

#define ORDER(bound)                                                                               \
    BUILTIN real fmin(real x, bound y)                                                             \
    {                                                                                              \
        return __builtin_elementwise_min(x, (real)y);                                              \
    }                                                                                              \
    BUILTIN real fmax(real x, bound y)                                                             \
    {                                                                                              \
        return __builtin_elementwise_max(x, (real)y);                                              \
    }                                                                                              \
    BUILTIN real min(real x, bound y)                                                              \
    {                                                                                              \
        return fmin(x, y);                                                                         \
    }                                                                                              \
    BUILTIN real max(real x, bound y)                                                              \
    {                                                                                              \
        return fmax(x, y);                                                                         \
    }                                                                                              \
    BUILTIN real clamp(real x, bound low, bound high)                                              \
    {                                                                                              \
        return fmin(fmax(x, low), high);                                                           \
    }

ORDER(real)
#if WIDTH > 1
ORDER(scalar)
#endif
