/* Makes what the library sees of a kernel: its entry point, and the description that points to it.
 *
 *   after:   i64 entry(args, launch, first, count, scratch, stop)
 *            { finished = 0; loops(..., &finished); return finished; }
 */
#include "compiler/cpu/workgroup/passes.h"
#include "compiler/cpu/workgroup/polls.h"
#include "compiler/cpu/workgroup/private_copies.h"
#include "compiler/cpu/workgroup/signature.h"

enum { SHALLOW_STACK = 8 << 10 };

static LLVMValueRef make_entry(struct bt_kernel *k, LLVMValueRef loops)
{
    LLVMValueRef entry = bt_begin_function(k, bt_entry_type(k, bt_int_type(k->b, 64), false));
    LLVMSetValueName(entry, "bt.entry");
    LLVMValueRef args[BT_ENTRY_FINISHED + 1];
    LLVMGetParams(entry, args);
    args[BT_ENTRY_FINISHED] = bt_variable(k->b, bt_int_type(k->b, 64));
    LLVMBuildStore(k->b, bt_i64(k->b, 0), args[BT_ENTRY_FINISHED]);
    bt_clear_private_counters(k, entry);
    bt_call(k->b, loops, args, BT_COUNT(args));
    bt_flush_private_counters(k, entry);
    LLVMBuildRet(k->b, bt_read(k->b, args[BT_ENTRY_FINISHED]));
    return entry;
}

/* At worst, every value has a place of its own on the stack. */
static bool is_shallow(const struct bt_kernel *k)
{
    uint64_t bytes = 0;
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            if (bt_metadata(inst, BT_ANSWERS_POLL))
                continue; /* which happens only on a worker */
            LLVMValueRef callee = LLVMIsACallInst(inst) ? LLVMGetCalledValue(inst) : NULL;
            if (callee && !bt_calls(inst, "llvm.") &&
                (!LLVMIsAFunction(callee) || LLVMIsDeclaration(callee)))
                return false;
            if (LLVMIsAAllocaInst(inst) &&
                LLVMGetOperand(inst, 0) != bt_int_like(LLVMGetOperand(inst, 0), 1))
                return false;
            LLVMTypeRef type =
                LLVMIsAAllocaInst(inst) ? LLVMGetAllocatedType(inst) : LLVMTypeOf(inst);
            if (LLVMTypeIsSized(type))
                bytes += LLVMABISizeOfType(bt_layout_of(inst), type);
        }
    }
    return bytes <= SHALLOW_STACK;
}

void bt_export_entry(struct bt_kernel *k)
{
    LLVMValueRef entry = make_entry(k, k->cpu->loops);
    LLVMBuilderRef b = k->b;
    uint64_t per_vector = k->cpu->interrupts_vectors ? bt_context_size(k) : 0;
    uint64_t per_group =
        bt_round_up(k->local_bytes, BT_MAX_ALIGNMENT) + bt_context_size(k) - per_vector;
    LLVMValueRef code = LLVMConstStructInContext(
        LLVMGetBuilderContext(b),
        BT_VALUES(entry, bt_i64(b, per_group), bt_i64(b, per_vector), bt_i32(b, k->cpu->lanes),
                  bt_i32(b, k->cpu->axis), bt_i32(b, k->cpu->prefers_columns),
                  bt_i32(b, k->flushes_denormals), bt_i32(b, is_shallow(k)), bt_i32(b, k->recurses),
                  bt_i32(b, bt_is_checked(k)), bt_i32(b, k->local_granule),
                  bt_i64(b, k->local_bytes)),
        false);
    /* The user's code may have a constant of that name. */
    LLVMValueRef namesake = LLVMGetNamedGlobal(k->module, BT_KERNEL_SYMBOL);
    if (namesake)
        LLVMSetValueName2(namesake, "", 0);
    LLVMValueRef symbol = LLVMAddGlobal(k->module, LLVMTypeOf(code), BT_KERNEL_SYMBOL);
    LLVMSetInitializer(symbol, code);
    LLVMSetGlobalConstant(symbol, true);
}
