/* The CPU device: the pool's workers are its compute units, and the host's memory is its own. */
#pragma once

#include "devices/device.h"

extern const struct bt_device_kind bt_cpu_kind;
