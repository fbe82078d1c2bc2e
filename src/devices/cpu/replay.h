/* Replays a command buffer on the pool. */
#pragma once

#include "devices/replay.h"

extern const struct bt_replay_ops bt_cpu_replay_ops;
