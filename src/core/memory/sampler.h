/* A sampler: how a kernel reads an image. */
#pragma once

#include "core/context.h"

enum { BT_MAX_SAMPLER_PROPERTIES = 7 };

/* Immutable. */
struct _cl_sampler {
    struct bt_object object;
    cl_context context; /* retained */
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    uint32_t bits; /* the same three, as the CLK_* constants of OpenCL C */
    size_t property_count;
    cl_sampler_properties properties[BT_MAX_SAMPLER_PROPERTIES];
};

/* Returns NULL if memory ran out. */
cl_sampler bt_sampler_new(cl_context context, bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter);
