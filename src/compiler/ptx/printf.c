/* Turns a call of printf into a record, which the host prints when the launch is over.
 *
 *   before:  %r = printf(format, x, y)
 *   after:   %at = atomic add signals->printed, size
 *            if (it fits) { signals->print_buffer + %at = {size, 2, format, ..., x, y} }
 *            %r = it fits ? 0 : -1
 */
#include "compiler/lower/printf.h"

#include "compiler/ptx/passes.h"

#include <string.h>

static LLVMValueRef field(LLVMBuilderRef b, LLVMValueRef start, size_t offset)
{
    return bt_offset(b, start, bt_i64(b, offset));
}

static void write_record(LLVMBuilderRef b, LLVMValueRef call, const struct bt_print_call *print,
                         LLVMValueRef record, uint32_t size)
{
    typedef struct bt_gpu_print_record layout;
    bt_store(b, bt_i32(b, size), field(b, record, offsetof(layout, size)), 8);
    bt_store(b, bt_i32(b, print->count), field(b, record, offsetof(layout, arg_count)), 4);
    bt_store(b, LLVMGetOperand(call, 0), field(b, record, offsetof(layout, format)), 8);
    for (unsigned i = 0; i < print->count; i++) {
        uint64_t bits;
        _Static_assert(sizeof bits == sizeof *print->args, "one store for each");
        memcpy(&bits, &print->args[i], sizeof bits);
        bt_store(b, bt_i64(b, bits), field(b, record, sizeof(layout) + i * sizeof bits), 8);
    }
    bt_store_print_values(b, call, print, field(b, record, size - print->value_bytes));
}

static void lower(struct bt_kernel *k, LLVMValueRef call)
{
    LLVMBuilderRef b = k->b;
    struct bt_print_call print = bt_describe_printf(call);
    uint64_t size =
        sizeof(struct bt_gpu_print_record) + print.count * sizeof *print.args + print.value_bytes;
    LLVMValueRef signals = LLVMGetParam(bt_function_of(call), BT_PARAM_SIGNALS);

    LLVMPositionBuilderBefore(b, call);
    LLVMBasicBlockRef rest = bt_open_gap(b, call), writing = bt_new_block(b, "print");
    LLVMValueRef at = LLVMBuildAtomicRMW(
        b, LLVMAtomicRMWBinOpAdd, field(b, signals, offsetof(struct bt_gpu_signals, printed)),
        bt_i64(b, size), LLVMAtomicOrderingMonotonic, false);
    LLVMValueRef is_full = LLVMBuildICmp(b, LLVMIntUGT, LLVMBuildAdd(b, at, bt_i64(b, size), ""),
                                         bt_i64(b, BT_GPU_PRINT_BUFFER_SIZE), "");
    LLVMValueRef result = LLVMBuildSExt(b, is_full, LLVMTypeOf(call), "");
    LLVMBuildCondBr(b, is_full, rest, writing);

    LLVMPositionBuilderAtEnd(b, writing);
    LLVMValueRef buffer =
        bt_load(b, bt_pointer_type(b, BT_GLOBAL),
                field(b, signals, offsetof(struct bt_gpu_signals, print_buffer)), 8);
    write_record(b, call, &print, bt_offset(b, buffer, at), size);
    LLVMBuildBr(b, rest);
    bt_replace(call, result);
}

void bt_record_prints(struct bt_kernel *k)
{
    struct bt_list calls = {0};
    BT_FOR_FUNCTIONS (function, k->module)
        BT_FOR_CODE (inst, function)
            if (bt_is_printf(inst))
                bt_list_add(&calls, inst);
    BT_FOR_EACH (LLVMValueRef, call, calls)
        lower(k, call);
    k->gpu->code.prints = calls.count > 0;
}
