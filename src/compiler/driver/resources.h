/* How much stack and memory baton-cc gets, whatever its parent had. */
#pragma once

#include <stdbool.h>

/* From now on, an allocation that fails in LLVM or Clang exits with BT_EXIT_OUT_OF_MEMORY. */
void bt_limit_resources(bool limits_memory);
