/* Making kernels, and setting their arguments. */
#include "core/program/kernel.h"

#include "api/reply.h"
#include "core/memory/allocation.h"
#include "core/memory/sampler.h"
#include "core/program/build.h"

#include <string.h>

static cl_int make_kernel(cl_program program, const char *name, cl_kernel *kernel)
{
    cl_int err = bt_kernel_new(program, name, kernel);
    switch (err) {
    case CL_INVALID_KERNEL_NAME:
        return bt_fail(program->context, err, "the program has no kernel %s", name);
    case CL_INVALID_PROGRAM_EXECUTABLE:
        return bt_fail(program->context, err, "the program of kernel %s is not built", name);
    case CL_INVALID_KERNEL_DEFINITION:
        return bt_fail(program->context, err, "kernel %s differs from device to device", name);
    default: return err;
    }
}

CL_API_ENTRY cl_kernel CL_API_CALL clCreateKernel(cl_program program, const char *kernel_name,
                                                  cl_int *errcode_ret)
{
    if (!bt_is(program, BT_PROGRAM))
        return bt_made(NULL, CL_INVALID_PROGRAM, errcode_ret);
    if (!kernel_name)
        return bt_made(NULL, CL_INVALID_VALUE, errcode_ret);

    bt_await_builds(program);
    cl_kernel kernel = NULL;
    cl_int err = make_kernel(program, kernel_name, &kernel);
    return bt_made(kernel, err, errcode_ret);
}

