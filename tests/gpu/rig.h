/* A context with a GPU, and what the tests of the contract have. */
#pragma once

#include "cuda_stand_in/controls.h"
#include "sched/rig.h"

void choose_gpu(void); /* for a test that opens the device itself */
void open_gpu(void);
void open_gpu_and_cpu(void);
#define GPU_SUITE(name, open) TestSuite(name, .init = (open), .fini = close_device, .timeout = 120)

/* Skips the test on a real GPU. */
struct cuda_stand_in_controls *stand_in(void);

/* Does not wait. A `group` of 0 leaves the choice to the runtime. */
cl_event enqueue(cl_command_queue queue, cl_kernel kernel, size_t items, size_t group);

/* A kernel of one work-item that adds one to the first word of `counter`, with its code loaded. */
cl_kernel make_bump(cl_mem counter);
cl_int first_word(cl_mem buffer);

/* Of the whole process, in nanoseconds. */
uint64_t processor_time(void);
