/* A thread that must wait for an inline command runs it, if no worker is about to and nothing
 * more urgent waits.
 *
 * An inline command is one chunk that needs little stack and no scratch memory, so the thread needs
 * nothing of a worker's. It takes the command's task, as a worker would.
 */
#pragma once

#include "scheduler/graph/executor.h"

void bt_run_on_caller(const struct bt_wait_target *target);
