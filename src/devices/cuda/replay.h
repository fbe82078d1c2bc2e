/* Replays a command buffer on a stream. */
#pragma once

#include "devices/replay.h"

extern const struct bt_replay_ops bt_gpu_replay_ops;
