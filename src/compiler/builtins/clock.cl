/* cl_khr_kernel_clock. A CPU's cores share the time-stamp counter. A GPU's multiprocessors each
 * count their own cycles, and share a coarser timer of nanoseconds. */
#include "common.h"

#define CLOCK(scope, ticks)                                                                        \
    BUILTIN ulong clock_read_##scope(void)                                                         \
    {                                                                                              \
        return ticks;                                                                              \
    }                                                                                              \
    BUILTIN uint2 clock_read_hilo_##scope(void)                                                    \
    {                                                                                              \
        return as_uint2(clock_read_##scope());                                                     \
    }

CLOCK(device, __bt_is_gpu() ? __builtin_readsteadycounter() : __builtin_readcyclecounter())
CLOCK(work_group, __builtin_readcyclecounter())
CLOCK(sub_group, __builtin_readcyclecounter())
