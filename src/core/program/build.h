/* Building, compiling and linking: one path for all three, with a callback or without. */
#pragma once

#include "core/program/program.h"

typedef void bt_build_notify_fn(cl_program program, void *user_data);

enum bt_build_kind { BT_BUILD, BT_COMPILE, BT_LINK };

/* The arguments of the entry point, already validated. */
struct bt_build_order {
    enum bt_build_kind kind;
    cl_program program;
    cl_uint device_count;
    const cl_device_id *devices; /* NULL for all of the program's */
    const char *options;
    cl_uint input_count;
    const cl_program *inputs; /* embedded headers, or what is linked */
    const char **input_names; /* of the headers */
    bt_build_notify_fn *notify;
    void *notify_data;
};

/* Returns the result of the entry point. With `notify` it returns at once, and calls that later if
 * the result is CL_SUCCESS. */
cl_int bt_build(const struct bt_build_order *order);

/* Programs use what a build with a callback makes without waiting for that callback, since other
 * runtimes have finished by then. So whatever needs the result calls this first, without the lock.
 */
void bt_await_builds(cl_program program);
