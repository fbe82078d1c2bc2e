/* How a test watches and upsets the stand-in for libcuda.so.1, which exports one of these.
 * With CUDA_STAND_IN_LOG set, it also explains faults and rejected PTX on stderr. With
 * CUDA_STAND_IN_SAVE naming a folder, it leaves there all PTX that it is given to link. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct cuda_stand_in_controls {
    atomic_int driver_version; /* 13000 */
    atomic_int init_result;
    atomic_int device_count;       /* 1, and at most 8 */
    atomic_int compute_major;      /* 9 */
    atomic_bool has_slow_compiler; /* whose first compilation an exit may overtake */

    /* Fallible calls create, allocate, register, link, load, record, launch or copy. */
    atomic_int fail_in; /* the Nth from now is out of memory, once */
    atomic_int fallible_calls;
    atomic_bool is_full; /* allocations of device and managed memory fail */

    atomic_bool was_initialised, has_context;
    _Atomic uint64_t device_bytes, registered_bytes;   /* live */
    atomic_int modules, managed_allocations, textures; /* live */
    _Atomic uint64_t prefetched_bytes;                 /* to a GPU, less those to the host */
    atomic_int launches, graph_launches, graph_updates, overlapping_edges;
    atomic_int graphs;             /* live executable ones */
    _Atomic(void *) last_function; /* of the kernel that was last put in a stream */
    atomic_int blocked_calls;      /* those that have waited for a kernel for over 100 ms */
};

extern struct cuda_stand_in_controls cuda_stand_in_controls;
