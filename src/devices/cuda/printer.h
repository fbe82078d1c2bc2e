/* A GPU kernel's printf: it leaves records in the stream's buffer, and the host formats them when
 * the launch is over. So it does with a fault in checked mode. Such a launch has the stream to
 * itself. */
#pragma once

#include "devices/cuda/work.h"

/* For a thread that has entered the driver, before the launch. */
bt_cu_result bt_gpu_begin_printing(struct bt_gpu_channel *channel);

/* Leaves the buffer empty. */
void bt_gpu_print(struct bt_gpu_channel *channel);

/* Clears the mailbox's fault. If that is what the command ends with, returns its message. */
char *bt_gpu_take_fault(struct bt_gpu_channel *channel, cl_int status);
