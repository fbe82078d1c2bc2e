/* The events that show how far a stream has come, and when. Each function needs the stream's lock,
 * and a thread that has entered the driver. */
#pragma once

#include "devices/cuda/stream.h"

/* Records an event behind the latest flight, unless it has one. */
bt_cu_result bt_mark_last_flight(struct bt_gpu_stream *stream, bool can_sleep);

/* Records one that can wake a thread, behind the latest flight, which has only one that cannot. */
bt_cu_result bt_add_alarm(struct bt_gpu_stream *stream);

/* Gives the latest flight, which is about to be issued, the event that its time counts from. */
bt_cu_result bt_start_timing(struct bt_gpu_stream *stream);

/* Adds the times of a timed flight that is over to its slot. */
void bt_read_times(struct bt_gpu_stream *stream, const struct bt_gpu_flight *flight, uint64_t now);
