#include "core/program/kernel.h"

#include "devices/cpu/code/variant.h"

#include <stdlib.h>
#include <string.h>

static void detach(cl_program program)
{
    bt_lock_programs();
    program->kernel_count--;
    bt_unlock_programs();
}

static void destroy(struct bt_object *object)
{
    cl_kernel kernel = (cl_kernel)object;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++)
        if (kernel->args[i].memory)
            bt_memory_unwatch(kernel->args[i].memory);
    detach(kernel->program);
    bt_release_internal(kernel->program);
    bt_object_free(kernel);
}

/* The arrays follow the kernel in one allocation. Needs the lock. */
static cl_kernel allocate(cl_program program, const struct bt_kernel_info *info)
{
    size_t routines = sizeof(struct _cl_kernel);
    size_t args = routines + program->target_count * sizeof(struct bt_routine *);
    size_t block = args + info->arg_count * sizeof(struct bt_arg);
    size_t known = block + info->arg_bytes;
    char *bytes = calloc(1, known + info->arg_count * sizeof(uint32_t));
    if (!bytes)
        return NULL;

    cl_kernel kernel = (cl_kernel)bytes;
    bt_object_init(kernel, BT_KERNEL, destroy);
    bt_retain_internal(program);
    program->kernel_count++;
    kernel->program = program;
    kernel->info = info;
    kernel->routines = (struct bt_routine **)(bytes + routines);
    kernel->args = (struct bt_arg *)(bytes + args);
    kernel->block = bytes + block;
    kernel->known = (uint32_t *)(bytes + known);
    return kernel;
}

static struct bt_routine *find_routine(const struct bt_target *target, const char *name)
{
    const struct bt_module *module = bt_target_executable(target);
    return module ? bt_module_find(module, name) : NULL;
}

static bool take_same_arguments(const struct bt_kernel_info *a, const struct bt_kernel_info *b)
{
    bool same = a->arg_count == b->arg_count;
    for (uint32_t i = 0; same && i < a->arg_count; i++)
        same = a->args[i].kind == b->args[i].kind && a->args[i].size == b->args[i].size &&
               strcmp(a->args[i].type_name, b->args[i].type_name) == 0;
    return same;
}

/* Needs the lock. */
static cl_int find_definition(cl_program program, const char *name,
                              const struct bt_kernel_info **info)
{
    *info = NULL;
    for (cl_uint i = 0; i < program->target_count; i++) {
        if (program->targets[i].status == CL_BUILD_IN_PROGRESS)
            return CL_INVALID_PROGRAM_EXECUTABLE;
        const struct bt_routine *routine = find_routine(&program->targets[i], name);
        if (routine && *info && !take_same_arguments(routine->info, *info))
            return CL_INVALID_KERNEL_DEFINITION;
        if (routine && !*info)
            *info = routine->info;
    }
    if (*info)
        return CL_SUCCESS;
    return bt_program_executable(program) ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE;
}

bool bt_kernel_is_defined(cl_program program, const char *name)
{
    const struct bt_kernel_info *info;
    bt_lock_programs();
    cl_int err = find_definition(program, name, &info);
    bt_unlock_programs();
    return err == CL_SUCCESS;
}

/* Only a head start: if it fails, the first launch asks again. */
static void generate_early(struct bt_routine *routine)
{
    const struct bt_kernel_info *info = routine->info;
    for (uint32_t i = 0; i < info->arg_count; i++)
        if (info->args[i].kind == BT_ARG_IMAGE || info->args[i].kind == BT_ARG_SAMPLER)
            return;

    struct bt_code_variant *variant = bt_general_variant(routine, NULL);
    if (variant && !atomic_load(&variant->code.entry))
        bt_variant_request(variant, BT_SPECULATIVE, NULL);
}

