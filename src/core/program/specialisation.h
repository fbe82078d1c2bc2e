/* The specialisation constants of a program in SPIR-V. */
#pragma once

#include "core/program/program.h"

/* Sets one for later builds. The first call asks the compiler which there are. */
cl_int bt_specialise(cl_program program, cl_uint id, struct bt_span value);

/* Appends a struct bt_spec_constant for each that has been set. Needs bt_lock_programs(). */
void bt_copy_spec_constants(cl_program program, struct bt_buffer *constants);
