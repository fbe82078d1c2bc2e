/* Wraps the kernel in the item function, which receives everything that a work-item can know.
 *
 *   before:  kernel void k(global int *p, image2d_t image)
 *   after:   void item(ids and sizes..., ptr launch, ..., ptr p, ptr image, locals...)
 *            { k(p, bt.opaque(image)); }
 *
 * Requires: built-ins linked. Also notes what the kernel's attributes and primitives say about it.
 */
#include "compiler/ir/kernel_attributes.h"
#include "compiler/lower/passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void read_local_size(struct bt_kernel *k)
{
    memcpy(k->local_size, k->variant->local_size, sizeof k->local_size);
    LLVMValueRef required = bt_function_metadata(k->source, "reqd_work_group_size");
    k->has_full_groups = k->local_size[0] && !(k->variant->flags & BT_VARIANT_SHORT_GROUPS);
    if (k->local_size[0] || !required)
        return;
    for (unsigned d = 0; d < 3; d++)
        k->local_size[d] = LLVMConstIntGetZExtValue(LLVMGetOperand(required, d));
    k->has_full_groups = !bt_has_option(k->source, BT_NON_UNIFORM_ATTRIBUTE);
}

static const char *copy_text(const char *text)
{
    return strcpy(BT_NEW(char, strlen(text) + 1), text);
}

static void read_names(struct bt_kernel *k)
{
    LLVMValueRef names = bt_function_metadata(k->source, "kernel_arg_name");
    k->names = BT_NEW(const char *, k->arg_count + k->locals.count);
    for (unsigned i = 0; i < LLVMCountParams(k->source) && names; i++)
        k->names[i] = copy_text(LLVMGetMDString(LLVMGetOperand(names, i), &(unsigned){0}));
    BT_FOR_EACH (struct bt_placed *, local, k->locals) {
        const char *after_kernel = strchr(bt_name(local->variable), '.');
        k->names[k->arg_count + local_index] = after_kernel ? copy_text(after_kernel + 1) : NULL;
    }
}

static bool is_opaque(LLVMTypeRef type)
{
    return bt_is_kind(type, LLVMTargetExtTypeKind);
}

static bool is_sampler(LLVMTypeRef opaque)
{
    return strcmp(LLVMGetTargetExtTypeName(opaque), "spirv.Sampler") == 0;
}

static bool has_extent(LLVMValueRef kernel, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, index));
    if (is_opaque(type))
        return !is_sampler(type);
    return bt_is_kind(type, LLVMPointerTypeKind) && !bt_has_attribute(kernel, index + 1, "byval");
}

static unsigned count_arguments(const struct bt_kernel *k)
{
    unsigned own = LLVMCountParams(k->source);
    size_t bytes = sizeof(struct bt_check_args);
    for (unsigned i = 0; i < own; i++)
        bytes += has_extent(k->source, i) ? sizeof(struct bt_pointer_extent) : 0;
    return own + (bt_is_checked(k) ? bytes / sizeof(uint64_t) : 0);
}

static void note_properties(struct bt_kernel *k)
{
    k->relaxes_math = bt_has_option(k->source, BT_RELAXED_MATH_ATTRIBUTE);
    k->flushes_denormals = bt_has_option(k->source, BT_FLUSH_DENORMALS_ATTRIBUTE);
    k->is_unoptimised = bt_has_option(k->source, BT_OPT_DISABLE_ATTRIBUTE);
    k->debug_scope = LLVMGetSubprogram(k->source);
    k->required_sub_group_size = bt_required_sub_group_size(k->source);
    read_local_size(k);

    k->arg_count = count_arguments(k);
    k->copied_types = BT_NEW(LLVMTypeRef, k->arg_count);
    k->opaque_kinds = BT_NEW(enum bt_arg_kind, k->arg_count);
    k->is_unaliased = BT_NEW(bool, k->arg_count);
    for (unsigned i = 0; i < LLVMCountParams(k->source); i++) {
        LLVMAttributeRef by_value =
            LLVMGetEnumAttributeAtIndex(k->source, i + 1, bt_attribute_kind("byval"));
        k->copied_types[i] = by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
        k->is_unaliased[i] = (k->variant->flags & BT_VARIANT_DISJOINT) ||
                             bt_has_attribute(k->source, i + 1, "noalias");
    }
}

/* The space for collective functions becomes a local variable like the user's. */
static void declare_collective_space(struct bt_kernel *k)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(k->module, "__bt_collective_space");
    if (!primitive)
        return;
    LLVMTypeRef type = LLVMArrayType2(bt_int_type(k->b, 64), k->machine->max_group_size);
    LLVMValueRef space = LLVMAddGlobalInAddressSpace(k->module, type, "", BT_LOCAL);
    BT_FOR_USES (use, primitive)
        bt_replace(LLVMGetUser(use), space);
}

static void place_locals(struct bt_kernel *k)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(k->module);
    BT_FOR_GLOBALS (variable, k->module) {
        if (bt_space_of(variable) != BT_LOCAL || !LLVMGetFirstUse(variable))
            continue;
        uint64_t size = LLVMABISizeOfType(layout, LLVMGlobalGetValueType(variable));
        uint64_t alignment = LLVMPreferredAlignmentOfGlobal(layout, variable);
        struct bt_placed *entry = BT_NEW(struct bt_placed, 1);
        entry->variable = variable;
        entry->size = size;
        entry->offset = bt_reserve(&k->local_bytes, size,
                                   BT_MAX(alignment, size >= BT_CACHE_LINE ? BT_CACHE_LINE : 1));
        bt_list_add(&k->locals, entry);
    }
}

