/* The launches of a command buffer as CUDA graphs, which last from one replay to the next. A graph
 * is a chain of launches that follow one another in the recording, and are one grid each. A replay
 * changes only those of its nodes whose command, code or ticket is not what it was.
 *
 * Each stream has its own graphs, under its lock: the driver would make the launches of one graph
 * wait for each other, whatever their streams. */
#pragma once

#include "devices/cuda/launch.h"
#include "devices/replay.h"

/* The `state` of a recording. */
void *bt_gpu_graphs_open(const struct bt_device *device, size_t capacity);
void bt_gpu_graphs_close(void *state);

/* The next two need a thread that has entered the driver, and `room` for any payload. */

/* Fills in the step for a graph that starts with command `first`, and returns how many commands
 * that has; or 0, if there is to be no graph. */
size_t bt_gpu_plan_graph(const struct bt_recording *recording, size_t first,
                         const struct bt_gpu_channel *channel, struct bt_gpu_run *room,
                         struct bt_gpu_step *step);

/* Launches the graph that has just been planned. `ticket` is as in struct bt_gpu_step. */
bt_cu_result bt_gpu_launch_graph(const struct bt_recording *recording, size_t first, size_t count,
                                 const struct bt_gpu_channel *channel, struct bt_gpu_run *room,
                                 uint64_t ticket);
