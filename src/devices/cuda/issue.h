/* Hands a stream's commands to the driver. */
#pragma once

#include "devices/cuda/stream.h"

/* Issues all that can be. It needs the stream's lock, and a thread that has entered the driver.
 * With `may_copy`, the thread may also spend up to a millisecond on one step of a transfer, and
 * unlocks meanwhile. */
void bt_stream_issue(struct bt_gpu_stream *stream, bool may_copy);
