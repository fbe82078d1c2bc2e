#include "core/program/launch.h"

#include "abi/kernel.h"
#include "core/memory/allocation.h"
#include "core/memory/texture.h"
#include "core/memory/use.h"
#include "core/program/extents.h"
#include "core/queue/queue.h"

#include <alloca.h>
#include <string.h>

enum { FACTS_KNOWN = 1 << 30 };

/* For each argument, the unified allocation that it points into, retained, or NULL. There is no
 * such list for a kernel without unified pointers. */
typedef struct bt_allocation **allocation_list;

static const char *pointer_in(cl_kernel kernel, uint32_t index)
{
    const char *pointer;
    memcpy(&pointer, kernel->block + kernel->info->args[index].offset, sizeof pointer);
    return pointer;
}

/* ---- What code may assume ---- */

static unsigned facts_of_size(uint64_t size)
{
    return (size < BT_SMALL_BUFFER_LIMIT ? BT_VARIANT_SMALL_BUFFERS : 0) |
           (size < BT_CACHED_BUFFER_LIMIT ? BT_VARIANT_CACHED_BUFFERS : 0);
}

static unsigned facts_of_memory(cl_kernel kernel, uint32_t index)
{
    cl_mem memory = kernel->args[index].memory;
    unsigned facts = BT_VARIANT_DISJOINT | (memory->address ? 0 : BT_VARIANT_OWN_BUFFERS) |
                     facts_of_size(memory->size);
    for (uint32_t i = 0; i < index; i++)
        if (kernel->args[i].memory && bt_memory_overlaps(memory, kernel->args[i].memory))
            facts &= ~BT_VARIANT_DISJOINT;
    return facts;
}

/* A pointer may reach the whole of its allocation, and no other. */
static unsigned facts_of_pointer(cl_kernel kernel, uint32_t index, allocation_list allocations)
{
    const struct bt_allocation *own = allocations ? allocations[index] : NULL;
    if (!own)
        return 0;

    bool is_like_a_copy = own->home && (uintptr_t)pointer_in(kernel, index) % BT_MAX_ALIGNMENT == 0;
    unsigned facts = BT_VARIANT_DISJOINT | (is_like_a_copy ? BT_VARIANT_OWN_BUFFERS : 0) |
                     facts_of_size(own->request.size);
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        cl_mem memory = kernel->args[i].memory;
        if (i != index && (memory ? memory->root->unified : allocations[i]) == own)
            facts &= ~BT_VARIANT_DISJOINT;
    }
    return facts;
}

static unsigned find_memory_facts(cl_kernel kernel, allocation_list allocations)
{
    unsigned facts = BT_VARIANT_DISJOINT | facts_of_size(0);
    if (kernel->program->context->memory_count > 1)
        facts |= BT_VARIANT_OWN_BUFFERS;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        if (kernel->args[i].memory)
            facts &= facts_of_memory(kernel, i);
        else if (kernel->args[i].pointer)
            facts &= facts_of_pointer(kernel, i, allocations);
    }
    return facts;
}

/* Those of allocations are not kept, since another may take the place of one. */
static unsigned memory_facts(cl_kernel kernel, const struct bt_routine *routine,
                             allocation_list allocations)
{
    if (routine->info->traits & BT_KERNEL_FINDS_POINTERS)
        return 0;
    if (allocations)
        return find_memory_facts(kernel, allocations);

    unsigned facts = atomic_load_explicit(&kernel->memory_facts, memory_order_relaxed);
    if (!facts) {
        facts = FACTS_KNOWN | find_memory_facts(kernel, NULL);
        atomic_store_explicit(&kernel->memory_facts, facts, memory_order_relaxed);
    }
    return facts & ~FACTS_KNOWN;
}

/* ---- Arguments ---- */

