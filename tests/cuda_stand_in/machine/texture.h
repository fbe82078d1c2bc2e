/* What the driver and the machine both know of textures. */
#pragma once

#include "devices/cuda/driver.h"

/* In bytes; 0 for a format that is unknown. */
unsigned channel_size(const struct bt_cu_resource *texture);
