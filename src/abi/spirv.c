#include "abi/spirv.h"

#include <string.h>

const uint32_t bt_spirv_capabilities[] = {
    4,    /* Addresses */
    5,    /* Linkage */
    6,    /* Kernel */
    7,    /* Vector16 */
    8,    /* Float16Buffer */
    9,    /* Float16 */
    10,   /* Float64 */
    11,   /* Int64 */
    12,   /* Int64Atomics */
    13,   /* ImageBasic */
    14,   /* ImageReadWrite */
    18,   /* Groups */
    20,   /* LiteralSampler */
    22,   /* Int16 */
    38,   /* GenericPointer */
    39,   /* Int8 */
    43,   /* Sampled1D */
    44,   /* Image1D */
    46,   /* SampledBuffer */
    47,   /* ImageBuffer */
    58,   /* SubgroupDispatch */
    61,   /* GroupNonUniform */
    62,   /* GroupNonUniformVote */
    63,   /* GroupNonUniformArithmetic */
    64,   /* GroupNonUniformBallot */
    65,   /* GroupNonUniformShuffle */
    66,   /* GroupNonUniformShuffleRelative */
    67,   /* GroupNonUniformClustered */
    71,   /* UniformDecoration */
    6017, /* DotProductInput4x8Bit */
    6018, /* DotProductInput4x8BitPacked */
    6019, /* DotProduct */

    /* Of extensions. */
    4473, /* UntypedPointersKHR */
    5055, /* ShaderClockKHR */
    5568, /* SubgroupShuffleINTEL */
    5569, /* SubgroupBufferBlockIOINTEL */
    5570, /* SubgroupImageBlockIOINTEL */
    5612, /* AtomicFloat32MinMaxEXT */
    5613, /* AtomicFloat64MinMaxEXT */
    5616, /* AtomicFloat16MinMaxEXT */
    5629, /* ExpectAssumeKHR */
    5817, /* VariableLengthArrayINTEL */
    5844, /* ArbitraryPrecisionIntegersINTEL */
    6025, /* BitInstructions */
    6026, /* GroupNonUniformRotateKHR */
    6030, /* FMAKHR */
    6033, /* AtomicFloat32AddEXT */
    6034, /* AtomicFloat64AddEXT */
    6089, /* LongCompositesINTEL */
    6095, /* AtomicFloat16AddEXT */
    6144, /* ArithmeticFenceEXT */
    6400, /* GroupUniformArithmeticKHR */

    /* Hints and leave, which may be ignored. */
    5824, /* FPGAMemoryAttributesINTEL */
    5837, /* FPFastMathModeINTEL */
    5886, /* UnstructuredLoopControlsINTEL */
    5888, /* FPGALoopControlsINTEL */
    5892, /* KernelAttributesINTEL */
    5897, /* FPGAKernelAttributesINTEL */
    5898, /* FPGAMemoryAccessesINTEL */
    5906, /* LoopFuseINTEL */
    5910, /* MemoryAccessAliasingINTEL */
    5920, /* FPGABufferLocationINTEL */
    5939, /* RuntimeAlignedAttributeINTEL */
    6094, /* OptNoneEXT */
    6114, /* DebugInfoModuleINTEL */
    6169, /* FPMaxErrorINTEL */
    6441, /* CacheControlsINTEL */
    6460, /* RegisterLimitsINTEL */
};

const char *const bt_spirv_extensions[] = {
    "SPV_EXT_arithmetic_fence",
    "SPV_EXT_optnone",
    "SPV_EXT_relaxed_printf_string_address_space",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_arbitrary_precision_integers",
    "SPV_INTEL_arithmetic_fence",
    "SPV_INTEL_cache_controls",
    "SPV_INTEL_debug_module",
    "SPV_INTEL_fp_fast_math_mode",
    "SPV_INTEL_fp_max_error",
    "SPV_INTEL_fpga_buffer_location",
    "SPV_INTEL_fpga_loop_controls",
    "SPV_INTEL_fpga_memory_accesses",
    "SPV_INTEL_fpga_memory_attributes",
    "SPV_INTEL_kernel_attributes",
    "SPV_INTEL_long_composites",
    "SPV_INTEL_loop_fuse",
    "SPV_INTEL_maximum_registers",
    "SPV_INTEL_memory_access_aliasing",
    "SPV_INTEL_optnone",
    "SPV_INTEL_runtime_aligned",
    "SPV_INTEL_subgroups",
    "SPV_INTEL_unstructured_loop_controls",
    "SPV_INTEL_variable_length_array",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_fma",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_shader_clock",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions",
    "SPV_KHR_untyped_pointers",
};

const char *const bt_spirv_instruction_sets[] = {
    "OpenCL.std",
    "OpenCL.DebugInfo.100",
    "SPIRV.debug",
};

const size_t bt_spirv_capability_count = BT_COUNT(bt_spirv_capabilities),
             bt_spirv_extension_count = BT_COUNT(bt_spirv_extensions),
             bt_spirv_instruction_set_count = BT_COUNT(bt_spirv_instruction_sets);

bool bt_looks_like_spirv(struct bt_span bytes)
{
    return bytes.size >= 4 && (memcmp(bytes.data, "\x03\x02\x23\x07", 4) == 0 ||
                               memcmp(bytes.data, "\x07\x23\x02\x03", 4) == 0);
}
