/* vload_half, vstore_half and their aligned and rounding kin. */
#include "rounding.h"

#define LOAD(p) BY_WIDTH(*(p), VEC(vload)(0, p))
#define STORE(p, value) BY_WIDTH(*(p) = value, VEC(vstore)(value, 0, p))

#define LOAD_HALF(space, name, stride)                                                             \
    BUILTIN floatn VEC(name)(size_t offset, const space half *p)                                   \
    {                                                                                              \
        return WIDEN(AS(halfn, LOAD((const space ushort *)p + offset * stride)));                  \
    }

#define STORE_HALF(space, type, mode, name, stride)                                                \
    BUILTIN void JOIN(VEC(name), mode)(type data, size_t offset, space half *p)                    \
    {                                                                                              \
        STORE((space ushort *)p + offset * stride,                                                 \
              AS(ushortn, JOIN3(convert_, halfn, mode)(data)));                                    \
    }
#define STORE_HALF_IN(mode, ...)                                                                   \
    FOR_EACH_WRITABLE_SPACE(STORE_HALF, floatn, mode, __VA_ARGS__)                                 \
    FOR_EACH_WRITABLE_SPACE(STORE_HALF, doublen, mode, __VA_ARGS__)

FOR_EACH_SPACE(LOAD_HALF, vload_half, WIDTH)
FOR_EACH_SPACE(LOAD_HALF, vloada_half, vec_step(floatn))
FOR_EACH_ROUNDING(STORE_HALF_IN, vstore_half, WIDTH)
FOR_EACH_ROUNDING(STORE_HALF_IN, vstorea_half, vec_step(floatn))
