/* Defines the built-in functions that the module calls. */
#include "compiler/builtins/library.h"
#include "compiler/lower/passes.h"

void bt_link_library(struct bt_kernel *k)
{
    k->has_failed = !bt_link_builtins(k->module, k->log);
}
