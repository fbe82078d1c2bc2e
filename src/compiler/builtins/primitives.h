/* What the built-in library may ask of the compiler. Passes replace every call. */
#pragma once

#include "abi/image.h"
#include "compiler/builtins/item.h"

#define PRIMITIVE __attribute__((const, nothrow))

/* Whether the target multiplies and adds in one instruction. Without one, fma is a slow call. */
PRIMITIVE bool __bt_has_fma(void);

/* Whether each work-item is a thread of its own, which sees others' stores only through fences. */
PRIMITIVE bool __bt_is_gpu(void);

/* Whether the program was built with -cl-fast-relaxed-math or -cl-unsafe-math-optimizations. */
PRIMITIVE bool __bt_relaxed_math(void);

/* The processor's estimates, good to 11 bits. They may treat denormals as zero. */
PRIMITIVE float __bt_rsqrt_estimate(float x);
PRIMITIVE float __bt_recip_estimate(float x);

/* A GPU's instructions, for use under __bt_is_gpu(). The first four are within 2 ulp. */
PRIMITIVE float __bt_gpu_ex2(float x);
PRIMITIVE float __bt_gpu_rsqrt(float x);
PRIMITIVE double __bt_gpu_rsqrt_double(double x);
PRIMITIVE float __bt_gpu_divide(float x, float y);
PRIMITIVE double __bt_gpu_recip_double(double x); /* good to 20 bits, without denormals */
PRIMITIVE float __bt_gpu_lg2(float x);
PRIMITIVE float __bt_gpu_lg2_ftz(float x);
PRIMITIVE float __bt_gpu_ex2_ftz(float x);
PRIMITIVE float __bt_gpu_sqrt_ftz(float x);
PRIMITIVE float __bt_gpu_sin_ftz(float x);
PRIMITIVE float __bt_gpu_cos_ftz(float x);

/* Filters the four texels around a point, with weights of eight bits. Channels are in the order of
 * memory. Beyond its edges, the texture repeats the last texel. */
PRIMITIVE float4 __bt_gpu_texture(ulong texture, float x, float y);

/* One texel, which is inside. */
PRIMITIVE float4 __bt_gpu_texture_texel(ulong texture, int x, int y);

/* A fact about the work-item. One that has dimensions is `beyond` in the fourth and later ones. */
PRIMITIVE size_t __bt_item(enum bt_item which, uint dimension, size_t beyond);

/* Whether a generic pointer points to local memory, or to private memory. The library defines
 * them for a CPU, and must leave the calls for a GPU's pass to find. */
__attribute__((noinline)) bool __bt_is_local(const generic void *pointer);
__attribute__((noinline)) bool __bt_is_private(const generic void *pointer);

/* Local memory with room for a long of each work-item. */
PRIMITIVE local void *__bt_collective_space(void);

#define CONVERGENT __attribute__((convergent, nothrow))

CONVERGENT void __bt_barrier(void);

/* A sub-group is one vector or warp. Ballots and shuffles are among the lanes that run together. */
PRIMITIVE uint __bt_sub_group_size(void);
PRIMITIVE bool __bt_requires_sub_group_size(void);
CONVERGENT void __bt_lockstep(void);
CONVERGENT ulong __bt_ballot(bool vote);
CONVERGENT uint __bt_shuffle(uint value, uint lane);

/* A sampler's CLK_* bits. */
PRIMITIVE uint __bt_sampler_bits(sampler_t sampler);

/* An image's description. Its format word, read this way, is a constant in specialised code. */
#define DECLARE_IMAGE_PRIMITIVES(image)                                                            \
    PRIMITIVE __attribute__((overloadable)) constant struct bt_image_view *__bt_image_view(image); \
    PRIMITIVE __attribute__((overloadable)) uint __bt_image_format(image);
