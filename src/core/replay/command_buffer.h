/* Command buffers, and the commands that are recorded in them. */
#pragma once

#include "core/program/kernel.h"
#include "core/replay/snapshot.h"

#include <CL/cl_command_buffer.h>
#include <pthread.h>

/* As it was given: at most two names with their values, and the terminator. */
struct bt_property_list {
    size_t length; /* 0 if there was no list */
    cl_properties entries[5];
};

/* What a launch is made from, whenever it has to be made again. */
struct bt_launch_setup {
    cl_kernel kernel; /* a clone, retained, whose arguments never change; NULL for other commands */
    struct bt_range range;
    bool has_local_size; /* from the application */
};

/* It lasts as long as its buffer, whose lock guards `launch` and `template`. */
struct _cl_mutable_command_khr {
    struct bt_object object; /* only to be recognised: it has no counts */
    cl_command_buffer_khr buffer;
    uint32_t index;
    uint32_t stage, next_stage; /* its own, and the first in which it is over */

    /* Of a launch. */
    cl_kernel original; /* retained */
    struct bt_property_list properties;
    cl_mutable_dispatch_fields_khr updatable;
    struct bt_launch_setup launch;

    struct bt_template *template; /* retained; NULL if it has nothing to do, or lacks arguments */
};

struct _cl_command_buffer_khr {
    struct bt_object object;

    /* Immutable. */
    cl_command_queue queue; /* retained as by the application, since commands are made in it */
    struct bt_property_list properties;
    cl_command_buffer_flags_khr flags;
    cl_mutable_dispatch_asserts_khr asserts;

    /* Guards the rest, and comes before all other locks. It is recursive, since an error is
     * explained to the context's callback under it. */
    pthread_mutex_t lock;
    struct bt_buffer commands; /* handles: as they were recorded, and once finalised by stage */
    uint32_t first_open_stage, stage_count; /* the former is the one after the last barrier */
    void *state;                            /* the device's; NULL until the buffer is finalised */
    struct bt_snapshot *snapshot; /* retained; NULL until it is needed, and after a change */
};

/* Returns NULL if memory ran out. The caller fills in the properties. */
cl_command_buffer_khr bt_command_buffer_new(cl_command_queue queue);

/* This takes the lock itself. Whoever calls any function further below holds it. */
cl_int bt_command_buffer_enqueue(cl_command_buffer_khr buffer, const struct bt_enqueue *enqueue);

cl_command_buffer_state_khr bt_command_buffer_state(cl_command_buffer_khr buffer);
cl_int bt_command_buffer_finalize(cl_command_buffer_khr buffer);

/* ---- Recording. A command's sync point is the count once it has been added. ---- */

static inline size_t bt_command_count(cl_command_buffer_khr buffer)
{
    return buffer->commands.size / sizeof(cl_mutable_command_khr);
}

struct bt_sync_points {
    cl_uint count;
    const cl_sync_point_khr *list;
};

cl_int bt_record_barrier(cl_command_buffer_khr buffer, struct bt_sync_points after);

/* Takes over the capture. */
cl_int bt_record_transfer(cl_command_buffer_khr buffer, struct bt_sync_points after,
                          struct bt_capture *capture);

/* Here the setup's kernel is the application's. The caller fills in the command's properties. */
cl_int bt_record_launch(cl_command_buffer_khr buffer, struct bt_sync_points after,
                        struct bt_launch_setup setup, cl_mutable_command_khr *command_ret);

/* ---- Updating ---- */

/* A launch as it is to be, or has been. */
struct bt_launch_version {
    cl_mutable_command_khr command;
    struct bt_launch_setup setup;
    struct bt_template *template;
};

/* Makes a version like the command's own, with a new clone to set arguments on and no template. */
cl_int bt_launch_version_fork(cl_mutable_command_khr command, struct bt_launch_version *version);

/* Makes the template of a version that has been validated. */
cl_int bt_launch_version_build(struct bt_launch_version *version);

/* Exchanges it with the command's own, so a second call undoes the first. */
void bt_launch_version_swap(struct bt_launch_version *version);

void bt_launch_version_release(struct bt_launch_version *version);
