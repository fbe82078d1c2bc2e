/* Makes a launch stop when it is told to.
 *
 *   a block's start:   glance at the signals; one block in sixteen looks at them
 *   a long loop:       if (clock - last > interval) { look at them; last = clock; }
 *   after a barrier:   leave if a thread that should have come to it has left
 *
 * The GPU takes a thread that has left for one that has arrived. So without the third, the others
 * would go on with values that were never written.
 *
 * It runs after the optimiser, so an unrolled loop polls once for all its copies.
 */
#include "compiler/analysis/long_loops.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/subroutines.h"
#include "compiler/ptx/passes.h"
#include "compiler/ptx/signals.h"

enum {
    MAX_UNPOLLED_WORK = 16384, /* instructions: some 0.15 ms for a warp of a full GPU */
    TIGHT_LOOP = 200,          /* which gets a copy without a poll, for its short runs */
    INTERVAL = 1 << 17,        /* cycles: some 70 us */
    BLOCKS_TO_A_LOOK = 16,
};

static const char request_name[] = "bt.request_polls";

struct polled {
    struct bt_kernel *k;
    LLVMValueRef function;
    struct bt_signal_operands operands;
    LLVMValueRef last_poll; /* a variable */
};

/* The call keeps its operands in the function, whatever becomes of the parameters. */
void bt_request_gpu_polls(struct bt_kernel *k, LLVMValueRef ticket, LLVMValueRef signals,
                          LLVMValueRef polls_now)
{
    bt_call_marker(k->b, request_name, BT_VALUES(ticket, signals, polls_now));
}

LLVMValueRef bt_entry_poll_request(const struct bt_kernel *k)
{
    LLVMValueRef inst = bt_first_instruction(k->gpu->entry);
    while (!bt_calls(inst, request_name))
        inst = bt_next_in_function(inst);
    return inst;
}

static LLVMValueRef read_clock(LLVMBuilderRef b)
{
    return bt_read_register(b, "clock");
}

/* Recursion may take long without any loop. It polls during a short part of each interval. */
void bt_request_polls_in_subroutine(struct bt_kernel *k, LLVMValueRef function)
{
    LLVMBuilderRef b = k->b;
    if (!bt_is_subroutine(function))
        return;
    bt_position_at_start(b, LLVMGetEntryBasicBlock(function));
    LLVMValueRef polls_now = LLVMConstNull(bt_int_type(b, 1));
    if (bt_is_recursive(function))
        polls_now = LLVMBuildIsNull(
            b, LLVMBuildAnd(b, read_clock(b), bt_i32(b, INTERVAL - INTERVAL / 64), ""), "");
    bt_request_gpu_polls(k, LLVMGetParam(function, BT_PARAM_TICKET),
                         LLVMGetParam(function, BT_PARAM_SIGNALS), polls_now);
}

/* Builds a branch at the builder's place, and leaves the builder in its other side. */
static void begin_if(LLVMBuilderRef b, LLVMValueRef before, LLVMValueRef condition, bool is_likely)
{
    LLVMBasicBlockRef rest = bt_open_gap(b, before), then = bt_new_block(b, "poll");
    bt_expect(LLVMBuildCondBr(b, condition, then, rest), is_likely);
    LLVMPositionBuilderAtEnd(b, then);
    LLVMPositionBuilderBefore(b, LLVMBuildBr(b, rest));
}

/* ---- Where threads leave ---- */

/* One test for the blocks that have nothing to do, which are most. */
static void poll_in_new_block(const struct polled *p)
{
    LLVMBuilderRef b = p->k->b;
    LLVMValueRef sum = bt_i32(b, 0), mask = bt_i32(b, BLOCKS_TO_A_LOOK - 1);
    for (unsigned d = 0; d < 3; d++)
        sum = LLVMBuildAdd(b, sum, bt_read_register_along(b, "ctaid", d), "");
    LLVMValueRef has_turn = LLVMBuildICmp(b, LLVMIntEQ, LLVMBuildAnd(b, sum, mask, ""), mask, "");
    begin_if(b, LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(b)),
             LLVMBuildOr(b, has_turn, bt_seems_halted(p->k, p->operands), ""), false);
    bt_glance_at_signals(p->k, p->operands);
    bt_look_at_signals(p->k, p->operands);
}

