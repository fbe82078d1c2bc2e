#include "devices/cuda/driver.h"

#include "util/log.h"

#include <dlfcn.h>

struct bt_cu_functions bt_cu;

/* Returns the first symbol that the library lacks, or NULL. */
static const char *find_functions(void *library)
{
#define FIND(name, symbol, ...) {#symbol, (void **)&bt_cu.name},
    const struct {
        const char *symbol;
        void **function;
    } wanted[] = {BT_CU_FUNCTIONS(FIND)};
#undef FIND
#define FIND_IF_THERE(name, symbol, ...) bt_cu.name = dlsym(library, #symbol);
    BT_CU_NEWER_FUNCTIONS(FIND_IF_THERE)
    for (size_t i = 0; i < BT_COUNT(wanted); i++)
        if (!(*wanted[i].function = dlsym(library, wanted[i].symbol)))
            return wanted[i].symbol;
    return NULL;
}

bool bt_cu_open(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        bt_log("no GPU: NVIDIA's driver cannot be loaded: %s", dlerror());
        return false;
    }

    int version = 0;
    bt_cu_result (*get_version)(int *) = dlsym(library, "cuDriverGetVersion");
    if (!get_version || get_version(&version) != BT_CU_SUCCESS || version < BT_CU_OLDEST_DRIVER) {
        bt_log("no GPU: NVIDIA's driver is for CUDA %d.%d, and Baton needs %d.%d", version / 1000,
               version % 1000 / 10, BT_CU_OLDEST_DRIVER / 1000, BT_CU_OLDEST_DRIVER % 1000 / 10);
        return false;
    }
    const char *missing = find_functions(library);
    if (missing) {
        bt_log("no GPU: NVIDIA's driver lacks %s", missing);
        return false;
    }
    bt_cu_result result = bt_cu.init(0);
    if (result != BT_CU_SUCCESS)
        bt_log("no GPU: NVIDIA's driver does not start: %s", bt_cu_name(result));
    return result == BT_CU_SUCCESS;
}

const char *bt_cu_name(bt_cu_result result)
{
    const char *name;
    return bt_cu.error_name(result, &name) == BT_CU_SUCCESS ? name : "an unknown error";
}
