#include "core/program/launch.h"

#include "abi/kernel.h"
#include "core/memory/svm.h"
#include "core/memory/use.h"
#include "core/queue/queue.h"

#include <alloca.h>
#include <string.h>

enum { FACTS_KNOWN = 1 << 30 };

/* ---- What code may assume ---- */

static unsigned find_memory_facts(cl_kernel kernel)
{
    unsigned facts = BT_VARIANT_DISJOINT | BT_VARIANT_SMALL_BUFFERS;
    if (kernel->program->context->memory_count > 1)
        facts |= BT_VARIANT_OWN_BUFFERS;
    for (uint32_t i = 0; i < kernel->info->arg_count; i++) {
        cl_mem memory = kernel->args[i].memory;
        if (kernel->args[i].is_svm)
            return 0;
        if (memory && memory->address)
            facts &= ~BT_VARIANT_OWN_BUFFERS;
        if (memory && memory->size >= BT_SMALL_BUFFER_LIMIT)
            facts &= ~BT_VARIANT_SMALL_BUFFERS;
        for (uint32_t j = 0; memory && j < i; j++)
            if (kernel->args[j].memory && bt_memory_overlaps(memory, kernel->args[j].memory))
                facts &= ~BT_VARIANT_DISJOINT;
    }
    return facts;
}

static unsigned memory_facts(cl_kernel kernel, const struct bt_routine *routine)
{
    if (routine->info->traits & BT_KERNEL_FINDS_POINTERS)
        return 0;

    unsigned facts = atomic_load_explicit(&kernel->memory_facts, memory_order_relaxed);
    if (!facts) {
        facts = FACTS_KNOWN | find_memory_facts(kernel);
        atomic_store_explicit(&kernel->memory_facts, facts, memory_order_relaxed);
    }
    return facts & ~FACTS_KNOWN;
}

/* ---- Arguments ---- */

/* On a GPU the host's other memory is a fault, from which there is no way back. */
static cl_int check_shared_pointer(cl_kernel kernel, uint32_t index, cl_device_id device)
{
    cl_context context = kernel->program->context;
    const char *pointer;
    memcpy(&pointer, kernel->block + kernel->info->args[index].offset, sizeof pointer);
    if (device->device.description->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ||
        bt_svm_bytes_from(context, pointer) || bt_svm_bytes_from(context, pointer - 1))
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
        if (kernel->args[i].is_svm)
            err = check_shared_pointer(kernel, i, device);
        if (err != CL_SUCCESS)
            return err;
        *size += kernel->info->args[i].kind == BT_ARG_IMAGE ? sizeof memory->image : 0;
    }
    return bt_svm_prepare(kernel->program->context, device);
}

/* A pointer to const is not enough, since a kernel may cast that away. */
static enum bt_access access_of(const struct bt_arg_info *arg, cl_mem memory)
{
    bool only_reads = arg->kind == BT_ARG_CONSTANT || arg->access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return only_reads ? BT_READS : bt_kernel_access(memory);
}

static void use_copies(cl_event command, cl_kernel kernel, cl_device_id device, char *block)
{
    const struct bt_kernel_info *info = kernel->info;
    struct bt_image_view *view = (struct bt_image_view *)(block + info->arg_bytes);
    for (uint32_t i = 0; i < info->arg_count; i++) {
        cl_mem memory = kernel->args[i].memory;
        if (!memory)
            continue;
        struct bt_memory_use use = bt_use_of_whole(memory, access_of(&info->args[i], memory));
        void *address = bt_command_use(command, device, &use);
        if (info->args[i].kind == BT_ARG_IMAGE) {
            *view = memory->image;
            view->address = (uintptr_t)address;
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
                              struct bt_executable *executable, const struct bt_launch_plan *launch,
                              const void *header)
{
    cl_command_queue queue = enqueue->queue;
    const struct bt_program_ops *ops = bt_ops_of(executable);
    struct bt_command_plan plan = {.work = ops->launch,
                                   .units = launch->units,
                                   .payload_size = ops->header_size + kernel->info->arg_bytes,
                                   .kernel = kernel->info->name,
                                   .retained_count = 1,
                                   .prerequisite = launch->prerequisite};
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
    if (has_copies)
        use_copies(command, kernel, queue->device, block);
    else
        retain_objects(command, kernel);
    bt_command_retain(command, bt_module_of(executable));
    if (launch->may_run_inline)
        bt_command_allow_inline(command);
    return bt_command_submit(command, enqueue);
}

cl_int bt_launch_kernel(const struct bt_enqueue *enqueue, cl_kernel kernel,
                        struct bt_device_kernel *on_device, const struct bt_range *range)
{
    const struct bt_routine *routine = on_device->routine;
    struct bt_launch_request request = {.device = &enqueue->queue->device->device,
                                        .routine = routine,
                                        .range = range,
                                        .group_count =
                                            bt_count_groups(range->global_size, range->local_size),
                                        .known = kernel->known,
                                        .memory_facts = memory_facts(kernel, routine),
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
        err = enqueue_planned(enqueue, kernel, routine->executable, &plan, header);
    if (plan.prerequisite)
        bt_node_release(plan.prerequisite);
    return err;
}

cl_int bt_launch_nothing(const struct bt_enqueue *enqueue, const struct bt_routine *routine)
{
    struct bt_command_plan plan = {.work = bt_ops_of(routine->executable)->launch};
    cl_event command = bt_command_new(enqueue, &plan);
    return command ? bt_command_submit(command, enqueue) : CL_OUT_OF_HOST_MEMORY;
}
