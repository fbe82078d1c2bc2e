/* Moves a stream along: learns what the GPU has finished, reports that, and issues more. */
#pragma once

#include "devices/cuda/stream.h"

/* Any thread that holds no lock may. It leaves the work to another that is at it, unless it
 * `insists`. `may_copy` is as in issue.h. Returns whether anything happened. */
bool bt_stream_advance(struct bt_gpu_stream *stream, bool insists, bool may_copy);
