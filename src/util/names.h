/* The names of error codes and commands. */
#pragma once

#include <CL/cl.h>

/* Such as "CL_INVALID_VALUE"; just "error" for a code that is not the standard's. */
const char *bt_error_name(cl_int error);

const char *bt_command_name(cl_command_type type);
