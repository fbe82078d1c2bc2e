/* The choice of a local size on a GPU. */
#pragma once

#include "devices/program.h"

void bt_gpu_choose_local_size(const struct bt_device *device, const struct bt_routine *routine,
                              bool for_application, struct bt_range *range);
