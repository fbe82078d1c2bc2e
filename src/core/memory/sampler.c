#include "core/memory/sampler.h"

#include <stdlib.h>

/* As Clang's opencl-c-base.h defines them. */
enum {
    CLK_NORMALIZED_COORDS_TRUE = 0x1,
    CLK_ADDRESS_NONE = 0x0,
    CLK_ADDRESS_CLAMP_TO_EDGE = 0x2,
    CLK_ADDRESS_CLAMP = 0x4,
    CLK_ADDRESS_REPEAT = 0x6,
    CLK_ADDRESS_MIRRORED_REPEAT = 0x8,
    CLK_FILTER_NEAREST = 0x10,
    CLK_FILTER_LINEAR = 0x20,
};

static uint32_t addressing_bits(cl_addressing_mode addressing)
{
    switch (addressing) {
    case CL_ADDRESS_CLAMP_TO_EDGE: return CLK_ADDRESS_CLAMP_TO_EDGE;
    case CL_ADDRESS_CLAMP: return CLK_ADDRESS_CLAMP;
    case CL_ADDRESS_REPEAT: return CLK_ADDRESS_REPEAT;
    case CL_ADDRESS_MIRRORED_REPEAT: return CLK_ADDRESS_MIRRORED_REPEAT;
    default: return CLK_ADDRESS_NONE;
    }
}

static void destroy(struct bt_object *object)
{
    cl_sampler sampler = (cl_sampler)object;
    bt_release_internal(sampler->context);
    bt_object_free(sampler);
}

cl_sampler bt_sampler_new(cl_context context, bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter)
{
    cl_sampler sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return NULL;

    bt_object_init(sampler, BT_SAMPLER, destroy);
    bt_retain_internal(context);
    sampler->context = context;
    sampler->normalized = normalized;
    sampler->addressing = addressing;
    sampler->filter = filter;
    sampler->bits = (normalized ? CLK_NORMALIZED_COORDS_TRUE : 0) | addressing_bits(addressing) |
                    (filter == CL_FILTER_LINEAR ? CLK_FILTER_LINEAR : CLK_FILTER_NEAREST);
    return sampler;
}
