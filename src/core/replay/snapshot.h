/* What replays run. Both kinds of object are immutable, so an update of a command buffer makes new
 * ones, and replays that have been enqueued keep the old. */
#pragma once

#include "core/object.h"
#include "core/queue/command.h"
#include "devices/replay.h"

/* One command, made as for an enqueue. It has units. */
struct bt_template {
    struct bt_object object;
    struct bt_capture capture;
    uint64_t serial;
};

/* Takes over the capture, which has a command. Returns NULL if memory ran out. */
struct bt_template *bt_template_new(struct bt_capture *capture);

struct bt_staged_template {
    struct bt_template *template;
    uint32_t stage;
};

/* A buffer's commands at one time, and the union of what they need. */
struct bt_snapshot;

/* The list is in the order of its stages. `state` is the device's, as in struct bt_recording. */
cl_int bt_snapshot_new(cl_command_queue queue, void *state, const struct bt_staged_template *list,
                       size_t count, struct bt_snapshot **snapshot_ret);

/* Whether any of its commands was made before its code. */
bool bt_snapshot_has_prerequisites(const struct bt_snapshot *snapshot);

/* The replay also retains `owner`, which keeps the device's state. */
cl_int bt_enqueue_replay(const struct bt_enqueue *enqueue, struct bt_snapshot *snapshot,
                         void *owner);
