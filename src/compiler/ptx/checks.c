/* Lowers the checks of checked mode. The first thread to fail one leaves its fault in the mailbox.
 *
 *   before:  check(%holds, words...)
 *   after:   if (!%holds) {
 *                if (exchange(signals->faulted, ticket) != ticket) mailbox->fault = {words...};
 *                stop the launch;
 *            }
 */
#include "compiler/check/marker.h"
#include "compiler/ptx/passes.h"
#include "compiler/ptx/signals.h"

static LLVMValueRef field(LLVMBuilderRef b, LLVMValueRef start, size_t offset)
{
    return bt_offset(b, LLVMBuildPointerCast(b, start, bt_pointer_type(b, BT_GLOBAL), ""),
                     bt_i64(b, offset));
}

static void write_report(struct bt_kernel *k, LLVMValueRef function)
{
    LLVMBuilderRef b = k->b;
    struct bt_signal_operands operands = {LLVMGetParam(function, 0), LLVMGetParam(function, 1)};
    LLVMValueRef ticket = LLVMBuildPtrToInt(b, operands.ticket, bt_int_type(b, 64), "");
    LLVMValueRef before =
        LLVMBuildAtomicRMW(b, LLVMAtomicRMWBinOpXchg,
                           field(b, operands.signals, offsetof(struct bt_gpu_signals, faulted)),
                           ticket, LLVMAtomicOrderingMonotonic, false);
    LLVMBasicBlockRef first = bt_new_block(b, ""), stop = bt_new_block(b, "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntNE, before, ticket, ""), first, stop);

    LLVMPositionBuilderAtEnd(b, first);
    LLVMValueRef mailbox =
        bt_load(b, bt_pointer_type(b, BT_GLOBAL),
                field(b, operands.signals, offsetof(struct bt_gpu_signals, mailbox)), 8);
    bt_store_words(k, function, BT_CHECK_FAULT - 1, true,
                   field(b, mailbox, offsetof(struct bt_gpu_mailbox, fault)));
    LLVMBuildBr(b, stop);

    LLVMPositionBuilderAtEnd(b, stop);
    bt_stop_failed(k, operands);
}

void bt_lower_gpu_checks(struct bt_kernel *k)
{
    bt_expand_checks(k, write_report);
    k->gpu->code.is_checked = true;
}
