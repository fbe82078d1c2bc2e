#include "compiler/ir/debug_options.h"

#include <string.h>

#ifdef NDEBUG
struct bt_debug_options bt_debug_options;
#else
struct bt_debug_options bt_debug_options = {.verifies_each = true};
#endif

bool bt_is_skipped(const char *optimisation)
{
    return bt_debug_options.skipped && strcmp(bt_debug_options.skipped, optimisation) == 0;
}
