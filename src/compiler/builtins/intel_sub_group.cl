/* cl_intel_subgroups and its kin, short of the shuffles. */
#include "collective.h"
#include "image/texel.h"

/* ---- Other names for the functions of narrow integers ---- */

#define ALIAS(type, name)                                                                          \
    BUILTIN type intel_##name(type value)                                                          \
    {                                                                                              \
        return name(value);                                                                        \
    }
#define SCANS(type, name, ...)                                                                     \
    ALIAS(type, sub_group_reduce_##name)                                                           \
    ALIAS(type, sub_group_scan_inclusive_##name)                                                   \
    ALIAS(type, sub_group_scan_exclusive_##name)
#define BROADCAST(width, type)                                                                     \
    BUILTIN type##width intel_sub_group_broadcast(type##width value, uint lane)                    \
    {                                                                                              \
        return sub_group_broadcast(value, lane);                                                   \
    }
#define FOR_EACH_WIDTH(F, ...)                                                                     \
    F(, __VA_ARGS__)                                                                               \
    F(2, __VA_ARGS__)                                                                              \
    F(4, __VA_ARGS__)                                                                              \
    F(8, __VA_ARGS__)                                                                              \
    F(16, __VA_ARGS__)
#define ALIASES(type, lowest, highest)                                                             \
    FOR_EACH_COMBINATION(SCANS, type, lowest, highest)                                             \
    FOR_EACH_WIDTH(BROADCAST, type)                                                                \
    BROADCAST(3, type)
FOR_EACH_NARROW_INTEGER(ALIASES)

/* ---- One element of a block in an image, whose x counts bytes ---- */

DECLARE_IMAGE_PRIMITIVES(read_only image2d_t)
DECLARE_IMAGE_PRIMITIVES(write_only image2d_t)
DECLARE_IMAGE_PRIMITIVES(read_write image2d_t)

#define VIEW constant struct bt_image_view *view

INLINE global uchar *row_of(VIEW, int y)
{
    return (global uchar *)view->address + y * view->row_pitch;
}

/* Beyond the ends of a row, a read repeats the last texel, and a write is dropped. */
#define IMAGE_ELEMENT(type)                                                                        \
    typedef type loose_##type __attribute__((aligned(1)));                                         \
    HELPER type read_##type(VIEW, int texel, int x, int y)                                         \
    {                                                                                              \
        const global uchar *row = row_of(view, clamp(y, 0, view->height - 1));                     \
        int length = view->width * texel;                                                          \
        if (!UNLIKELY(x < 0 || x > length - (int)sizeof(type)))                                    \
            return *(const global loose_##type *)(row + x);                                        \
        type value = 0;                                                                            \
        for (int i = 0; i < (int)sizeof(type); i++) {                                              \
            long at = (long)x + i;                                                                 \
            at = clamp(at & -texel, 0l, (long)length - texel) + (at & (texel - 1));                \
            value |= (type)row[at] << 8 * i;                                                       \
        }                                                                                          \
        return value;                                                                              \
    }                                                                                              \
    HELPER void write_##type(VIEW, int texel, int x, int y, type value)                            \
    {                                                                                              \
        int length = view->width * texel;                                                          \
        if ((uint)y >= (uint)view->height)                                                         \
            return;                                                                                \
        if (!UNLIKELY(x < 0 || x > length - (int)sizeof(type)))                                    \
            *(global loose_##type *)(row_of(view, y) + x) = value;                                 \
        else                                                                                       \
            for (uint i = 0; i < sizeof(type); i++)                                                \
                if (x + i < (uint)length)                                                          \
                    row_of(view, y)[x + i] = value >> 8 * i;                                       \
    }
IMAGE_ELEMENT(uchar)
IMAGE_ELEMENT(ushort)
IMAGE_ELEMENT(uint)
IMAGE_ELEMENT(ulong)

/* ---- Blocks. A work-item's elements are a sub-group apart in memory, or a row in an image. ----
 */

#define FOR_EACH_ELEMENT(type, value)                                                              \
  private                                                                                          \
    type *elements = (private type *)&value;                                                       \
    _Pragma("unroll") for (uint i = 0; i < sizeof value / sizeof(type); i++)

#define IN_MEMORY(p) p[get_sub_group_local_id() + (size_t)i * get_max_sub_group_size()]
#define IN_IMAGE(type, image, at)                                                                  \
    __bt_image_view(image), texel_size(__bt_image_format(image)),                                  \
        at.x + get_sub_group_local_id() * sizeof(type), at.y + i

#define READ(name, type, width, element, ...)                                                      \
    BUILTIN type##width intel_sub_group_block_read##name(__VA_ARGS__)                              \
    {                                                                                              \
        type##width value;                                                                         \
        FOR_EACH_ELEMENT(type, value) elements[i] = element;                                       \
        return value;                                                                              \
    }
#define WRITE(name, type, width, action, ...)                                                      \
    BUILTIN void intel_sub_group_block_write##name(__VA_ARGS__, type##width value)                 \
    {                                                                                              \
        FOR_EACH_ELEMENT(type, value) action;                                                      \
    }

#define MEMORY_BLOCKS(name, type, width, space)                                                    \
    READ(name, type, width, IN_MEMORY(p), const space type *p)                                     \
    WRITE(name, type, width, IN_MEMORY(p) = elements[i], space type * p)
#define IMAGE_BLOCKS(name, type, width, readable, writable)                                        \
    READ(name, type, width, read_##type(IN_IMAGE(type, image, at)), readable image2d_t image,      \
         int2 at)                                                                                  \
    WRITE(name, type, width, write_##type(IN_IMAGE(type, image, at), elements[i]),                 \
          writable image2d_t image, int2 at)
#define BLOCKS(width, suffix, type)                                                                \
    MEMORY_BLOCKS(suffix##width, type, width, global)                                              \
    MEMORY_BLOCKS(suffix##width, type, width, local)                                               \
    IMAGE_BLOCKS(suffix##width, type, width, read_only, write_only)                                \
    IMAGE_BLOCKS(suffix##width, type, width, read_write, read_write)

FOR_EACH_WIDTH(BLOCKS, , uint)
FOR_EACH_WIDTH(BLOCKS, _uc, uchar)
FOR_EACH_WIDTH(BLOCKS, _us, ushort)
FOR_EACH_WIDTH(BLOCKS, _ui, uint)
FOR_EACH_WIDTH(BLOCKS, _ul, ulong)
