/* How a test watches and upsets the test devices. Their library exports one of these. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct test_device_controls {
    atomic_bool pauses_copies; /* halfway, for as long as this is set */
    atomic_int paused_copies;
    atomic_int copies_to_fail; /* halfway, with CL_OUT_OF_RESOURCES */
    _Atomic uint64_t copied_bytes;

    atomic_bool is_full; /* allocations fail */
    _Atomic uint64_t allocated_bytes;

    atomic_int queued_commands; /* those that it has been handed, and has not begun */
};

extern struct test_device_controls test_device_controls;
