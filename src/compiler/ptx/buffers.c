/* Tells LLVM what is known of a kernel's buffers: that they are aligned, so that neighbouring
 * accesses become one; and which nothing writes, whose loads the driver may then move freely.
 *
 *   before:  item(ptr addrspace(1) %in)            { load %in }
 *   after:   item(ptr addrspace(1) align 128 %in)  { load %in, !invariant.load }
 */
#include "compiler/ptx/passes.h"

static bool is_local(const struct bt_kernel *k, unsigned arg)
{
    LLVMValueRef parameter = bt_param(k, BT_PARAM_ARGS + arg);
    return bt_is_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind) &&
           bt_space_of(parameter) == BT_LOCAL;
}

static bool is_buffer(const struct bt_kernel *k, unsigned arg)
{
    LLVMValueRef parameter = bt_param(k, BT_PARAM_ARGS + arg);
    return bt_is_kind(LLVMTypeOf(parameter), LLVMPointerTypeKind) && !k->copied_types[arg] &&
           !k->opaque_kinds[arg] && !is_local(k, arg);
}

void bt_state_alignment(struct bt_kernel *k)
{
    for (unsigned i = 0; i < k->arg_count; i++)
        if (is_buffer(k, i) ? k->variant->flags & BT_VARIANT_OWN_BUFFERS : is_local(k, i))
            bt_add_attribute(k->item, BT_PARAM_ARGS + i + 1, "align", BT_MAX_ALIGNMENT);
}

/* The optimiser has found which parameters are only read. The space of a `constant` one is gone. */
static bool is_never_written(const struct bt_kernel *k, LLVMValueRef root)
{
    unsigned index = LLVMIsAArgument(root) ? bt_index_of_parameter(root) : 0;
    if (index < BT_PARAM_ARGS || index >= BT_PARAM_ARGS + k->arg_count ||
        !is_buffer(k, index - BT_PARAM_ARGS))
        return false;
    return bt_space_of(root) != BT_GLOBAL || (k->is_unaliased[index - BT_PARAM_ARGS] &&
                                              bt_has_attribute(k->item, index + 1, "readonly"));
}

void bt_mark_read_only_loads(struct bt_kernel *k)
{
    LLVMContextRef context = LLVMGetModuleContext(k->module);
    LLVMValueRef empty = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0));
    BT_FOR_CODE (inst, k->item) {
        if (!LLVMIsALoadInst(inst) || !bt_is_plain_access(inst))
            continue;
        struct bt_list roots = {0};
        bool is_invariant = true;
        bt_find_roots(bt_address_of(inst), &roots);
        BT_FOR_EACH (LLVMValueRef, root, roots)
            is_invariant &= is_never_written(k, root);
        if (is_invariant)
            bt_set_metadata(inst, "invariant.load", empty);
    }
}