static LLVMTypeRef item_type(const struct bt_kernel *k)
{
    unsigned count = BT_PARAM_ARGS + k->arg_count + k->locals.count;
    LLVMTypeRef *types = BT_NEW(LLVMTypeRef, count);
    for (unsigned i = 0; i < count; i++) {
        if (i < BT_ITEM_COUNT) {
            types[i] = bt_int_type(k->b, 64);
        } else if (i < BT_PARAM_ARGS) {
            types[i] = bt_pointer_type(k->b, i == BT_PARAM_LOCALS ? BT_LOCAL : BT_PRIVATE);
        } else if (i < BT_PARAM_ARGS + LLVMCountParams(k->source)) {
            types[i] = bt_passed_type(k, LLVMTypeOf(LLVMGetParam(k->source, i - BT_PARAM_ARGS)));
        } else if (i < BT_PARAM_ARGS + k->arg_count) {
            types[i] = bt_int_type(k->b, 64);
        } else {
            types[i] = bt_pointer_type(k->b, BT_LOCAL);
        }
    }
    return LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetModuleContext(k->module)), types, count,
                            false);
}

static void place_arguments(struct bt_kernel *k)
{
    uint64_t used = 0;
    k->arg_offsets = BT_NEW(uint64_t, k->arg_count);
    for (unsigned i = 0; i < k->arg_count; i++) {
        LLVMTypeRef copied = k->copied_types[i];
        LLVMTypeRef type = copied ? copied : LLVMTypeOf(bt_param(k, BT_PARAM_ARGS + i));
        uint64_t size = LLVMABISizeOfType(LLVMGetModuleDataLayout(k->module), type);
        k->arg_offsets[i] = bt_reserve(&used, size, BT_ARG_ALIGNMENT);
    }
}

static void limit(struct bt_kernel *k, unsigned parameter, uint64_t least, uint64_t beyond)
{
    LLVMAddAttributeAtIndex(k->item, parameter + 1,
                            LLVMCreateConstantRangeAttribute(LLVMGetModuleContext(k->module),
                                                             bt_attribute_kind("range"), 64, &least,
                                                             &beyond));
}

static void state_ranges(struct bt_kernel *k)
{
    const uint64_t ids = (uint64_t)1 << 31;
    for (unsigned d = 0; d < 3; d++) {
        limit(k, BT_ITEM_LOCAL_ID + d, 0, k->local_size[d] ? k->local_size[d] : BT_MAX_GROUP_SIZE);
        limit(k, BT_ITEM_LOCAL_SIZE + d, 1, BT_MAX_GROUP_SIZE + 1);
        limit(k, BT_ITEM_ENQUEUED_SIZE + d, 1, BT_MAX_GROUP_SIZE + 1);
        if (k->variant->flags & BT_VARIANT_SMALL_RANGE) {
            limit(k, BT_ITEM_GLOBAL_ID + d, 0, ids);
            limit(k, BT_ITEM_GROUP_ID + d, 0, ids);
        }
    }
    limit(k, BT_ITEM_LINEAR_ID, 0, BT_MAX_GROUP_SIZE);
    limit(k, BT_ITEM_WORK_DIM, 1, 4);
    for (unsigned i = 0; i < BT_PARAM_ARGS; i++)
        bt_add_attribute(k->item, i + 1, "noundef", 0);
}

/* A struct is read where the caller put it, until a work-item writes to its copy. */
static void share_struct(struct bt_kernel *k, unsigned arg)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(k->module);
    unsigned index = BT_PARAM_ARGS + arg + 1;
    bt_add_attribute(k->item, index, "noalias", 0);
    bt_add_attribute(k->item, index, "readonly", 0);
    bt_add_attribute(k->item, index, "align", BT_MAX_ALIGNMENT);
    uint64_t size = LLVMABISizeOfType(layout, k->copied_types[arg]);
    if (size > 0)
        bt_add_attribute(k->item, index, "dereferenceable", size);
}

static LLVMValueRef as_opaque(struct bt_kernel *k, unsigned arg, LLVMTypeRef type)
{
    LLVMValueRef pointer = bt_param(k, BT_PARAM_ARGS + arg);
    uint32_t known = k->variant->args[arg];
    k->opaque_kinds[arg] = is_sampler(type) ? BT_ARG_SAMPLER : BT_ARG_IMAGE;
    if (known && is_sampler(type))
        pointer = LLVMConstIntToPtr(bt_i64(k->b, known & ~BT_KNOWN_SAMPLER), LLVMTypeOf(pointer));
    return bt_cast_opaque(k, pointer, type);
}

void bt_make_item_function(struct bt_kernel *k)
{
    note_properties(k);
    declare_collective_space(k);
    place_locals(k);
    read_names(k);
    k->item = LLVMAddFunction(k->module, BT_ITEM_FUNCTION, item_type(k));
    place_arguments(k);
    state_ranges(k);

    LLVMPositionBuilderAtEnd(
        k->b, LLVMAppendBasicBlockInContext(LLVMGetModuleContext(k->module), k->item, ""));
    LLVMValueRef *args = BT_NEW(LLVMValueRef, k->arg_count);
    for (unsigned i = 0; i < LLVMCountParams(k->source); i++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(k->source, i));
        args[i] = is_opaque(type) ? as_opaque(k, i, type) : bt_param(k, BT_PARAM_ARGS + i);
        if (k->copied_types[i])
            share_struct(k, i);
    }
    bt_call(k->b, k->source, args, LLVMCountParams(k->source));
    LLVMBuildRetVoid(k->b);
    k->source = NULL;
}
