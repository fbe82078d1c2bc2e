#include "compiler/cpu/workgroup/polls.h"

#include "compiler/analysis/long_loops.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/subroutines.h"

#include <string.h>

/* A loop that is sure to run no more instructions than this goes without. */
enum { MAX_UNPOLLED_WORK = 40000 };

/* In a loop this tight a poll would show, so it gets a copy without one for its short runs. */
enum { TIGHT_LOOP = 40 };

static const char request_name[] = "bt.request_polls";

/* The call keeps the flag's address in the function, whatever becomes of its parameters. */
void bt_request_polls(struct bt_kernel *k, LLVMValueRef stop)
{
    if (!(k->variant->flags & BT_VARIANT_NO_POLLS))
        bt_call_marker(k->b, request_name, BT_VALUES(stop));
}

void bt_request_polls_in(struct bt_kernel *k, LLVMValueRef function)
{
    bt_position_at_start(k->b, LLVMGetEntryBasicBlock(function));
    bt_request_polls(k, LLVMGetParam(function, BT_PARAM_STOP));
}

void bt_finish_scalar_subroutine(struct bt_kernel *k, LLVMValueRef function)
{
    if (!bt_is_subroutine(function))
        return;
    bt_attach_debug_scope(k, function, function);
    bt_request_polls_in(k, function);
}

/* The instructions to poll before: in long loops, and after calls that may have been stopped. */
static struct bt_list find_places(struct bt_kernel *k, LLVMValueRef function,
                                  const struct bt_map *polling)
{
    struct bt_list places = {0};
    bt_run_function_passes(k->machine, function, "loop-simplify,lcssa");
    if (!bt_is_skipped("version-tight-loops"))
        bt_copy_loops_for_short_runs(function, TIGHT_LOOP, MAX_UNPOLLED_WORK, true);
    struct bt_list heads = bt_find_long_loops(function, MAX_UNPOLLED_WORK);
    BT_FOR_EACH (LLVMBasicBlockRef, head, heads)
        bt_list_add(&places, bt_first_after_phis(head));
    BT_FOR_CODE (inst, function) {
        if (LLVMIsACallInst(inst) && bt_map_get(polling, LLVMGetCalledValue(inst))) {
            bt_remove_attribute(inst, LLVMAttributeFunctionIndex, "noreturn");
            bt_list_add(&places, LLVMGetNextInstruction(inst));
        }
    }
    return places;
}

static LLVMValueRef read_word(LLVMBuilderRef b, LLVMValueRef poll)
{
    LLVMValueRef word = bt_load(b, bt_int_type(b, 32), poll, 4);
    LLVMSetVolatile(word, true);
    return word;
}

/* LLVM would clear them on the way out, after restoring them. */
static void keep_upper_halves(const struct bt_kernel *k, LLVMValueRef function)
{
    static const char off[] = ",-vzeroupper";
    char *features = LLVMGetTargetMachineFeatureString(k->machine->llvm);
    char *text = BT_NEW(char, strlen(features) + sizeof off);
    stpcpy(stpcpy(text, features), off + !*features);
    LLVMAddTargetDependentFunctionAttr(function, "target-features", text);
    LLVMDisposeMessage(features);
}

/* It saves every register, so that a call of it costs the loop around it none. */
static LLVMValueRef answering_function(struct bt_kernel *k, LLVMTypeRef pointer)
{
    LLVMValueRef function = LLVMGetNamedFunction(k->module, BT_ANSWER_POLL);
    if (function)
        return function;
    LLVMBuilderRef b = k->b;
    LLVMTypeRef type =
        LLVMFunctionType(LLVMVoidTypeInContext(LLVMGetBuilderContext(b)), &pointer, 1, false);
    function = bt_begin_function(k, type);
    LLVMSetValueName(function, BT_ANSWER_POLL);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMAddTargetDependentFunctionAttr(function, "no_caller_saved_registers", "");
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "cold", 0);
    keep_upper_halves(k, function);

    LLVMValueRef poll = LLVMGetParam(function, 0);
    LLVMBasicBlockRef asks = bt_new_block(b, ""), end = bt_new_block(b, "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntSGT, read_word(b, poll), bt_i32(b, 0), ""), asks,
                    end);
    LLVMPositionBuilderAtEnd(b, asks);
    LLVMValueRef answer = bt_offset(b, poll, bt_i64(b, offsetof(struct bt_kernel_poll, answer)));
    LLVMBuildCall2(b, type, bt_load(b, pointer, answer, 8), &poll, 1, "");
    LLVMBuildBr(b, end);
    LLVMPositionBuilderAtEnd(b, end);
    LLVMBuildRetVoid(b);
    return function;
}

static void insert_poll(struct bt_kernel *k, LLVMValueRef place, LLVMValueRef poll,
                        LLVMBasicBlockRef stopped)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef answer = answering_function(k, LLVMTypeOf(poll));
    LLVMBasicBlockRef rest = bt_open_gap(b, place), raised = bt_new_block(b, "");
    bt_expect(LLVMBuildCondBr(b, LLVMBuildIsNull(b, read_word(b, poll), ""), rest, raised), true);
    LLVMPositionBuilderAtEnd(b, raised);
    bt_call(b, answer, &poll, 1);
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntSLT, read_word(b, poll), bt_i32(b, 0), ""), stopped,
                    rest);
}

static void insert_polls_for(struct bt_kernel *k, LLVMValueRef request,
                             const struct bt_map *polling)
{
    LLVMBuilderRef b = k->b;
    LLVMValueRef function = bt_function_of(request), flag = LLVMGetOperand(request, 0);
    LLVMInstructionEraseFromParent(request);
    bt_remove_attribute(function, LLVMAttributeFunctionIndex, "noreturn");
    struct bt_list places = find_places(k, function, polling);

    LLVMBasicBlockRef stopped =
        LLVMAppendBasicBlockInContext(LLVMGetBuilderContext(b), function, "");
    LLVMPositionBuilderAtEnd(b, stopped);
    LLVMSetCurrentDebugLocation2(b, NULL);
    if (bt_is_kind(bt_result_type(function), LLVMVoidTypeKind))
        LLVMBuildRetVoid(b);
    else
        LLVMBuildRet(b, LLVMConstNull(bt_result_type(function)));
    BT_FOR_EACH (LLVMValueRef, place, places)
        insert_poll(k, place, flag, stopped);
}

void bt_insert_polls(struct bt_kernel *k)
{
    LLVMValueRef requested = LLVMGetNamedFunction(k->module, request_name);
    if (!requested)
        return;
    struct bt_map polling = {0};
    BT_FOR_USES (use, requested)
        bt_map_add(&polling, bt_function_of(LLVMGetUser(use)));
    BT_FOR_USES (use, requested)
        insert_polls_for(k, LLVMGetUser(use), &polling);
    LLVMDeleteFunction(requested);
}