cl_int bt_kernel_new(cl_program program, const char *name, cl_kernel *kernel_ret)
{
    const struct bt_kernel_info *info;
    bt_lock_programs();
    cl_int err = find_definition(program, name, &info);
    cl_kernel kernel = err == CL_SUCCESS ? allocate(program, info) : NULL;
    bt_unlock_programs();
    if (!kernel)
        return err == CL_SUCCESS ? CL_OUT_OF_HOST_MEMORY : err;

    for (cl_uint i = 0; i < program->target_count; i++)
        if ((kernel->routines[i] = find_routine(&program->targets[i], name)))
            generate_early(kernel->routines[i]);
    *kernel_ret = kernel;
    return CL_SUCCESS;
}

cl_kernel bt_kernel_clone(cl_kernel original)
{
    const struct bt_kernel_info *info = original->info;
    bt_lock_programs();
    cl_kernel kernel = allocate(original->program, info);
    bt_unlock_programs();
    if (!kernel)
        return NULL;

    memcpy(kernel->routines, original->routines,
           (char *)(kernel->known + info->arg_count) - (char *)kernel->routines);
    kernel->memory_count = original->memory_count;
    for (uint32_t i = 0; i < info->arg_count; i++)
        if (kernel->args[i].memory)
            bt_memory_watch(kernel->args[i].memory);
    return kernel;
}

struct bt_routine *bt_kernel_routine(cl_kernel kernel, cl_device_id device)
{
    cl_program program = kernel->program;
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < program->target_count; i++)
            if (program->targets[i].device == device && kernel->routines[i])
                return kernel->routines[i];
    return NULL;
}

void bt_kernel_set_value(cl_kernel kernel, cl_uint index, const void *value)
{
    const struct bt_arg_info *info = &kernel->info->args[index];
    memcpy(kernel->block + info->offset, value, info->size);
    kernel->args[index].is_set = true;
}

static void set_known(cl_kernel kernel, cl_uint index, uint32_t word)
{
    if (kernel->known[index] != word)
        atomic_store_explicit(&kernel->variant, NULL, memory_order_relaxed);
    kernel->known[index] = word;
}

static void set_pointer(cl_kernel kernel, cl_uint index, cl_mem memory, const void *address)
{
    struct bt_arg *arg = &kernel->args[index];
    if (memory != arg->memory) {
        if (memory)
            bt_memory_watch(memory);
        if (arg->memory)
            bt_memory_unwatch(arg->memory);
        kernel->memory_count += (memory != NULL) - (arg->memory != NULL);
        arg->memory = memory;
    }
    arg->is_svm = address && !memory;
    atomic_store_explicit(&kernel->memory_facts, 0, memory_order_relaxed);
    bt_kernel_set_value(kernel, index, &address);
}

void bt_kernel_set_memory(cl_kernel kernel, cl_uint index, cl_mem memory)
{
    if (kernel->info->args[index].kind == BT_ARG_IMAGE) {
        set_known(kernel, index, memory->image.format);
        set_pointer(kernel, index, memory, &memory->image);
    } else {
        set_pointer(kernel, index, memory, memory ? memory->address : NULL);
    }
}

void bt_kernel_set_svm(cl_kernel kernel, cl_uint index, const void *pointer)
{
    set_pointer(kernel, index, NULL, pointer);
}

void bt_kernel_set_local(cl_kernel kernel, cl_uint index, size_t size)
{
    kernel->args[index].local_size = size;
    bt_kernel_set_value(kernel, index, &(uint64_t){0});
}

void bt_kernel_set_sampler(cl_kernel kernel, cl_uint index, uint32_t bits)
{
    set_known(kernel, index, BT_KNOWN_SAMPLER | bits);
    bt_kernel_set_value(kernel, index, &(uint64_t){bits});
}

uint64_t bt_kernel_local_bytes(cl_kernel kernel, const struct bt_routine *routine)
{
    uint64_t total = routine->info->local_bytes;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++)
        if (__builtin_add_overflow(total, kernel->args[i].local_size, &total))
            return UINT64_MAX;
    return total;
}