static void poll_at_start(const struct polled *p, LLVMValueRef request)
{
    LLVMBuilderRef b = p->k->b;
    bool is_entry = p->function == p->k->gpu->entry;
    if (LLVMIsNull(LLVMGetOperand(request, 2)))
        return;
    begin_if(b, request, LLVMGetOperand(request, 2), is_entry);
    if (is_entry)
        poll_in_new_block(p);
    else
        bt_look_at_signals(p->k, p->operands);
}

/* Between rounds where the cycle has a proper head, so that a loop of one round never polls. */
static LLVMBasicBlockRef place_for_poll(LLVMBasicBlockRef head)
{
    LLVMBasicBlockRef latch = bt_only_latch(head);
    return latch ? bt_split_edge(latch, head) : head;
}

static void poll_in_loop(const struct polled *p, LLVMBasicBlockRef place)
{
    LLVMBuilderRef b = p->k->b;
    LLVMValueRef first = bt_first_after_phis(place);
    LLVMPositionBuilderBefore(b, first);
    LLVMValueRef elapsed = LLVMBuildSub(b, read_clock(b), bt_read(b, p->last_poll), "");
    begin_if(b, first, LLVMBuildICmp(b, LLVMIntUGT, elapsed, bt_i32(b, INTERVAL), ""), false);
    bt_look_at_signals(p->k, p->operands);
    LLVMBuildStore(b, read_clock(b), p->last_poll);
}

/* ---- Where the others notice ---- */

static bool exchanges_within_warp(LLVMValueRef inst)
{
    return bt_calls(inst, "llvm.nvvm.shfl") || bt_calls(inst, "llvm.nvvm.vote") ||
           bt_calls(inst, "llvm.nvvm.bar.warp");
}

/* Adds to `found` each first barrier after `start`; and, if a warp may have lost only some of its
 * lanes there, what they exchange on the way. */
static void find_meetings(LLVMValueRef start, bool splits_warp, struct bt_map *seen,
                          struct bt_list *found)
{
    struct bt_list pending = {0};
    bt_list_add(&pending, start);
    BT_FOR_EACH (LLVMValueRef, inst, pending) {
        if (!bt_map_add(seen, inst))
            continue;
        bool is_barrier = bt_calls(inst, BT_GPU_BARRIER);
        if (is_barrier || (splits_warp && exchanges_within_warp(inst)))
            bt_list_add_once(found, inst);
        if (!is_barrier && !LLVMIsATerminatorInst(inst))
            bt_list_add(&pending, LLVMGetNextInstruction(inst));
        for (unsigned i = 0; LLVMIsATerminatorInst(inst) && i < LLVMGetNumSuccessors(inst); i++)
            bt_list_add(&pending, LLVMGetFirstInstruction(LLVMGetSuccessor(inst, i)));
    }
}

static void follow_block(const struct polled *p, LLVMValueRef request, const struct bt_list *polls)
{
    struct bt_list meetings = {0};
    struct bt_map seen = {0};
    BT_FOR_EACH (LLVMBasicBlockRef, poll, *polls)
        find_meetings(LLVMGetFirstInstruction(poll), true, &seen, &meetings);
    BT_FOR_CODE (inst, p->function)
        if (bt_calls_subroutine(inst) || bt_calls(inst, BT_RECURSION_GUARD) ||
            bt_calls(inst, BT_CHECK))
            find_meetings(inst, true, &seen, &meetings);
    find_meetings(request, p->function != p->k->gpu->entry, &seen, &meetings);

    BT_FOR_EACH (LLVMValueRef, meeting, meetings) {
        bt_position_after(p->k->b, meeting);
        bt_follow_block(p->k, p->operands);
    }
}

/* ---- Reports ---- */

