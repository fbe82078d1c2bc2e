/* Sleeping on a word of memory. */
#pragma once

#include "os/clock.h"

#include <stdatomic.h>

/* Sleeps if *word is `expected`, and may return for no reason. False once the deadline is past. */
bool bt_futex_wait(atomic_uint *word, unsigned expected, uint64_t deadline);

/* Wakes one sleeper. The word need not exist any more. */
void bt_futex_wake(atomic_uint *word);
