/* libclc's smoothstep divides exactly, which a GPU is slow at. The standard sets it no limit. */
#include "quotient.h"

BUILTIN real smoothstep(real low, real high, real x)
{
    real t = clamp(rough_quotient(x - low, high - low), K(0), K(1));
    return t * t * mad(K(-2), t, K(3));
}

#if WIDTH > 1
BUILTIN real smoothstep(scalar low, scalar high, real x)
{
    return smoothstep((real)low, (real)high, x);
}
#endif
