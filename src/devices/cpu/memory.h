/* The CPU device's memory, as struct bt_device_ops describes it. */
#pragma once

#include "devices/device.h"

bool bt_cpu_allocate(const struct bt_device *device, struct bt_storage *storage, size_t size,
                     size_t alignment);
void bt_cpu_free(const struct bt_device *device, struct bt_storage *storage);
void bt_cpu_trim(const struct bt_device *device);
