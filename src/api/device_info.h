/* The topics of clGetDeviceInfo() that have files of their own. */
#pragma once

#include "api/reply.h"
#include "core/device.h"

/* What a topic answers to a name that is not its own. No error code is positive. */
enum { BT_UNANSWERED = 1 };

cl_int bt_arithmetic_info(cl_device_id device, cl_device_info name, const struct bt_reply *r);
cl_int bt_language_info(cl_device_id device, cl_device_info name, const struct bt_reply *r);
cl_int bt_unified_memory_info(cl_device_id device, cl_device_info name, const struct bt_reply *r);
cl_int bt_command_buffer_info(cl_device_id device, cl_device_info name, const struct bt_reply *r);
