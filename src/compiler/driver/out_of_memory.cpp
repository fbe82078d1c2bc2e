extern "C" {
#include "compiler/driver/out_of_memory.h"
#include "abi/protocol.h"
}

#include <cstdlib>
#include <llvm/Support/ErrorHandling.h>

void bt_exit_when_out_of_memory()
{
    llvm::install_bad_alloc_error_handler(
        [](void *, const char *, bool) { std::_Exit(BT_EXIT_OUT_OF_MEMORY); });
    llvm::install_out_of_memory_new_handler();
}
