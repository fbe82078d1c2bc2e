#include "compiler/driver/describe.h"

#include "abi/kernel.h"
#include "compiler/analysis/call_graph.h"
#include "compiler/ir/kernel_attributes.h"
#include "compiler/lower/program_data.h"

#include <CL/cl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PRIVATE_BYTES = 16 << 20, MAX_ARGUMENT_BYTES = 1 << 20 };

static const char *metadata_string(LLVMValueRef kernel, const char *name, unsigned index)
{
    LLVMValueRef string = bt_kernel_metadata(kernel, name, index);
    return string ? LLVMGetMDString(string, &(unsigned){0}) : "";
}

bool bt_check_sub_group_sizes(LLVMModuleRef module, struct bt_buffer *log)
{
    BT_FOR_FUNCTIONS (f, module) {
        if (!bt_is_kernel(f) || !bt_kernel_metadata(f, BT_SUB_GROUP_SIZE_METADATA, 0) ||
            bt_required_sub_group_size(f))
            continue;
        bt_buffer_printf(
            log, "error: kernel '%s' has %s(%" PRIu64 "); it takes a power of two from %d to %d\n",
            bt_name(f), BT_SUB_GROUP_SIZE_METADATA,
            bt_kernel_number(f, BT_SUB_GROUP_SIZE_METADATA, 0), BT_MIN_SUB_GROUP_SIZE,
            BT_MAX_SUB_GROUP_SIZE);
        return false;
    }
    return true;
}

/* The type of what the application passes: a struct arrives as a pointer. */
static LLVMTypeRef passed_type(LLVMValueRef kernel, unsigned index)
{
    unsigned kind = bt_attribute_kind("byval");
    LLVMAttributeRef by_value = LLVMGetEnumAttributeAtIndex(kernel, index + 1, kind);
    return by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(LLVMGetParam(kernel, index));
}

static enum bt_arg_kind kind_of(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMTargetExtTypeKind)
        return strcmp(LLVMGetTargetExtTypeName(type), "spirv.Sampler") == 0 ? BT_ARG_SAMPLER
                                                                            : BT_ARG_IMAGE;
    if (LLVMGetTypeKind(type) != LLVMPointerTypeKind)
        return BT_ARG_VALUE;

    switch (LLVMGetPointerAddressSpace(type)) {
    case BT_CONSTANT: return BT_ARG_CONSTANT;
    case BT_LOCAL: return BT_ARG_LOCAL;
    default: return BT_ARG_GLOBAL;
    }
}

static cl_kernel_arg_access_qualifier access_of(const char *word)
{
    if (strcmp(word, "read_only") == 0)
        return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    if (strcmp(word, "write_only") == 0)
        return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    return strcmp(word, "read_write") == 0 ? CL_KERNEL_ARG_ACCESS_READ_WRITE
                                           : CL_KERNEL_ARG_ACCESS_NONE;
}

