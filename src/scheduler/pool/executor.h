/* The pool as the graph sees it. Each group is an executor with these functions. */
#pragma once

#include "scheduler/graph/executor.h"

extern const struct bt_executor_ops bt_pool_ops;
