#include "core/replay/command_buffer.h"

#include "core/program/launch.h"
#include "core/queue/event.h"
#include "core/queue/queue.h"

#include <stdlib.h>

static cl_mutable_command_khr *commands_of(cl_command_buffer_khr buffer)
{
    return (cl_mutable_command_khr *)buffer->commands.data;
}

static const struct bt_replay_ops *ops_of(cl_command_buffer_khr buffer)
{
    return buffer->queue->device->device.kind->replays;
}

static void release_if_any(void *handle)
{
    if (handle)
        bt_release_internal(handle);
}

static void drop_snapshot(cl_command_buffer_khr buffer)
{
    release_if_any(buffer->snapshot);
    buffer->snapshot = NULL;
}

static void free_command(cl_mutable_command_khr command)
{
    release_if_any(command->template);
    release_if_any(command->launch.kernel);
    release_if_any(command->original);
    bt_object_free(command);
}

static void destroy(struct bt_object *object)
{
    cl_command_buffer_khr buffer = (cl_command_buffer_khr)object;
    if (buffer->state)
        ops_of(buffer)->close(buffer->state);
    drop_snapshot(buffer);
    for (size_t i = 0; i < bt_command_count(buffer); i++)
        free_command(commands_of(buffer)[i]);
    bt_buffer_free(&buffer->commands);
    bt_queue_release(buffer->queue);
    pthread_mutex_destroy(&buffer->lock);
    bt_object_free(buffer);
}

