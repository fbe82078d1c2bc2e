#include "devices/cpu/device.h"
#include "devices/cuda/device.h"

const struct bt_device_kind *const bt_device_kinds[] = {&bt_cpu_kind, &bt_gpu_kind, NULL};
