/* The memory behind bt_scratch_reserve(). */
#pragma once

#include "scheduler/pool/work.h"

struct bt_scratch {
    char *memory;
    size_t size, touched;
};

/* Gives the memory back if there is more than is worth keeping through a sleep. */
void bt_scratch_trim(struct bt_scratch *scratch);