/* On a GPU the host's other memory is a fault, from which there is no way back. */
static cl_int check_shared_pointer(cl_kernel kernel, uint32_t index, cl_device_id device)
{
    cl_context context = kernel->program->context;
    const char *pointer = pointer_in(kernel, index);
    if (device->device.description->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ||
        bt_allocated_bytes_from(context, pointer) || bt_allocated_bytes_from(context, pointer - 1))
        return CL_SUCCESS;
    return bt_fail(context, CL_INVALID_KERNEL_ARGS,
                   "argument %u of kernel %s is not from clSVMAlloc, so %s cannot reach it", index,
                   kernel->info->name, device->device.description->name);
}

/* Adds to `*size` the room for the views of images, which point to the device's copies. */
static cl_int prepare_copies(cl_kernel kernel, cl_device_id device, size_t *size)
{
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        cl_mem memory = kernel->args[i].memory;
        cl_int err = memory ? bt_memory_prepare(memory, device) : CL_SUCCESS;
        if (memory && err == CL_SUCCESS && bt_is_read_as_texture(&kernel->info->args[i], memory))
            err = bt_texture_prepare(memory, device);
        if (kernel->args[i].pointer == BT_SVM_POINTER)
            err = check_shared_pointer(kernel, i, device);
        if (err != CL_SUCCESS)
            return err;
        *size += kernel->info->args[i].kind == BT_ARG_IMAGE ? sizeof memory->image : 0;
    }
    return bt_pin_allocations(kernel->program->context, device);
}

/* A pointer to const is not enough, since a kernel may cast that away. */
static enum bt_access access_of(const struct bt_arg_info *arg, cl_mem memory)
{
    bool only_reads = arg->kind == BT_ARG_CONSTANT || arg->access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return only_reads ? BT_READS : bt_kernel_access(memory);
}

static void use_copies(cl_event command, cl_kernel kernel, cl_device_id device, char *block,
                       struct bt_image_view *view)
{
    const struct bt_kernel_info *info = kernel->info;
    for (uint32_t i = 0; i < info->arg_count; i++) {
        cl_mem memory = kernel->args[i].memory;
        if (!memory)
            continue;
        struct bt_memory_use use = bt_use_of_whole(memory, access_of(&info->args[i], memory));
        void *address = bt_command_use(command, device, &use);
        if (info->args[i].kind == BT_ARG_IMAGE) {
            *view = memory->image;
            view->address = (uintptr_t)address;
            view->format = kernel->known[i];
            if (view->format & BT_IMAGE_IS_TEXTURE)
                view->texture = bt_texture_on(memory, device);
            address = view++;
        }
        memcpy(block + info->args[i].offset, &address, sizeof address);
    }
}

/* Where there is one memory, the block has its addresses already. */
static void retain_objects(cl_event command, cl_kernel kernel)
{
    for (uint32_t i = 0; i < kernel->info->arg_count; i++)
        if (kernel->args[i].memory)
            bt_command_retain(command, kernel->args[i].memory);
}

/* ---- The command ---- */

static cl_int enqueue_planned(const struct bt_enqueue *enqueue, cl_kernel kernel,
                              const struct bt_routine *routine, const struct bt_launch_plan *launch,
                              const void *header, allocation_list allocations)
{
    struct bt_executable *executable = routine->executable;
    cl_command_queue queue = enqueue->queue;
    const struct bt_program_ops *ops = bt_ops_of(executable);
    struct bt_command_plan plan = {.work = ops->launch,
                                   .units = launch->units,
                                   .payload_size = ops->header_size + kernel->info->arg_bytes,
                                   .kernel = kernel->info->name,
                                   .retained_count = 1 + kernel->unified_count,
                                   .is_indirect = kernel->indirect_uses &&
                                                  routine->info->traits & BT_KERNEL_FINDS_POINTERS,
                                   .prerequisite_count = launch->prerequisite != NULL};
    if (bt_has_checks(executable)) {
        plan.work = ops->checked_launch;
        plan.payload_size += bt_check_args_size(kernel->info);
    }
    size_t views_at = plan.payload_size;
    bool has_copies = queue->context->memory_count > 1;
    cl_int err =
        has_copies ? prepare_copies(kernel, queue->device, &plan.payload_size) : CL_SUCCESS;
    if (err != CL_SUCCESS)
        return err;
    cl_event command = bt_command_new_using(enqueue, &plan, kernel->memory_count);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;

    char *payload = bt_command_payload(command), *block = payload + ops->header_size;
    memcpy(payload, header, ops->header_size);
    memcpy(block, kernel->block, kernel->info->arg_bytes);
    if (bt_has_checks(executable))
        bt_write_extents(kernel, queue->device, (void *)(block + kernel->info->arg_bytes));
    if (has_copies)
        use_copies(command, kernel, queue->device, block, (void *)(payload + views_at));
    else
        retain_objects(command, kernel);
    bt_command_retain(command, bt_module_of(executable));
    for (uint32_t i = 0; allocations && i < kernel->info->arg_count; i++)
        if (allocations[i])
            bt_command_retain(command, allocations[i]);
    if (launch->may_run_inline)
        bt_command_allow_inline(command);
    return bt_command_submit_after(command, enqueue, &launch->prerequisite,
                                   plan.prerequisite_count);
}