static cl_kernel_arg_type_qualifier qualifiers_of(const char *words)
{
    return (strstr(words, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (strstr(words, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (strstr(words, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

static bool describe_arguments(LLVMValueRef kernel, struct bt_kernel_info *info,
                               struct bt_buffer *log)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    info->args = calloc(LLVMCountParams(kernel) + 1, sizeof *info->args);
    for (unsigned i = 0; info->args && i < LLVMCountParams(kernel); i++) {
        LLVMTypeRef type = passed_type(kernel, i);
        enum bt_arg_kind kind = kind_of(type);
        uint64_t size = kind == BT_ARG_VALUE ? LLVMABISizeOfType(layout, type) : sizeof(uint64_t);
        if (size > MAX_ARGUMENT_BYTES - info->arg_bytes) {
            bt_buffer_printf(log, "error: the arguments of kernel '%s' take more than %d bytes\n",
                             info->name, MAX_ARGUMENT_BYTES);
            return false;
        }
        info->args[info->arg_count++] = (struct bt_arg_info){
            .name = metadata_string(kernel, "kernel_arg_name", i),
            .type_name = metadata_string(kernel, "kernel_arg_type", i),
            .base_type_name = metadata_string(kernel, "kernel_arg_base_type", i),
            .kind = kind,
            .offset = info->arg_bytes,
            .size = size,
            .access = access_of(metadata_string(kernel, "kernel_arg_access_qual", i)),
            .qualifiers = qualifiers_of(metadata_string(kernel, "kernel_arg_type_qual", i))};
        info->arg_bytes += bt_round_up(size, BT_ARG_ALIGNMENT);
        if (kind == BT_ARG_LOCAL)
            info->traits |= BT_KERNEL_SEES_GROUP | BT_KERNEL_SHARES_MEMORY;
    }
    return info->args != NULL;
}

static void spell_type(struct bt_buffer *text, LLVMTypeRef type, bool is_signed)
{
    static const char *const integers[] = {"char", "short", "int", "long"};
    switch (LLVMGetTypeKind(type)) {
    case LLVMVectorTypeKind:
        spell_type(text, LLVMGetElementType(type), is_signed);
        bt_buffer_printf(text, "%u", LLVMGetVectorSize(type));
        break;
    case LLVMIntegerTypeKind:
        bt_buffer_printf(text, "%s%s", is_signed ? "" : "u",
                         integers[(__builtin_ctz(LLVMGetIntTypeWidth(type)) - 3) & 3]);
        break;
    case LLVMHalfTypeKind: bt_buffer_printf(text, "half"); break;
    case LLVMDoubleTypeKind: bt_buffer_printf(text, "double"); break;
    default: bt_buffer_printf(text, "float"); break;
    }
}

/* The answer to CL_KERNEL_ATTRIBUTES, which the caller frees. */
static char *spell_attributes(LLVMValueRef kernel)
{
    static const char *const sizes[] = {"reqd_work_group_size", "work_group_size_hint"};
    struct bt_buffer text = {0};
    for (size_t i = 0; i < BT_COUNT(sizes); i++)
        if (bt_kernel_metadata(kernel, sizes[i], 0))
            bt_buffer_printf(&text, "%s%s(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")",
                             text.size ? " " : "", sizes[i], bt_kernel_number(kernel, sizes[i], 0),
                             bt_kernel_number(kernel, sizes[i], 1),
                             bt_kernel_number(kernel, sizes[i], 2));

    if (bt_required_sub_group_size(kernel))
        bt_buffer_printf(&text, "%s%s(%u)", text.size ? " " : "", BT_SUB_GROUP_SIZE_METADATA,
                         bt_required_sub_group_size(kernel));

    LLVMValueRef hint = bt_kernel_metadata(kernel, "vec_type_hint", 0);
    if (hint) {
        bt_buffer_printf(&text, "%svec_type_hint(", text.size ? " " : "");
        spell_type(&text, LLVMTypeOf(hint), bt_kernel_number(kernel, "vec_type_hint", 1));
        bt_buffer_printf(&text, ")");
    }
    return text.data;
}

static bool describe_kernel(struct bt_call_graph *graph, LLVMValueRef kernel,
                            struct bt_kernel_info *info, struct bt_buffer *log)
{
    *info =
        (struct bt_kernel_info){.name = bt_name(kernel), .attributes = spell_attributes(kernel)};
    for (unsigned i = 0; i < 3; i++)
        info->required_size[i] = bt_kernel_number(kernel, "reqd_work_group_size", i);
    info->required_sub_group_size = bt_required_sub_group_size(kernel);
    if (bt_has_option(kernel, BT_NON_UNIFORM_ATTRIBUTE))
        info->traits |= BT_KERNEL_NON_UNIFORM;
    if (bt_has_option(kernel, BT_OPT_DISABLE_ATTRIBUTE))
        info->traits |= BT_KERNEL_SEES_GROUP; /* through a debugger */

    if (!describe_arguments(kernel, info, log) || !bt_survey_kernel(graph, kernel, info, log))
        return false;
    if (info->private_bytes <= MAX_PRIVATE_BYTES)
        return true;

    bt_buffer_printf(log,
                     "error: kernel '%s' needs %" PRIu64
                     " bytes of private memory for each work-item; the limit is %d\n",
                     info->name, info->private_bytes, MAX_PRIVATE_BYTES);
    return false;
}

/* One object that was compiled with checks asks for them in the whole program. */
static uint32_t recorded_checks(LLVMModuleRef program)
{
    uint32_t flags = 0;
    BT_FOR_FUNCTIONS (f, program)
        flags |=
            (bt_has_option(f, BT_CHECK_BOUNDS_ATTRIBUTE) ? BT_VARIANT_CHECK_BOUNDS : 0) |
            (bt_has_option(f, BT_CHECK_LOCAL_RACES_ATTRIBUTE) ? BT_VARIANT_CHECK_LOCAL_RACES : 0) |
            (bt_has_option(f, BT_CHECK_GLOBAL_RACES_ATTRIBUTE) ? BT_VARIANT_CHECK_GLOBAL_RACES : 0);
    return flags;
}

bool bt_describe_program(LLVMModuleRef program, struct bt_buffer *wire, struct bt_buffer *log)
{
    struct bt_call_graph *graph = bt_call_graph_new(program);
    struct bt_buffer kernels = {0};
    bool sound = true;
    BT_FOR_FUNCTIONS (f, program)
        if (bt_is_kernel(f)) {
            struct bt_kernel_info *info = bt_buffer_extend(&kernels, sizeof *info);
            sound = info && describe_kernel(graph, f, info, log) && sound;
        }
    bt_arena_free_all();

    struct bt_description description = {.data_bytes = bt_program_data_size(program),
                                         .checks = recorded_checks(program),
                                         .kernel_count = kernels.size / sizeof *description.kernels,
                                         .kernels = (struct bt_kernel_info *)kernels.data};
    if (sound)
        bt_write_description(wire, &description);
    for (size_t i = 0; i < description.kernel_count; i++)
        free((char *)description.kernels[i].attributes);
    bt_description_free(&description);
    return sound;
}
