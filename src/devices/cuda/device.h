/* NVIDIA's GPUs, as a kind of device. */
#pragma once

#include "devices/device.h"

extern const struct bt_device_kind bt_gpu_kind;
