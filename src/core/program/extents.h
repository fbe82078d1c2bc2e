/* What a checked kernel is told about the memory that its arguments point to: see abi/check.h. */
#pragma once

#include "core/program/kernel.h"

size_t bt_check_args_size(const struct bt_kernel_info *info);
void bt_write_extents(cl_kernel kernel, cl_device_id device, struct bt_check_args *args);
