/* Who moves the streams along. An application's thread that waits does so itself, for the last
 * fraction of a millisecond. Otherwise each stream's own thread, its *runner*, does. */
#pragma once

#include "devices/cuda/stream.h"

/* A thread's function, for a struct bt_gpu_stream. */
void bt_gpu_run_stream(void *argument);

/* Unless `at_once`, a runner that only naps is left to wake by itself, within some 0.2 ms. */
void bt_gpu_wake_runner(struct bt_gpu_stream *stream, bool at_once);

/* As in struct bt_executor_ops. */
void bt_gpu_flush(struct bt_executor *executor);
bool bt_gpu_watch(struct bt_executor *executor, const struct bt_waiting *waiting, void *subject,
                  uint64_t deadline);
