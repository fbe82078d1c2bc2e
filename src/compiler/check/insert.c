/* Puts a check before each access.
 *
 *   before:  store float %x, ptr %p
 *   after:   check(%p.offset < max(0, %p.writable - 3 - %p.offset % 4 * BT_ALL_MEMORY), ...)
 *            store float %x, ptr %p
 *
 * Mostly the optimiser finds that the remainder does not depend on the index. The limit then leaves
 * the loops, and one comparison stays.
 *
 * Requires: bt_inline_for_checks().
 */
#include "compiler/check/images.h"
#include "compiler/check/marks.h"
#include "compiler/check/passes.h"
#include "compiler/check/races.h"
#include "compiler/lower/line_tables.h"
#include "compiler/lower/subroutines.h"

static void add_access(struct bt_provenance *p, struct bt_list *accesses,
                       struct bt_checked_access access)
{
    struct bt_checked_access *kept = BT_NEW(struct bt_checked_access, 1);
    *kept = access;
    kept->place = bt_note(p->k, &p->notes, bt_source_place(access.inst));
    bt_list_add(accesses, kept);
}

static void add_copy(struct bt_provenance *p, struct bt_list *accesses, LLVMValueRef call)
{
    LLVMBuilderRef b = p->k->b;
    LLVMPositionBuilderBefore(b, call);
    LLVMValueRef bytes = LLVMBuildZExt(b, LLVMGetOperand(call, 2), bt_int_type(b, 64), "");
    for (unsigned i = LLVMIsAMemSetInst(call) ? 1 : 2; i-- > 0;)
        add_access(p, accesses,
                   (struct bt_checked_access){.inst = call,
                                              .pointer = LLVMGetOperand(call, i),
                                              .bytes = bytes,
                                              .alignment = bt_alignment_of_operand(call, i),
                                              .writes = i == 0});
}

static void add_accesses(struct bt_provenance *p, struct bt_list *accesses, LLVMValueRef inst)
{
    if (LLVMIsAMemIntrinsic(inst))
        add_copy(p, accesses, inst);
    if (!bt_address_of(inst) || bt_metadata(inst, BT_UNCHECKED_METADATA))
        return;
    uint64_t bytes = LLVMStoreSizeOfType(bt_layout_of(inst), bt_accessed_type(inst));
    add_access(p, accesses,
               (struct bt_checked_access){.inst = inst,
                                          .pointer = bt_address_of(inst),
                                          .bytes = bt_i64(p->k->b, bytes),
                                          .alignment = LLVMGetAlignment(inst),
                                          .writes = !LLVMIsALoadInst(inst),
                                          .is_atomic = LLVMIsAtomic(inst)});
}

static void check_bounds(struct bt_provenance *p, const struct bt_checked_access *access)
{
    LLVMBuilderRef b = p->k->b;
    const struct bt_reach *reach = bt_reach_of(p, access->pointer);
    LLVMValueRef offset = reach->fields[BT_EXTENT_OFFSET], zero = bt_i64(b, 0);
    LLVMValueRef size = reach->fields[access->writes ? BT_EXTENT_WRITABLE : BT_EXTENT_SIZE];
    LLVMPositionBuilderBefore(b, access->inst);

    LLVMValueRef excess =
        LLVMBuildAnd(b, offset, bt_i64(b, BT_MIN(access->alignment, BT_MAX_ALIGNMENT) - 1), "");
    LLVMValueRef last = LLVMBuildOr(b, LLVMBuildSub(b, access->bytes, bt_i64(b, 1), ""),
                                    LLVMBuildMul(b, excess, bt_i64(b, BT_ALL_MEMORY), ""), "");
    LLVMValueRef limit = LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntUGT, size, last, ""),
                                         LLVMBuildSub(b, size, last, ""), zero, "");
    LLVMValueRef holds = LLVMBuildICmp(b, LLVMIntULT, offset, limit, "");
    if (!LLVMIsAConstantInt(access->bytes) || LLVMIsNull(access->bytes))
        holds = LLVMBuildOr(b, holds, LLVMBuildIsNull(b, access->bytes, ""), "");

    struct bt_fault_values fault = bt_fault_of(access, reach, BT_FAULT_ACCESS);
    fault.kind |= (uint64_t)access->alignment << BT_FAULT_DETAIL_SHIFT;
    fault.details[2] = reach->fields[BT_EXTENT_SIZE];
    fault.details[3] = size;
    bt_build_check(p->k, holds, &fault);
}

static void undo_preparations(struct bt_kernel *k)
{
    bt_erase_calls(k->module, BT_PIN);
    BT_FOR_GLOBALS (variable, k->module)
        if (bt_function_metadata(variable, BT_CONSTANT_METADATA) && !LLVMIsDeclaration(variable))
            LLVMSetGlobalConstant(variable, true);
}

/* The code that is added may then use any variable, and split any other block. */
static void set_variables_apart(LLVMBuilderRef b, LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    LLVMBasicBlockRef rest = bt_split_before(LLVMGetFirstInstruction(entry));
    LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(entry));
    BT_FOR_INSTRUCTIONS (inst, rest) {
        if (!bt_is_fixed_alloca(inst))
            continue;
        LLVMInstructionRemoveFromParent(inst);
        LLVMInsertIntoBuilder(b, inst);
    }
}

void bt_insert_checks(struct bt_kernel *k)
{
    struct bt_provenance p;
    struct bt_list accesses = {0};
    undo_preparations(k);
    struct bt_list functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions)
        set_variables_apart(k->b, function);
    bt_provenance_begin(&p, k);

    functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions) {
        BT_FOR_CODE (inst, function) {
            add_accesses(&p, &accesses, inst);
            if (bt_calls(inst, BT_BARRIER) && !k->machine->is_gpu)
                bt_set_place_of_barrier(inst, bt_note(k, &p.notes, bt_source_place(inst)));
        }
    }
    BT_FOR_EACH (struct bt_checked_access *, access, accesses)
        check_bounds(&p, access);
    bt_check_texel_accesses(&p);
    if (!k->machine->is_gpu)
        bt_check_races(&p, &accesses);
    bt_emit_notes(k, &p.notes);
    bt_drop_line_tables(k);
}
