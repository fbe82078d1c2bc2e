/* Puts the doubles that code calculates with in constant memory, from where an instruction takes
 * one for nothing. The driver would build each with two instructions, at every use.
 *
 *   before:  fma(%x, %p, 0x3fc5555555555559)
 *   after:   fma(%x, %p, load @bt_doubles[i])
 *
 * Requires: scalars.
 */
#include "compiler/ptx/passes.h"

#include <string.h>

/* A few do not repay the first miss in that cache. More would only push each other out. */
enum { MIN_CONSTANTS = 4, MAX_CONSTANTS = 256 };

enum { CONSTANT_BANK = 4 }; /* NVPTX's address space */

/* An instruction has room for the upper word. */
static bool needs_both_words(LLVMValueRef value)
{
    if (!LLVMIsAConstantFP(value) || !bt_is_kind(LLVMTypeOf(value), LLVMDoubleTypeKind))
        return false;
    uint64_t bits;
    memcpy(&bits, &(double){LLVMConstRealGetDouble(value, &(LLVMBool){0})}, sizeof bits);
    return (uint32_t)bits != 0;
}

static bool calculates(LLVMValueRef inst)
{
    LLVMOpcode opcode = bt_opcode(inst);
    return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul ||
           bt_calls(inst, "llvm.fma.") || bt_calls(inst, "llvm.fmuladd.");
}

static void find_constants(const struct bt_kernel *k, struct bt_list *constants,
                           struct bt_list *users)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            for (unsigned i = 0; calculates(inst) && i < bt_operand_count(inst); i++) {
                if (constants->count <= MAX_CONSTANTS &&
                    needs_both_words(LLVMGetOperand(inst, i))) {
                    bt_list_add_once(constants, LLVMGetOperand(inst, i));
                    bt_list_add(users, inst);
                }
            }
        }
    }
}

void bt_pool_constants(struct bt_kernel *k)
{
    struct bt_list constants = {0}, users = {0};
    find_constants(k, &constants, &users);
    if (constants.count < MIN_CONSTANTS || constants.count > MAX_CONSTANTS)
        return;

    LLVMTypeRef real = LLVMDoubleTypeInContext(LLVMGetModuleContext(k->module));
    LLVMValueRef values = LLVMConstArray2(real, (LLVMValueRef *)constants.items, constants.count);
    LLVMValueRef pool =
        LLVMAddGlobalInAddressSpace(k->module, LLVMTypeOf(values), "bt_doubles", CONSTANT_BANK);
    LLVMSetInitializer(pool, values);
    LLVMSetLinkage(pool, LLVMInternalLinkage);
    LLVMSetExternallyInitialized(pool, true); /* or the loads would be folded */

    struct bt_map places = {0};
    BT_FOR_EACH (LLVMValueRef, constant, constants)
        bt_map_set(&places, constant,
                   bt_offset(k->b, pool, bt_i64(k->b, constant_index * sizeof(double))));
    BT_FOR_EACH (LLVMValueRef, user, users) {
        LLVMPositionBuilderBefore(k->b, user);
        for (unsigned i = 0; i < bt_operand_count(user); i++) {
            LLVMValueRef place = bt_map_get(&places, LLVMGetOperand(user, i));
            if (place)
                LLVMSetOperand(user, i, bt_load(k->b, real, place, sizeof(double)));
        }
    }
}