/* Leaves out those that differ from device to device. Without `kernels`, it only counts. */
static cl_int make_all(cl_program program, const struct bt_description *description,
                       cl_uint capacity, cl_kernel *kernels, cl_uint *count)
{
    *count = 0;
    for (size_t i = 0; i < description->kernel_count; i++)
        *count += bt_kernel_is_defined(program, description->kernels[i].name);
    if (!kernels)
        return CL_SUCCESS;
    if (capacity < *count)
        return CL_INVALID_VALUE;

    cl_uint made = 0;
    for (size_t i = 0; i < description->kernel_count && made < *count; i++) {
        cl_int err = bt_kernel_new(program, description->kernels[i].name, &kernels[made]);
        made += err == CL_SUCCESS;
        if (err != CL_SUCCESS && err != CL_INVALID_KERNEL_DEFINITION) {
            while (made > 0)
                bt_release(kernels[--made]);
            return err;
        }
    }
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clCreateKernelsInProgram(cl_program program, cl_uint num_kernels,
                                                         cl_kernel *kernels,
                                                         cl_uint *num_kernels_ret)
{
    if (!bt_is(program, BT_PROGRAM))
        return CL_INVALID_PROGRAM;

    bt_await_builds(program);
    bt_lock_programs();
    struct bt_module *module = bt_program_executable(program);
    if (module)
        bt_retain_internal(module);
    bt_unlock_programs();
    if (!module)
        return bt_fail(program->context, CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built");

    cl_uint count;
    cl_int err = make_all(program, &module->executable.description, num_kernels, kernels, &count);
    bt_release_internal(module);
    if (err == CL_SUCCESS && num_kernels_ret)
        *num_kernels_ret = count;
    return err;
}

CL_API_ENTRY cl_kernel CL_API_CALL clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    if (!bt_is(source_kernel, BT_KERNEL))
        return bt_made(NULL, CL_INVALID_KERNEL, errcode_ret);
    cl_kernel kernel = bt_kernel_clone(source_kernel);
    return bt_made(kernel, kernel ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

CL_API_ENTRY cl_int CL_API_CALL clRetainKernel(cl_kernel kernel)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;
    bt_retain(kernel);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clReleaseKernel(cl_kernel kernel)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;
    bt_release_and_call_back(kernel);
    return CL_SUCCESS;
}

static cl_int refuse(cl_kernel kernel, cl_uint index, cl_int err, const char *reason)
{
    return bt_fail(kernel->program->context, err, "argument %u (%s) of kernel %s %s", index,
                   kernel->info->args[index].name, kernel->info->name, reason);
}

static cl_int check_index(cl_kernel kernel, cl_uint index)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;
    if (index >= kernel->info->arg_count)
        return bt_fail(kernel->program->context, CL_INVALID_ARG_INDEX,
                       "kernel %s has no argument %u", kernel->info->name, index);
    return CL_SUCCESS;
}

/* The application's pointer to a handle need not be aligned. */
static void *read_handle(const void *value)
{
    void *handle = NULL;
    if (value)
        memcpy(&handle, value, sizeof handle);
    return handle;
}

static bool allows_access(cl_mem image, cl_kernel_arg_access_qualifier access)
{
    return !(access == CL_KERNEL_ARG_ACCESS_READ_ONLY && image->flags & CL_MEM_WRITE_ONLY) &&
           !(access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && image->flags & CL_MEM_READ_ONLY);
}

/* A depth image also serves as a plain one, with a single channel. */
static bool is_of_type(cl_mem image, const char *name)
{
    static const struct {
        const char *name;
        cl_mem_object_type type;
        bool needs_depth;
    } types[] = {
        {"image2d_t", CL_MEM_OBJECT_IMAGE2D, false},
        {"image3d_t", CL_MEM_OBJECT_IMAGE3D, false},
        {"image1d_t", CL_MEM_OBJECT_IMAGE1D, false},
        {"image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER, false},
        {"image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY, false},
        {"image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, false},
        {"image2d_depth_t", CL_MEM_OBJECT_IMAGE2D, true},
        {"image2d_array_depth_t", CL_MEM_OBJECT_IMAGE2D_ARRAY, true},
    };
    for (size_t i = 0; i < BT_COUNT(types); i++)
        if (types[i].type == image->type && strcmp(types[i].name, name) == 0)
            return !types[i].needs_depth || BT_IMAGE_ORDER(image->image.format) == CL_DEPTH;
    return false;
}

static cl_int set_memory(cl_kernel kernel, cl_uint index, cl_mem memory)
{
    const struct bt_arg_info *arg = &kernel->info->args[index];
    if (arg->kind == BT_ARG_IMAGE) {
        if (!bt_is_image(memory) || !is_of_type(memory, arg->base_type_name))
            return refuse(kernel, index, CL_INVALID_MEM_OBJECT, "needs an image of its type");
        if (!allows_access(memory, arg->access))
            return refuse(kernel, index, CL_INVALID_ARG_VALUE,
                          "does what the image's flags forbid");
    } else if (memory && !bt_is_buffer(memory)) {
        return refuse(kernel, index, CL_INVALID_MEM_OBJECT, "needs a buffer");
    }
    if (memory && memory->context != kernel->program->context)
        return refuse(kernel, index, CL_INVALID_CONTEXT, "is of another context");

    bt_kernel_set_memory(kernel, index, memory);
    return CL_SUCCESS;
}

static cl_int set_sampler(cl_kernel kernel, cl_uint index, cl_sampler sampler)
{
    if (!bt_is(sampler, BT_SAMPLER))
        return refuse(kernel, index, CL_INVALID_SAMPLER, "needs a sampler");
    if (sampler->context != kernel->program->context)
        return refuse(kernel, index, CL_INVALID_CONTEXT, "is of another context");

    bt_kernel_set_sampler(kernel, index, sampler->bits);
    return CL_SUCCESS;
}

static cl_int set_local(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (value)
        return refuse(kernel, index, CL_INVALID_ARG_VALUE, "is local, and takes only a size");

    bt_kernel_set_local(kernel, index, size);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size,
                                               const void *arg_value)
{
    cl_int err = check_index(kernel, arg_index);
    if (err != CL_SUCCESS)
        return err;

    const struct bt_arg_info *arg = &kernel->info->args[arg_index];
    if (arg->kind == BT_ARG_LOCAL)
        return set_local(kernel, arg_index, arg_size, arg_value);
    if (arg_size != arg->size)
        return bt_fail(kernel->program->context, CL_INVALID_ARG_SIZE,
                       "argument %u (%s) of kernel %s has %u bytes, not %zu", arg_index, arg->name,
                       kernel->info->name, arg->size, arg_size);

    if (arg->kind == BT_ARG_SAMPLER)
        return set_sampler(kernel, arg_index, read_handle(arg_value));
    if (arg->kind != BT_ARG_VALUE)
        return set_memory(kernel, arg_index, read_handle(arg_value));
    if (!arg_value)
        return refuse(kernel, arg_index, CL_INVALID_ARG_VALUE, "needs a value");

    bt_kernel_set_value(kernel, arg_index, arg_value);
    return CL_SUCCESS;
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, enum bt_pointer_kind pointer_kind,
                          const void *address)
{
    cl_int err = check_index(kernel, index);
    if (err != CL_SUCCESS)
        return err;

    enum bt_arg_kind kind = kernel->info->args[index].kind;
    if (kind != BT_ARG_GLOBAL && kind != BT_ARG_CONSTANT)
        return refuse(kernel, index, CL_INVALID_ARG_VALUE, "is no global or constant pointer");

    /* Programs give unified memory as SVM, and an update of a recorded kernel has no other way. */
    struct bt_allocation *unified =
        pointer_kind == BT_SVM_POINTER ? bt_find_unified(kernel->program->context, address) : NULL;
    bt_kernel_set_pointer(kernel, index, unified ? BT_UNIFIED_POINTER : pointer_kind, address);
    bt_drop_allocation(unified);
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index,
                                                         const void *arg_value)
{
    return set_pointer(kernel, arg_index, BT_SVM_POINTER, arg_value);
}

CL_API_ENTRY cl_int CL_API_CALL clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint arg_index,
                                                              const void *arg_value)
{
    return set_pointer(kernel, arg_index, BT_UNIFIED_POINTER, arg_value);
}

/* Says whether the value is true, or lists any pointer. */
static cl_int read_exec_info(cl_kernel_exec_info name, size_t size, const void *value, bool *is_on)
{
    cl_bool flag;
    if (!value && size > 0)
        return CL_INVALID_VALUE;

    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
        *is_on = size > 0;
        return size % sizeof(void *) == 0 ? CL_SUCCESS : CL_INVALID_VALUE;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        if (size != sizeof flag)
            return CL_INVALID_VALUE;
        memcpy(&flag, value, size);
        *is_on = flag;
        return CL_SUCCESS;
    default: return CL_INVALID_VALUE;
    }
}

/* A kernel reaches every allocation in any case. Only a blocking free asks what it may use. */
CL_API_ENTRY cl_int CL_API_CALL clSetKernelExecInfo(cl_kernel kernel,
                                                    cl_kernel_exec_info param_name,
                                                    size_t param_value_size,
                                                    const void *param_value)
{
    if (!bt_is(kernel, BT_KERNEL))
        return CL_INVALID_KERNEL;

    bool is_on = false;
    cl_context context = kernel->program->context;
    cl_int err = read_exec_info(param_name, param_value_size, param_value, &is_on);
    if (err != CL_SUCCESS)
        return bt_fail(context, err, "execution information 0x%x is unknown, or its size is wrong",
                       param_name);
    if (param_name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && is_on &&
        !(context->svm_capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
        return bt_fail(context, CL_INVALID_OPERATION,
                       "no device of the context can reach all of the host's memory");

    if (param_name >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL) {
        unsigned bit = 1U << (param_name - CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL);
        kernel->indirect_uses = is_on ? kernel->indirect_uses | bit : kernel->indirect_uses & ~bit;
    }
    return CL_SUCCESS;
}
