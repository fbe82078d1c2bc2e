/* The commands other than launches. The workers share copies and fills in chunks. */
#pragma once

#include "devices/transfer.h"
#include "scheduler/pool/work.h"

extern const struct bt_pool_work bt_cpu_copy, bt_cpu_fill, bt_cpu_call, bt_cpu_release;
