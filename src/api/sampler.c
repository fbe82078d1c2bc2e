/* Samplers. */
#include "core/memory/sampler.h"

#include "api/reply.h"

#include <string.h>

/* Wide enough for whatever a property list says. */
struct modes {
    cl_sampler_properties normalized, addressing, filter;
};

static cl_int create(cl_context context, struct modes modes, cl_sampler *sampler)
{
    if (!bt_is(context, BT_CONTEXT))
        return CL_INVALID_CONTEXT;
    if (modes.normalized > CL_TRUE || modes.addressing < CL_ADDRESS_NONE ||
        modes.addressing > CL_ADDRESS_MIRRORED_REPEAT ||
        (modes.filter != CL_FILTER_NEAREST && modes.filter != CL_FILTER_LINEAR))
        return bt_fail(context, CL_INVALID_VALUE, "a sampler's mode is unknown");

    *sampler = bt_sampler_new(context, modes.normalized, modes.addressing, modes.filter);
    return *sampler ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

CL_API_ENTRY cl_sampler CL_API_CALL clCreateSampler(cl_context context, cl_bool normalized_coords,
                                                    cl_addressing_mode addressing_mode,
                                                    cl_filter_mode filter_mode, cl_int *errcode_ret)
{
    cl_sampler sampler = NULL;
    cl_int err =
        create(context, (struct modes){normalized_coords, addressing_mode, filter_mode}, &sampler);
    return bt_made(sampler, err, errcode_ret);
}

/* Sets *count to the list's length, with its terminator. */
static cl_int read_properties(const cl_sampler_properties *list, struct modes *modes, size_t *count)
{
    unsigned seen = 0;
    for (*count = 0; list[*count]; *count += 2) {
        cl_sampler_properties name = list[*count], value = list[*count + 1];
        switch (name) {
        case CL_SAMPLER_NORMALIZED_COORDS: modes->normalized = value; break;
        case CL_SAMPLER_ADDRESSING_MODE: modes->addressing = value; break;
        case CL_SAMPLER_FILTER_MODE: modes->filter = value; break;
        default: return CL_INVALID_VALUE;
        }

        unsigned bit = 1u << (name - CL_SAMPLER_NORMALIZED_COORDS);
        if (seen & bit)
            return CL_INVALID_VALUE;
        seen |= bit;
    }
    ++*count;
    return CL_SUCCESS;
}

CL_API_ENTRY cl_sampler CL_API_CALL clCreateSamplerWithProperties(
    cl_context context, const cl_sampler_properties *sampler_properties, cl_int *errcode_ret)
{
    struct modes modes = {CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
    size_t count = 0;
    cl_sampler sampler = NULL;
    cl_int err =
        sampler_properties ? read_properties(sampler_properties, &modes, &count) : CL_SUCCESS;
    if (err == CL_SUCCESS)
        err = create(context, modes, &sampler);
    if (err == CL_SUCCESS && count) {
        memcpy(sampler->properties, sampler_properties, count * sizeof *sampler_properties);
        sampler->property_count = count;
    }
    return bt_made(sampler, err, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainSampler(cl_sampler sampler)
{
    if (!bt_is(sampler, BT_SAMPLER))
        return CL_INVALID_SAMPLER;
    bt_retain(sampler);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseSampler(cl_sampler sampler)
{
    if (!bt_is(sampler, BT_SAMPLER))
        return CL_INVALID_SAMPLER;
    bt_release(sampler);
    return CL_SUCCESS;
}

static cl_int sampler_info(cl_sampler sampler, cl_sampler_info name, const struct bt_reply *r)
{
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return BT_REPLY(r, cl_uint, sampler->object.references);
    case CL_SAMPLER_CONTEXT: return BT_REPLY(r, cl_context, sampler->context);
    case CL_SAMPLER_NORMALIZED_COORDS: return BT_REPLY(r, cl_bool, sampler->normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return BT_REPLY(r, cl_addressing_mode, sampler->addressing);
    case CL_SAMPLER_FILTER_MODE: return BT_REPLY(r, cl_filter_mode, sampler->filter);
    case CL_SAMPLER_PROPERTIES:
        return bt_reply_bytes(r, sampler->properties,
                              sampler->property_count * sizeof(cl_sampler_properties));
    default: return CL_INVALID_VALUE;
    }
}

CL_API_ENTRY cl_int CL_API_CALL clGetSamplerInfo(cl_sampler sampler, cl_sampler_info param_name,
                                                 size_t param_value_size, void *param_value,
                                                 size_t *param_value_size_ret)
{
    if (!bt_is(sampler, BT_SAMPLER))
        return CL_INVALID_SAMPLER;
    return sampler_info(sampler, param_name,
                        &(struct bt_reply){param_value_size, param_value, param_value_size_ret});
}
