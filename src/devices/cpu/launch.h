/* Chooses a launch's groups and its code. */
#pragma once

#include "devices/program.h"

void bt_cpu_choose_local_size(const struct bt_device *device, const struct bt_routine *routine,
                              bool for_application, struct bt_range *range);

/* The header is a struct bt_kernel_run. */
cl_int bt_cpu_plan_launch(const struct bt_launch_request *request, struct bt_launch_plan *plan,
                          void *header);
