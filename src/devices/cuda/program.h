/* Programs on a GPU. */
#pragma once

#include "devices/program.h"

extern const struct bt_program_ops bt_gpu_program_ops;