cl_command_buffer_khr bt_command_buffer_new(cl_command_queue queue)
{
    cl_command_buffer_khr buffer = malloc(sizeof *buffer);
    if (!buffer)
        return NULL;
    *buffer = (struct _cl_command_buffer_khr){.queue = queue,
                                              .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    bt_object_init(buffer, BT_COMMAND_BUFFER, destroy);
    bt_retain(queue);
    return buffer;
}

/* ---- Launches ---- */

/* The application has no reference to the clone. */
static cl_kernel clone_kernel(cl_kernel kernel)
{
    cl_kernel clone = bt_kernel_clone(kernel);
    if (clone) {
        bt_retain_internal(clone);
        bt_release(clone);
    }
    return clone;
}

static bool has_all_arguments(cl_kernel kernel)
{
    for (uint32_t i = 0; i < kernel->info->arg_count; i++)
        if (!kernel->args[i].is_set)
            return false;
    return true;
}

static cl_int make_template(struct bt_capture *capture, struct bt_template **template)
{
    if (!capture->command->node.units) {
        bt_capture_release(capture);
        return CL_SUCCESS;
    }
    return (*template = bt_template_new(capture)) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_launch_version_fork(cl_mutable_command_khr command, struct bt_launch_version *version)
{
    *version = (struct bt_launch_version){command, command->launch, NULL};
    version->setup.kernel = clone_kernel(command->launch.kernel);
    return version->setup.kernel ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_launch_version_build(struct bt_launch_version *version)
{
    cl_command_queue queue = version->command->buffer->queue;
    cl_kernel kernel = version->setup.kernel;
    struct bt_range range = version->setup.range;
    if (bt_is_empty_range(&range) || !has_all_arguments(kernel))
        return CL_SUCCESS;

    struct bt_device_kernel *on_device = bt_kernel_on(kernel, queue->device);
    if (!version->setup.has_local_size && !on_device->routine->info->required_size[0])
        bt_ops_of(on_device->routine->executable)
            ->choose_local_size(&queue->device->device, on_device->routine, false, &range);

    struct bt_capture capture = {0};
    struct bt_enqueue enqueue = {queue, CL_COMMAND_NDRANGE_KERNEL, .capture = &capture};
    cl_int err = bt_launch_kernel(&enqueue, kernel, on_device, &range);
    return err == CL_SUCCESS ? make_template(&capture, &version->template) : err;
}

void bt_launch_version_swap(struct bt_launch_version *version)
{
    cl_mutable_command_khr command = version->command;
    struct bt_launch_version old = {command, command->launch, command->template};
    command->launch = version->setup;
    command->template = version->template;
    *version = old;
    drop_snapshot(command->buffer);
}

void bt_launch_version_release(struct bt_launch_version *version)
{
    release_if_any(version->template);
    release_if_any(version->setup.kernel);
}

/* From the setup that the command has. */
static cl_int build_launch(cl_mutable_command_khr command)
{
    struct bt_launch_version version = {command, command->launch, NULL};
    cl_int err = bt_launch_version_build(&version);
    if (err == CL_SUCCESS) {
        bt_launch_version_swap(&version);
        release_if_any(version.template);
    }
    return err;
}

/* ---- Recording ---- */

static cl_mutable_command_khr new_command(cl_command_buffer_khr buffer)
{
    cl_mutable_command_khr command = malloc(sizeof *command);
    if (command)
        *command =
            (struct _cl_mutable_command_khr){.object = {&bt_dispatch, .kind = BT_MUTABLE_COMMAND},
                                             .buffer = buffer,
                                             .index = bt_command_count(buffer)};
    return command;
}

/* A command goes in the first stage that comes after all that it waits for. */
static void place(cl_mutable_command_khr command, struct bt_sync_points after, bool is_barrier)
{
    cl_command_buffer_khr buffer = command->buffer;
    bool follows_all = !(buffer->queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
                       (is_barrier && after.count == 0);
    uint32_t stage = follows_all ? buffer->stage_count : buffer->first_open_stage;
    for (cl_uint i = 0; i < after.count; i++)
        stage = BT_MAX(stage, commands_of(buffer)[after.list[i] - 1]->next_stage);

    command->stage = stage;
    command->next_stage = stage + !is_barrier;
    buffer->stage_count = BT_MAX(buffer->stage_count, command->next_stage);
    if (is_barrier)
        buffer->first_open_stage = stage;
}

/* Frees the command unless all has gone well, which `err` says so far. */
static cl_int add(cl_mutable_command_khr command, cl_int err, struct bt_sync_points after,
                  bool is_barrier)
{
    struct bt_buffer *commands = &command->buffer->commands;
    if (err == CL_SUCCESS) {
        bt_buffer_append(commands, &command, sizeof command);
        err = commands->failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
        commands->failed = false;
    }
    if (err == CL_SUCCESS)
        place(command, after, is_barrier);
    else
        free_command(command);
    return err;
}

cl_int bt_record_barrier(cl_command_buffer_khr buffer, struct bt_sync_points after)
{
    cl_mutable_command_khr command = new_command(buffer);
    return command ? add(command, CL_SUCCESS, after, true) : CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_record_transfer(cl_command_buffer_khr buffer, struct bt_sync_points after,
                          struct bt_capture *capture)
{
    cl_mutable_command_khr command = new_command(buffer);
    if (command)
        return add(command, make_template(capture, &command->template), after, false);
    bt_capture_release(capture);
    return CL_OUT_OF_HOST_MEMORY;
}

cl_int bt_record_launch(cl_command_buffer_khr buffer, struct bt_sync_points after,
                        struct bt_launch_setup setup, cl_mutable_command_khr *command_ret)
{
    cl_mutable_command_khr command = *command_ret = new_command(buffer);
    if (!command)
        return CL_OUT_OF_HOST_MEMORY;
    bt_retain_internal(command->original = setup.kernel);
    command->launch = setup;
    command->launch.kernel = clone_kernel(setup.kernel);
    return add(command, command->launch.kernel ? build_launch(command) : CL_OUT_OF_HOST_MEMORY,
               after, false);
}

/* ---- Finalising ---- */

static int compare_places(const void *left, const void *right)
{
    cl_mutable_command_khr a = *(const cl_mutable_command_khr *)left;
    cl_mutable_command_khr b = *(const cl_mutable_command_khr *)right;
    if (a->stage != b->stage)
        return a->stage < b->stage ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

cl_int bt_command_buffer_finalize(cl_command_buffer_khr buffer)
{
    size_t count = bt_command_count(buffer);
    if (!(buffer->state = ops_of(buffer)->open(&buffer->queue->device->device, count)))
        return CL_OUT_OF_HOST_MEMORY;
    if (count)
        qsort(commands_of(buffer), count, sizeof *commands_of(buffer), compare_places);
    return CL_SUCCESS;
}

cl_command_buffer_state_khr bt_command_buffer_state(cl_command_buffer_khr buffer)
{
    if (!buffer->state)
        return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    for (size_t i = 0; !buffer->snapshot && i < bt_command_count(buffer); i++) {
        cl_mutable_command_khr command = commands_of(buffer)[i];
        if (!command->template && command->original && !has_all_arguments(command->launch.kernel))
            return CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
    }
    return CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
}

/* ---- Enqueueing ---- */

/* A launch that was made before its code is made again afterwards. The code may change the choice
 * of groups and let it run inline, and a generation that has failed is tried anew. */
static cl_int renew_launches(cl_command_buffer_khr buffer)
{
    cl_int err = CL_SUCCESS;
    for (size_t i = 0; i < bt_command_count(buffer) && err == CL_SUCCESS; i++) {
        cl_mutable_command_khr command = commands_of(buffer)[i];
        const struct bt_node *awaited =
            command->template ? command->template->capture.prerequisite : NULL;
        if (awaited && (bt_node_has_ended(awaited) || !bt_node_usable(awaited)))
            err = build_launch(command);
    }
    return err;
}

static cl_int take_snapshot(cl_command_buffer_khr buffer)
{
    struct bt_staged_template *list = calloc(bt_command_count(buffer) + 1, sizeof *list);
    if (!list)
        return CL_OUT_OF_HOST_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < bt_command_count(buffer); i++) {
        cl_mutable_command_khr command = commands_of(buffer)[i];
        if (command->template)
            list[count++] = (struct bt_staged_template){command->template, command->stage};
    }
    cl_int err = bt_snapshot_new(buffer->queue, buffer->state, list, count, &buffer->snapshot);
    free(list);
    return err;
}

static cl_int refresh_snapshot(cl_command_buffer_khr buffer)
{
    if (buffer->snapshot && !bt_snapshot_has_prerequisites(buffer->snapshot))
        return CL_SUCCESS;
    if (bt_command_buffer_state(buffer) != CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)
        return bt_fail(buffer->queue->context, CL_INVALID_OPERATION, "the command buffer %s",
                       buffer->state ? "has a kernel that lacks arguments" : "is not finalised");
    cl_int err = renew_launches(buffer);
    return err == CL_SUCCESS && !buffer->snapshot ? take_snapshot(buffer) : err;
}

cl_int bt_command_buffer_enqueue(cl_command_buffer_khr buffer, const struct bt_enqueue *enqueue)
{
    pthread_mutex_lock(&buffer->lock);
    cl_int err = refresh_snapshot(buffer);
    struct bt_snapshot *snapshot = err == CL_SUCCESS ? buffer->snapshot : NULL;
    if (snapshot)
        bt_retain_internal(snapshot);
    pthread_mutex_unlock(&buffer->lock);

    if (snapshot) {
        err = bt_enqueue_replay(enqueue, snapshot, buffer);
        bt_release_internal(snapshot);
    }
    return err;
}
