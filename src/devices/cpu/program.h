/* Programs on the CPU. */
#pragma once

#include "devices/program.h"

extern const struct bt_program_ops bt_cpu_program_ops;
