/* The functions of the extensions that -fdeclare-opencl-builtins leaves out. Reading these takes
 * time, so only a program that calls one gets them. */

#define __BT_BUILTIN __attribute__((overloadable, convergent))

/* ---- cl_khr_kernel_clock ---- */

#define __BT_CLOCK(scope)                                                                          \
    __BT_BUILTIN ulong clock_read_##scope(void);                                                   \
    __BT_BUILTIN uint2 clock_read_hilo_##scope(void);
__BT_CLOCK(device)
__BT_CLOCK(work_group)
__BT_CLOCK(sub_group)

/* ---- cl_khr_work_group_uniform_arithmetic ---- */

#define __BT_SCANS(prefix, name, type)                                                             \
    __BT_BUILTIN type prefix##_reduce_##name(type);                                                \
    __BT_BUILTIN type prefix##_scan_inclusive_##name(type);                                        \
    __BT_BUILTIN type prefix##_scan_exclusive_##name(type);
#define __BT_INTEGER_SCANS(name)                                                                   \
    __BT_SCANS(work_group, name, int)                                                              \
    __BT_SCANS(work_group, name, uint)                                                             \
    __BT_SCANS(work_group, name, long)                                                             \
    __BT_SCANS(work_group, name, ulong)
__BT_INTEGER_SCANS(and)
__BT_INTEGER_SCANS(or)
__BT_INTEGER_SCANS(xor)
__BT_INTEGER_SCANS(mul)
__BT_SCANS(work_group, mul, float)
__BT_SCANS(work_group, mul, double)
__BT_SCANS(work_group, logical_and, int)
__BT_SCANS(work_group, logical_or, int)
__BT_SCANS(work_group, logical_xor, int)

/* ---- cl_intel_subgroups and its kin ---- */

#define __BT_WIDTHS(F, ...)                                                                        \
    F(, __VA_ARGS__)                                                                               \
    F(2, __VA_ARGS__)                                                                              \
    F(4, __VA_ARGS__)                                                                              \
    F(8, __VA_ARGS__)                                                                              \
    F(16, __VA_ARGS__)

#define __BT_SHUFFLES(width, type)                                                                 \
    __BT_BUILTIN type##width intel_sub_group_shuffle(type##width, uint);                           \
    __BT_BUILTIN type##width intel_sub_group_shuffle_xor(type##width, uint);                       \
    __BT_BUILTIN type##width intel_sub_group_shuffle_down(type##width, type##width, uint);         \
    __BT_BUILTIN type##width intel_sub_group_shuffle_up(type##width, type##width, uint);
#define __BT_VECTOR_SHUFFLES(type)                                                                 \
    __BT_WIDTHS(__BT_SHUFFLES, type)                                                               \
    __BT_SHUFFLES(3, type)
__BT_VECTOR_SHUFFLES(int)
__BT_VECTOR_SHUFFLES(uint)
__BT_VECTOR_SHUFFLES(float)
__BT_SHUFFLES(, long)
__BT_SHUFFLES(, ulong)
__BT_SHUFFLES(, double)

#define __BT_BROADCAST(width, type)                                                                \
    __BT_BUILTIN type##width intel_sub_group_broadcast(type##width, uint);
#define __BT_NARROW(type)                                                                          \
    __BT_VECTOR_SHUFFLES(type)                                                                     \
    __BT_WIDTHS(__BT_BROADCAST, type)                                                              \
    __BT_BROADCAST(3, type)                                                                        \
    __BT_SCANS(intel_sub_group, add, type)                                                         \
    __BT_SCANS(intel_sub_group, min, type)                                                         \
    __BT_SCANS(intel_sub_group, max, type)
__BT_NARROW(char)
__BT_NARROW(uchar)
__BT_NARROW(short)
__BT_NARROW(ushort)

#define __BT_BLOCK(name, type, source, destination, ...)                                           \
    __BT_BUILTIN type intel_sub_group_block_read##name(source, ##__VA_ARGS__);                     \
    __BT_BUILTIN void intel_sub_group_block_write##name(destination, ##__VA_ARGS__, type);
#if __OPENCL_C_VERSION__ >= 200
#define __BT_READ_WRITE_BLOCK(name, type)                                                          \
    __BT_BLOCK(name, type, __read_write image2d_t, __read_write image2d_t, int2)
#else
#define __BT_READ_WRITE_BLOCK(name, type)
#endif
#define __BT_BLOCKS(width, suffix, type)                                                           \
    __BT_BLOCK(suffix##width, type##width, const __global type *, __global type *)                 \
    __BT_BLOCK(suffix##width, type##width, const __local type *, __local type *)                   \
    __BT_BLOCK(suffix##width, type##width, __read_only image2d_t, __write_only image2d_t, int2)    \
    __BT_READ_WRITE_BLOCK(suffix##width, type##width)
__BT_WIDTHS(__BT_BLOCKS, , uint)
__BT_WIDTHS(__BT_BLOCKS, _uc, uchar)
__BT_WIDTHS(__BT_BLOCKS, _us, ushort)
__BT_WIDTHS(__BT_BLOCKS, _ui, uint)
__BT_WIDTHS(__BT_BLOCKS, _ul, ulong)

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__BT_SCANS(work_group, mul, half)
__BT_VECTOR_SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
