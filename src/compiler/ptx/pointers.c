/* Generic pointers, in which local and private memory are windows.
 *
 *   before:  __bt_is_local(%p);     addrspacecast %q from local to generic
 *   after:   isspacep.shared(%p);   %q ? addrspacecast %q : null
 */
#include "compiler/ptx/passes.h"

static void replace_test(struct bt_kernel *k, const char *name, const char *intrinsic)
{
    LLVMValueRef test = LLVMGetNamedFunction(k->module, name);
    struct bt_list calls = test ? bt_calls_of(test) : (struct bt_list){0};
    BT_FOR_EACH (LLVMValueRef, call, calls) {
        LLVMPositionBuilderBefore(k->b, call);
        LLVMValueRef pointer = LLVMBuildAddrSpaceCast(k->b, LLVMGetOperand(call, 0),
                                                      bt_pointer_type(k->b, BT_PRIVATE), "");
        bt_replace(call, bt_intrinsic(k->b, intrinsic, NULL, 0, BT_VALUES(pointer)));
    }
}

/* Requires: no inlining yet. */
void bt_lower_space_tests(struct bt_kernel *k)
{
    replace_test(k, "__bt_is_local", "llvm.nvvm.isspacep.shared");
    replace_test(k, "__bt_is_private", "llvm.nvvm.isspacep.local");
}

/* The item function's local arguments and variables are never null. */
static bool may_be_null(const struct bt_kernel *k, LLVMValueRef pointer)
{
    struct bt_list roots = {0};
    bt_find_roots(pointer, &roots);
    BT_FOR_EACH (LLVMValueRef, root, roots)
        if (!LLVMIsAArgument(root) || LLVMGetParamParent(root) != k->item)
            return true;
    return false;
}

static void keep_null(struct bt_kernel *k, LLVMValueRef cast)
{
    LLVMValueRef pointer = LLVMGetOperand(cast, 0);
    LLVMTypeRef type = LLVMTypeOf(cast);
    LLVMPositionBuilderBefore(k->b, cast);
    LLVMValueRef is_null = LLVMBuildIsNull(k->b, pointer, "");
    bt_replace(cast, LLVMBuildSelect(k->b, is_null, LLVMConstNull(type),
                                     LLVMBuildAddrSpaceCast(k->b, pointer, type, ""), ""));
}

void bt_keep_null_pointers(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        BT_FOR_CODE (inst, function)
            if (LLVMIsAAddrSpaceCastInst(inst) &&
                (bt_space_of(inst) == BT_LOCAL ||
                 bt_space_of(LLVMGetOperand(inst, 0)) == BT_LOCAL) &&
                may_be_null(k, LLVMGetOperand(inst, 0)))
                keep_null(k, inst);
}
