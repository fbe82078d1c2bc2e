/* Lowers the markers of checked mode to calls of the library.
 *
 *   before:  check(%holds, words...);  %found = find_object(%address)
 *   after:   if (!%holds) launch->checks->report(checks, {words...});
 *            launch->checks->find(checks, {%address})
 *
 * Requires: all vector forms made.
 */
#include "compiler/check/marker.h"
#include "compiler/cpu/workgroup/passes.h"

enum { MAX_WORDS = sizeof(struct bt_global_access) / sizeof(uint64_t) };

/* Builds a call of the function at `field` of struct bt_checks. Returns the words that it got. */
static LLVMValueRef call_library(struct bt_kernel *k, size_t field, unsigned first_word,
                                 bool is_fault)
{
    LLVMBuilderRef b = k->b;
    LLVMTypeRef pointer = bt_pointer_type(b, BT_PRIVATE);
    LLVMValueRef function = bt_current_function(b);
    LLVMValueRef words = bt_variable(b, LLVMArrayType2(bt_int_type(b, 64), MAX_WORDS));
    bt_store_words(k, function, first_word, is_fault, words);

    LLVMValueRef checks = bt_load(
        b, pointer,
        bt_offset(b, LLVMGetParam(function, 0), bt_i64(b, offsetof(struct bt_launch, checks))), 8);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetBuilderContext(b)),
                                        BT_TYPES(pointer, pointer), false);
    LLVMBuildCall2(b, type, bt_load(b, pointer, bt_offset(b, checks, bt_i64(b, field)), 8),
                   BT_VALUES(checks, words), "");
    return words;
}

static void write_report(struct bt_kernel *k, BT_UNUSED LLVMValueRef function)
{
    call_library(k, offsetof(struct bt_checks, report), BT_CHECK_FAULT - 1, true);
}

static void forward(struct bt_kernel *k, const char *name, size_t field, bool is_fault)
{
    LLVMValueRef marker = LLVMGetNamedFunction(k->module, name);
    if (!marker)
        return;
    LLVMValueRef function = bt_begin_function(k, LLVMGlobalGetValueType(marker));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMValueRef words = call_library(k, field, 1, is_fault);
    if (bt_is_kind(bt_result_type(marker), LLVMVoidTypeKind))
        LLVMBuildRetVoid(k->b);
    else
        LLVMBuildRet(k->b, bt_load(k->b, bt_result_type(marker), words, 8));
    LLVMReplaceAllUsesWith(marker, function);
}

void bt_lower_checks(struct bt_kernel *k)
{
    forward(k, BT_FIND_OBJECT, offsetof(struct bt_checks, find), false);
    forward(k, BT_NOTE_GLOBAL_ACCESS, offsetof(struct bt_checks, note_global_access), true);
    forward(k, BT_BEGIN_INTERVAL, offsetof(struct bt_checks, begin_interval), false);
    bt_expand_checks(k, write_report);
    bt_erase_calls(k->module, BT_LANES_MEET);
}
