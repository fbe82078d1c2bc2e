/* Making SPIR-V, and programs of it. A module lasts until the next is made. */
#pragma once

#include "program/helpers.h"

/* By Clang's own target. `option` is one word, such as -O2. */
struct bt_buffer *compile_module(const char *source, const char *option);

/* From text, as SPIR-V 1.`minor`. */
struct bt_buffer *assemble_module(const char *text, unsigned minor);

/* A module's words, of which these are in the header. */
enum { VERSION_WORD = 1, GENERATOR_WORD = 2 };
static inline uint32_t *words_of(const struct bt_buffer *module)
{
    return (uint32_t *)module->data;
}

cl_program from_module(const struct bt_buffer *module);
cl_program build_module(const struct bt_buffer *module, const char *options);

/* The text of `kernel void k(global int *out)`. The body may use %out, %uint, %ulong, %bool and
 * the constants %0u to %3u, and stores %result there. */
#define KERNEL_TEXT(capabilities, decorations, declarations, body)                                 \
    "OpCapability Addresses OpCapability Kernel OpCapability Int64 " capabilities                  \
    " OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %k \"k\" " decorations                   \
    " %void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0 %ulong = OpTypeInt 64 0"        \
    " %0u = OpConstant %uint 0 %1u = OpConstant %uint 1"                                           \
    " %2u = OpConstant %uint 2 %3u = OpConstant %uint 3"                                           \
    " %pointer = OpTypePointer CrossWorkgroup %uint %type = OpTypeFunction %void "                 \
    "%pointer " declarations                                                                       \
    " %k = OpFunction %void None %type %out = OpFunctionParameter %pointer"                        \
    " %entry = OpLabel " body " OpStore %out %result OpReturn OpFunctionEnd"

#define STORES_3 KERNEL_TEXT("", "", "", "%result = OpIAdd %uint %1u %2u")
