#include "compiler/cpu/workgroup/polls.h"

#include "compiler/analysis/long_loops.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/subroutines.h"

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

/* It saves every register, so that the call costs the loop around it none. */
static void call_answer(LLVMBuilderRef b, LLVMValueRef poll)
{
    static const char saves_all[] = "no_caller_saved_registers";
    LLVMContextRef context = LLVMGetBuilderContext(b);
    LLVMTypeRef pointer = LLVMTypeOf(poll);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), &pointer, 1, false);
    LLVMValueRef answer = bt_offset(b, poll, bt_i64(b, offsetof(struct bt_kernel_poll, answer)));
    LLVMValueRef call = LLVMBuildCall2(b, type, bt_load(b, pointer, answer, 8), &poll, 1, "");
    LLVMAddCallSiteAttribute(
        call, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(context, saves_all, sizeof saves_all - 1, "", 0));
    bt_add_attribute(call, LLVMAttributeFunctionIndex, "cold", 0);
    bt_set_flag(call, BT_ANSWERS_POLL);
}

static LLVMValueRef word_is(LLVMBuilderRef b, LLVMValueRef poll, LLVMIntPredicate to_zero)
{
    LLVMValueRef word = bt_load(b, bt_int_type(b, 32), poll, 4);
    LLVMSetVolatile(word, true);
    return LLVMBuildICmp(b, to_zero, word, bt_i32(b, 0), "");
}

static void insert_poll(struct bt_kernel *k, LLVMValueRef place, LLVMValueRef poll,
                        LLVMBasicBlockRef stopped)
{
    LLVMBuilderRef b = k->b;
    LLVMBasicBlockRef rest = bt_open_gap(b, place), raised = bt_new_block(b, "");
    LLVMBasicBlockRef asked = bt_new_block(b, ""), answered = bt_new_block(b, "");
    bt_expect(LLVMBuildCondBr(b, word_is(b, poll, LLVMIntEQ), rest, raised), true);
    LLVMPositionBuilderAtEnd(b, raised);
    LLVMBuildCondBr(b, word_is(b, poll, LLVMIntSGT), asked, answered);
    LLVMPositionBuilderAtEnd(b, asked);
    call_answer(b, poll);
    LLVMBuildBr(b, answered);
    LLVMPositionBuilderAtEnd(b, answered);
    LLVMBuildCondBr(b, word_is(b, poll, LLVMIntSLT), stopped, rest);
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
