#include "core/program/kernel.h"

#include "abi/kernel.h"
#include "core/memory/texture.h"
#include "devices/compiler/background.h"
#include "util/cache_lines.h"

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
    size_t on_devices = sizeof(struct _cl_kernel);
    size_t args = on_devices + program->target_count * sizeof(struct bt_device_kernel);
    size_t block = args + info->arg_count * sizeof(struct bt_arg);
    size_t known = block + info->arg_bytes;
    char *bytes = bt_allocate_cache_lines(known + info->arg_count * sizeof(uint32_t));
    if (!bytes)
        return NULL;

    cl_kernel kernel = (cl_kernel)bytes;
    bt_object_init(kernel, BT_KERNEL, destroy);
    bt_retain_internal(program);
    program->kernel_count++;
    kernel->program = program;
    kernel->info = info;
    kernel->on_devices = (struct bt_device_kernel *)(bytes + on_devices);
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

cl_int bt_kernel_new(cl_program program, const char *name, cl_kernel *kernel_ret)
{
    const struct bt_kernel_info *info;
    bt_lock_programs();
    cl_int err = find_definition(program, name, &info);
    cl_kernel kernel = err == CL_SUCCESS ? allocate(program, info) : NULL;
    bt_unlock_programs();
    if (!kernel)
        return err == CL_SUCCESS ? CL_OUT_OF_HOST_MEMORY : err;

    for (cl_uint i = 0; i < program->target_count; i++) {
        const struct bt_routine *routine = find_routine(&program->targets[i], name);
        kernel->on_devices[i].routine = routine;
        if (routine)
            bt_ops_of(routine->executable)->expect_launch(routine);
    }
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

    for (cl_uint i = 0; i < kernel->program->target_count; i++)
        kernel->on_devices[i].routine = original->on_devices[i].routine;
    memcpy(kernel->args, original->args,
           (char *)(kernel->known + info->arg_count) - (char *)kernel->args);
    kernel->local_arg_bytes = original->local_arg_bytes;
    kernel->memory_count = original->memory_count;
    kernel->unified_count = original->unified_count;
    kernel->indirect_uses = original->indirect_uses;
    for (uint32_t i = 0; i < info->arg_count; i++)
        if (kernel->args[i].memory)
            bt_memory_watch(kernel->args[i].memory);
    return kernel;
}

struct bt_device_kernel *bt_kernel_on(cl_kernel kernel, cl_device_id device)
{
    cl_program program = kernel->program;
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < program->target_count; i++)
            if (program->targets[i].device == device && kernel->on_devices[i].routine)
                return &kernel->on_devices[i];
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
    for (cl_uint i = 0; i < kernel->program->target_count && kernel->known[index] != word; i++)
        atomic_store_explicit(&kernel->on_devices[i].hint, NULL, memory_order_relaxed);
    kernel->known[index] = word;
}

static void set_pointer(cl_kernel kernel, cl_uint index, cl_mem memory, enum bt_pointer_kind kind,
                        const void *address)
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
    kernel->unified_count += (kind == BT_UNIFIED_POINTER) - (arg->pointer == BT_UNIFIED_POINTER);
    arg->pointer = kind;
    atomic_store_explicit(&kernel->memory_facts, 0, memory_order_relaxed);
    bt_kernel_set_value(kernel, index, &address);
}

void bt_kernel_set_memory(cl_kernel kernel, cl_uint index, cl_mem memory)
{
    const struct bt_arg_info *arg = &kernel->info->args[index];
    if (arg->kind == BT_ARG_IMAGE) {
        set_known(kernel, index,
                  memory->image.format |
                      (bt_is_read_as_texture(arg, memory) ? BT_IMAGE_IS_TEXTURE : 0));
        set_pointer(kernel, index, memory, BT_NO_POINTER, &memory->image);
    } else {
        set_pointer(kernel, index, memory, BT_NO_POINTER, memory ? memory->address : NULL);
    }
}

void bt_kernel_set_pointer(cl_kernel kernel, cl_uint index, enum bt_pointer_kind kind,
                           const void *address)
{
    set_pointer(kernel, index, NULL, address ? kind : BT_NO_POINTER, address);
}

void bt_kernel_set_local(cl_kernel kernel, cl_uint index, size_t size)
{
    kernel->args[index].local_size = size;
    kernel->args[index].is_set = true;
    kernel->local_arg_bytes = 0;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        if (kernel->info->args[i].kind != BT_ARG_LOCAL || !kernel->args[i].is_set)
            continue;
        bt_kernel_set_value(kernel, i, &kernel->local_arg_bytes);
        kernel->local_arg_bytes += bt_round_up(kernel->args[i].local_size, BT_MAX_ALIGNMENT);
    }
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
