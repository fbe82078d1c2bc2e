/* What the process has mapped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether a byte can be read. It takes a system call, and answers true where that is forbidden. */
bool bt_is_readable(uintptr_t address);
