#include "devices/cpu/device.h"

const struct bt_device_kind *const bt_device_kinds[] = {&bt_cpu_kind, NULL};
