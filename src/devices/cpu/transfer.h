/* Copies and fills, which the workers share in chunks. */
#pragma once

#include "devices/device.h"

extern const struct bt_pool_work bt_cpu_copy, bt_cpu_fill;
