/* Inlines all that will be, while every access stays as the source has it. An optimiser would take
 * a wrong one for a reason to delete it.
 *
 *   before:  int a[4], i;  a[4] = vload2(i, p).x;
 *   after:   int a[4];  pin(a);  a[4] = p[0];
 *
 * Other variables go to registers, so that it shows which object a pointer comes from.
 */
#include "compiler/check/images.h"
#include "compiler/check/marks.h"
#include "compiler/check/passes.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/subroutines.h"

#include <string.h>

static const char own_attribute[] = "bt-own";

/* An index or a pointer that was never set would let the check and the access see two values. */
static void clear_variable(LLVMBuilderRef b, LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    if (!bt_is_kind(type, LLVMIntegerTypeKind) && !bt_is_kind(type, LLVMPointerTypeKind))
        return;
    bt_position_after(b, variable);
    bt_store(b, LLVMConstNull(type), variable, 1);
}

static void mark_function(struct bt_kernel *k, LLVMValueRef function)
{
    LLVMAddTargetDependentFunctionAttr(function, own_attribute, "");
    BT_FOR_CODE (inst, function) {
        if (bt_alloca_size(inst))
            clear_variable(k->b, inst);
        else if (bt_calls(inst, "llvm.lifetime.") || bt_calls(inst, "llvm.assume"))
            LLVMInstructionEraseFromParent(inst);
        else if (LLVMIsACallInst(inst))
            bt_mark_texel_access(k, inst);
        else if (LLVMIsABinaryOperator(inst) && !LLVMCanValueUseFastMathFlags(inst))
            bt_drop_poison_flags(inst); /* an index that overflows must wrap */
    }
}

void bt_mark_own_code(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        if (!LLVMIsDeclaration(function))
            mark_function(k, function);

    /* The inliner folds a load from a constant, even one past its end. */
    LLVMContextRef context = LLVMGetModuleContext(k->module);
    unsigned kind =
        LLVMGetMDKindIDInContext(context, BT_CONSTANT_METADATA, strlen(BT_CONSTANT_METADATA));
    BT_FOR_GLOBALS (variable, k->module) {
        if (!LLVMIsGlobalConstant(variable))
            continue;
        LLVMGlobalSetMetadata(variable, kind, LLVMMDNodeInContext2(context, NULL, 0));
        LLVMSetGlobalConstant(variable, false);
    }
}

/* ---- Built-ins ---- */

static bool comes_from_parameters(LLVMValueRef pointer)
{
    struct bt_list roots = {0};
    bt_find_roots(pointer, &roots);
    BT_FOR_EACH (LLVMValueRef, root, roots)
        if (!LLVMIsAArgument(root))
            return false;
    return true;
}

/* A built-in answers for its own tables and variables, and for the texels of images. */
static void mark_builtin(LLVMValueRef function)
{
    BT_FOR_CODE (inst, function)
        if (bt_address_of(inst) && !comes_from_parameters(bt_address_of(inst)))
            bt_set_flag(inst, BT_UNCHECKED_METADATA);
}

/* ---- Private variables ---- */

/* Whether an access at a constant distance from `pointer`, which is at `offset`, may be wrong. */
static bool is_overrun(LLVMValueRef pointer, uint64_t offset, uint64_t size)
{
    BT_FOR_USES (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        int64_t distance = 0;
        if (bt_address_of(user) == pointer) {
            uint64_t bytes = LLVMStoreSizeOfType(bt_layout_of(user), bt_accessed_type(user));
            if (offset > size || bytes > size - offset || offset % LLVMGetAlignment(user))
                return true;
        } else if (LLVMIsAMemIntrinsic(user) && LLVMIsAConstantInt(LLVMGetOperand(user, 2))) {
            if (offset > size || LLVMConstIntGetZExtValue(LLVMGetOperand(user, 2)) > size - offset)
                return true;
        } else if ((LLVMIsAAddrSpaceCastInst(user) || bt_is_constant_gep(user, &distance)) &&
                   is_overrun(user, offset + distance, size)) {
            return true;
        }
    }
    return false;
}

static void pin_variables(struct bt_kernel *k, LLVMValueRef function)
{
    BT_FOR_CODE (inst, function) {
        if (!LLVMIsAAllocaInst(inst) ||
            (!bt_is_kind(LLVMGetAllocatedType(inst), LLVMArrayTypeKind) &&
             !is_overrun(inst, 0, bt_alloca_size(inst))))
            continue;
        bt_position_after(k->b, inst);
        bt_call_marker(k->b, BT_PIN, BT_VALUES(inst));
    }
}

void bt_inline_for_checks(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        if (!bt_has_option(function, own_attribute)) {
            mark_builtin(function);
            continue;
        }
        bt_run_function_passes(k->machine, function, "lower-expect,mem2reg");
        pin_variables(k, function);
    }
    bt_plan_inlining(k);
    bt_run_passes(k->machine, k->module, "always-inline,function(mem2reg)");

    struct bt_list functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions) {
        pin_variables(k, function);
        bt_run_function_passes(k->machine, function, "unreachableblockelim,sroa<preserve-cfg>");
    }
}
