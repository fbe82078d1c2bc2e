/* For hints and for fields that something else orders: accesses that cost no fence. */
#pragma once

#include <stdatomic.h>

#define BT_LOAD_RELAXED(atomic) atomic_load_explicit(atomic, memory_order_relaxed)
#define BT_STORE_RELAXED(atomic, value) atomic_store_explicit(atomic, value, memory_order_relaxed)
