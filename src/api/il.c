/* Programs in SPIR-V. Only the compiler reads a module, so its faults show in the build log. */
#include "abi/spirv.h"
#include "api/reply.h"
#include "core/program/specialisation.h"

CL_API_ENTRY cl_program CL_API_CALL clCreateProgramWithIL(cl_context context, const void *il,
                                                          size_t length, cl_int *errcode_ret)
{
    if (!bt_is(context, BT_CONTEXT))
        return bt_made(NULL, CL_INVALID_CONTEXT, errcode_ret);
    if (!il || !bt_looks_like_spirv((struct bt_span){il, length}))
        return bt_made(NULL, bt_fail(context, CL_INVALID_VALUE, "the IL is not SPIR-V"),
                       errcode_ret);
    if (length % sizeof(uint32_t) || length <= BT_SPIRV_HEADER_WORDS * sizeof(uint32_t))
        return bt_made(NULL, bt_fail(context, CL_INVALID_VALUE, "the SPIR-V module is cut short"),
                       errcode_ret);

    cl_program program = bt_program_new(context, BT_FROM_IL, NULL, 0);
    if (!program)
        return bt_made(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
    bt_buffer_append(&program->source, il, length);
    if (!program->source.failed)
        return bt_made(program, CL_SUCCESS, errcode_ret);

    bt_release(program);
    return bt_made(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clSetProgramSpecializationConstant(cl_program program,
                                                                   cl_uint spec_id,
                                                                   size_t spec_size,
                                                                   const void *spec_value)
{
    if (!bt_is(program, BT_PROGRAM) || program->origin != BT_FROM_IL)
        return CL_INVALID_PROGRAM;
    if (!spec_value)
        return CL_INVALID_VALUE;
    return bt_specialise(program, spec_id, (struct bt_span){spec_value, spec_size});
}
