/* A context with the CPU and two test devices, and an in-order queue on each. */
#pragma once

#include "support/support.h"
#include "test_device/controls.h"

#include <CL/cl_ext_sched.h>
#include <sched.h>

enum { CPU, FIRST, SECOND, DEVICES };

extern cl_device_id devices[DEVICES];
extern cl_command_queue queues[DEVICES];
extern struct test_device_controls *controls;

/* `cl.device` and `cl.queue` are the CPU's. */
void open_all_devices(void);

/* Also checks that the test devices have got all their memory back. */
void close_all_devices(void);

#define MIGRATION_SUITE(name)                                                                      \
    TestSuite(name, .init = open_all_devices, .fini = close_all_devices, .timeout = 60)

/* For a wait that the suite's timeout bounds. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    sched_yield()

cl_command_queue make_queue_on(int device);
cl_int final_status(cl_event event);

/* Adds `amount` to each byte of a buffer or sub-buffer. The caller releases the event. */
cl_event enqueue_add(cl_command_queue queue, cl_mem buffer, cl_uchar amount, cl_uint wait_count,
                     const cl_event *wait_list);

cl_mem make_sub_buffer(cl_mem buffer, size_t offset, size_t size);