static cl_int plan_and_enqueue(const struct bt_enqueue *enqueue, cl_kernel kernel,
                               struct bt_device_kernel *on_device, const struct bt_range *range,
                               allocation_list allocations)
{
    const struct bt_routine *routine = on_device->routine;
    struct bt_launch_request request = {.device = &enqueue->queue->device->device,
                                        .routine = routine,
                                        .range = range,
                                        .group_count =
                                            bt_count_groups(range->global_size, range->local_size),
                                        .known = kernel->known,
                                        .memory_facts = memory_facts(kernel, routine, allocations),
                                        .local_arg_bytes = kernel->local_arg_bytes,
                                        .hint = &on_device->hint};
    if (request.group_count == 0)
        return bt_fail(kernel->program->context, CL_INVALID_GLOBAL_WORK_SIZE,
                       "the range has 2^63 work-groups or more");

    const struct bt_program_ops *ops = bt_ops_of(routine->executable);
    struct bt_launch_plan plan = {0};
    void *header = alloca(ops->header_size);
    cl_int err = ops->plan_launch(&request, &plan, header);
    if (err == CL_SUCCESS)
        err = enqueue_planned(enqueue, kernel, routine, &plan, header, allocations);
    if (plan.prerequisite)
        bt_node_release(plan.prerequisite);
    return err;
}

/* Not inlined, so that other launches pay for no frame. */
__attribute__((noinline)) static cl_int launch_with_allocations(const struct bt_enqueue *enqueue,
                                                                cl_kernel kernel,
                                                                struct bt_device_kernel *on_device,
                                                                const struct bt_range *range)
{
    uint32_t count = kernel->info->arg_count;
    struct bt_allocation **allocations = alloca(count * sizeof *allocations);
    for (uint32_t i = 0; i < count; i++)
        allocations[i] = kernel->args[i].pointer == BT_UNIFIED_POINTER
                             ? bt_find_unified(enqueue->queue->context, pointer_in(kernel, i))
                             : NULL;
    cl_int err = plan_and_enqueue(enqueue, kernel, on_device, range, allocations);
    for (uint32_t i = 0; i < count; i++)
        bt_drop_allocation(allocations[i]);
    return err;
}

cl_int bt_launch_kernel(const struct bt_enqueue *enqueue, cl_kernel kernel,
                        struct bt_device_kernel *on_device, const struct bt_range *range)
{
    return kernel->unified_count ? launch_with_allocations(enqueue, kernel, on_device, range)
                                 : plan_and_enqueue(enqueue, kernel, on_device, range, NULL);
}

cl_int bt_launch_nothing(const struct bt_enqueue *enqueue, const struct bt_routine *routine)
{
    struct bt_command_plan plan = {.work = bt_ops_of(routine->executable)->launch};
    cl_event command = bt_command_new(enqueue, &plan);
    return command ? bt_command_submit(command, enqueue) : CL_OUT_OF_HOST_MEMORY;
}
