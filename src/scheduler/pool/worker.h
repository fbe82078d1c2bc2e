/* A worker's life: find a range of units, run it chunk by chunk, and rest when there is none. */
#pragma once

#include "scheduler/pool/pool.h"

/* For a new thread, which has a worker that is SEARCHING, or one and its `first_work`. */
void bt_worker_main(struct bt_pool_thread *self);
