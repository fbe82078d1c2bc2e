/* A worker's life: find a range of units, run it chunk by chunk, and rest when there is none. */
#pragma once

#include "scheduler/pool/pool.h"

/* The thread of a worker that has been made SEARCHING. */
void bt_worker_main(struct bt_worker *worker);