static void add_reports(const struct polled *p, LLVMValueRef request)
{
    LLVMBuilderRef b = p->k->b;
    struct bt_list returns = {0};
    BT_FOR_CODE (inst, p->function)
        if (LLVMIsAReturnInst(inst))
            bt_list_add(&returns, inst);

    LLVMPositionBuilderBefore(b, request);
    LLVMValueRef field = bt_offset(b, LLVMGetParam(p->function, 0),
                                   bt_i64(b, offsetof(struct bt_gpu_launch, reports)));
    LLVMValueRef reports = LLVMBuildIsNotNull(b, bt_load(b, bt_int_type(b, 32), field, 4), "");
    begin_if(b, request, reports, false);
    bt_signal_start(p->k, p->operands);
    BT_FOR_EACH (LLVMValueRef, last, returns) {
        begin_if(b, last, reports, false);
        bt_signal_end(p->k, p->operands);
    }
}

/* ---- The pass ---- */

static void add_work(const struct bt_loop_facts *loop, void *work)
{
    *(uint64_t *)work = bt_saturating_mad(1, *(uint64_t *)work, loop->max_work);
}

static uint64_t bound_work(const struct bt_kernel *k)
{
    uint64_t work = 0;
    bt_visit_loops(k->gpu->entry, add_work, &work);
    BT_FOR_CODE (inst, k->gpu->entry) {
        LLVMValueRef callee = LLVMIsACallInst(inst) ? LLVMGetCalledValue(inst) : NULL;
        bool is_unknown = callee && (!LLVMIsAFunction(callee) || bt_is_subroutine(callee) ||
                                     LLVMIsAMemIntrinsic(inst));
        work = bt_saturating_mad(1, work, is_unknown ? UINT64_MAX : 1);
    }
    return bt_has_irreducible_cycle(k->gpu->entry) ? UINT64_MAX : work;
}

static void insert_polls_for(struct bt_kernel *k, LLVMValueRef request)
{
    struct polled p = {
        k, bt_function_of(request), {LLVMGetOperand(request, 0), LLVMGetOperand(request, 1)}, NULL};
    bt_run_function_passes(k->machine, p.function, "loop-simplify,lcssa");
    struct bt_list heads = {0};
    if (!(k->variant->flags & BT_VARIANT_NO_POLLS))
        heads = bt_find_long_loops(p.function, MAX_UNPOLLED_WORK);
    if (heads.count && !bt_is_skipped("version-tight-loops"))
        bt_copy_loops_for_short_runs(p.function, TIGHT_LOOP, MAX_UNPOLLED_WORK, false);
    if (!k->is_unoptimised && !bt_is_skipped("unroll-tight-loops"))
        bt_unroll_tight_loops(k, p.function);
    struct bt_list places = {0};
    BT_FOR_EACH (LLVMBasicBlockRef, head, heads)
        bt_list_add(&places, place_for_poll(head));
    follow_block(&p, request, &places);

    LLVMPositionBuilderBefore(k->b, request);
    if (heads.count) {
        p.last_poll = bt_variable(k->b, bt_int_type(k->b, 32));
        LLVMBuildStore(k->b, read_clock(k->b), p.last_poll);
    }
    poll_at_start(&p, request);
    BT_FOR_EACH (LLVMBasicBlockRef, place, places)
        poll_in_loop(&p, place);
    if (p.function == k->gpu->entry && k->gpu->code.can_report)
        add_reports(&p, request);
    LLVMInstructionEraseFromParent(request);
    bt_run_function_passes(k->machine, p.function, "mem2reg");
}

void bt_insert_gpu_polls(struct bt_kernel *k)
{
    struct bt_gpu_code *code = &k->gpu->code;
    code->max_work = bound_work(k);
    code->can_report = code->max_work <= MAX_UNPOLLED_WORK && bt_items_per_thread(code) == 1;
    LLVMValueRef requested = LLVMGetNamedFunction(k->module, request_name);
    struct bt_list requests = bt_calls_of(requested);
    BT_FOR_EACH (LLVMValueRef, request, requests)
        insert_polls_for(k, request);
    LLVMDeleteFunction(requested);
}
