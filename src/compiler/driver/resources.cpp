extern "C" {
#include "compiler/driver/resources.h"
#include "abi/protocol.h"
}

#include <cstdlib>
#include <llvm/Support/ErrorHandling.h>
#include <sys/resource.h>

static void set_limit(int resource, rlim_t wanted)
{
    rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = BT_MIN(wanted, limit.rlim_max);
        setrlimit(resource, &limit);
    }
}

void bt_limit_resources(bool limits_memory)
{
    /* Generated source nests deeply. Linux leaves any main stack this much room to grow. */
    set_limit(RLIMIT_STACK, 120 << 20);
    if (limits_memory)
        set_limit(RLIMIT_DATA, static_cast<rlim_t>(BT_COMPILER_MEMORY_GIB) << 30);
    llvm::install_bad_alloc_error_handler(
        [](void *, const char *, bool) { std::_Exit(BT_EXIT_OUT_OF_MEMORY); });
    llvm::install_out_of_memory_new_handler();
}
