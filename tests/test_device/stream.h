/* An executor that behaves as a GPU's stream does. One thread runs commands in the order in which
 * they came, and another tells the graph of their ends, some time later. */
#pragma once

#include "scheduler/graph/executor.h"

enum { STREAM_COUNT = 2 };

/* It runs the CPU's kinds of work, as one worker would. */
struct bt_executor *open_stream(unsigned index);
