#include "compiler/ir/loops.h"

#include "compiler/ir/analyses.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

static const char bounded_loop[] = "bt.bounded";
static const unsigned rounds_of_bounded_loop = 64;

static MDNode *loop_option(LLVMContext &context, const char *name)
{
    return MDNode::get(context, MDString::get(context, name));
}

bool bt_has_irreducible_cycle(LLVMValueRef function)
{
    Function &code = *unwrap<Function>(function);
    DominatorTree dominators(code);
    ReversePostOrderTraversal<const Function *> order(&code);
    return containsIrreducibleCFG<const BasicBlock *>(order, LoopInfo(dominators));
}

LLVMBasicBlockRef bt_only_latch(LLVMBasicBlockRef head)
{
    BasicBlock *block = unwrap(head);
    if (bt_has_irreducible_cycle(wrap(block->getParent())))
        return nullptr;
    LoopInfo loops{DominatorTree(*block->getParent())};
    return wrap(loops.isLoopHeader(block) ? loops.getLoopFor(block)->getLoopLatch() : nullptr);
}

void bt_mark_bounded(LLVMValueRef branch)
{
    auto *inst = unwrap<Instruction>(branch);
    LLVMContext &context = inst->getContext();
    MDNode *options[] = {loop_option(context, bounded_loop),
                         loop_option(context, "llvm.loop.unroll.disable")};
    inst->setMetadata(LLVMContext::MD_loop,
                      makePostTransformationMetadata(context, nullptr, {}, options));
}

static MDNode *unroll_count(LLVMContext &context, unsigned count)
{
    return MDNode::get(
        context, {MDString::get(context, "llvm.loop.unroll.count"),
                  ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), count))});
}

void bt_request_unroll_count(LLVMValueRef branch, unsigned count)
{
    auto *inst = unwrap<Instruction>(branch);
    LLVMContext &context = inst->getContext();
    inst->setMetadata(
        LLVMContext::MD_loop,
        makePostTransformationMetadata(context, nullptr, {}, unroll_count(context, count)));
}

static bool indexes_private(const Loop &loop, ScalarEvolution &evolution)
{
    for (BasicBlock *block : loop.blocks())
        for (Instruction &inst : *block) {
            Value *address = getLoadStorePointerOperand(&inst);
            if (address && isa<AllocaInst>(getUnderlyingObject(address)) &&
                !evolution.isLoopInvariant(evolution.getSCEV(address), &loop))
                return true;
        }
    return false;
}

static bool meets_others(const Loop &loop)
{
    for (BasicBlock *block : loop.blocks())
        for (Instruction &inst : *block)
            if (auto *call = dyn_cast<IntrinsicInst>(&inst); call && call->isConvergent())
                return true;
    return false;
}

static unsigned size_of(const Loop &loop)
{
    unsigned size = 0;
    for (BasicBlock *block : loop.blocks())
        size += block->size();
    return size;
}

void bt_visit_loops(LLVMValueRef function, void (*visit)(const struct bt_loop_facts *, void *),
                    void *state)
{
    Function &code = *unwrap<Function>(function);
    Analyses analyses(code);
    LoopInfo &loops = analyses.loops;
    ScalarEvolution &evolution = analyses.evolution;

    DenseMap<Loop *, uint64_t> work_of_round;
    for (BasicBlock &block : code)
        work_of_round[loops.getLoopFor(&block)] += block.size();
    auto outer_first = loops.getLoopsInPreorder();
    for (Loop *loop : reverse(outer_first)) {
        uint64_t max_trips = findOptionMDForLoop(loop, bounded_loop)
                                 ? rounds_of_bounded_loop
                                 : evolution.getSmallConstantMaxTripCount(loop);
        uint64_t work = max_trips ? SaturatingMultiply(max_trips, work_of_round[loop]) : UINT64_MAX;
        uint64_t &outer = work_of_round[loop->getParentLoop()];
        outer = SaturatingAdd(outer, work);
        unsigned trips = evolution.getSmallConstantTripCount(loop);
        bt_loop_facts facts = {wrap(loop->getHeader()),
                               trips,
                               work,
                               trips != 0 && indexes_private(*loop, evolution),
                               size_of(*loop),
                               loop->isInnermost(),
                               meets_others(*loop),
                               hasUnrollTransformation(loop) != TM_Unspecified,
                               loop};
        visit(&facts, state);
    }
}

void bt_request_unrolling(const struct bt_loop_facts *facts)
{
    auto *loop = static_cast<Loop *>(facts->loop);
    LLVMContext &context = loop->getHeader()->getContext();
    MDNode *request = loop_option(context, "llvm.loop.unroll.full");
    loop->setLoopID(makePostTransformationMetadata(context, loop->getLoopID(), {}, request));
}

void bt_request_unrolling_by(const struct bt_loop_facts *facts, unsigned count, unsigned rest_count)
{
    auto *loop = static_cast<Loop *>(facts->loop);
    LLVMContext &context = loop->getHeader()->getContext();
    MDNode *requests[] = {
        unroll_count(context, count),
        MDNode::get(context, {MDString::get(context, "llvm.loop.unroll.followup_remainder"),
                              unroll_count(context, rest_count)})};
    loop->setLoopID(makePostTransformationMetadata(context, loop->getLoopID(), {}, requests));
}

static void copy_loop(Analyses &analyses, Loop &loop, Value *is_short, bool marks_copy)
{
    BasicBlock *test = loop.getLoopPreheader();
    BasicBlock *preheader =
        SplitBlock(test, test->getTerminator(), &analyses.dominators, &analyses.loops);
    ValueToValueMapTy copies;
    SmallVector<BasicBlock *> blocks;
    cloneLoopWithPreheader(preheader, test, &loop, copies, "", &analyses.loops,
                           &analyses.dominators, blocks);
    remapInstructionsInBlocks(blocks, copies);
    ReplaceInstWithInst(test->getTerminator(),
                        BranchInst::Create(blocks.front(), preheader, is_short));
    if (marks_copy)
        bt_mark_bounded(wrap(cast<BasicBlock>(copies[loop.getLoopLatch()])->getTerminator()));

    SmallVector<Loop::Edge> exits;
    loop.getExitEdges(exits);
    for (auto [from, to] : exits)
        for (PHINode &phi : to->phis()) {
            Value *value = phi.getIncomingValueForBlock(from), *copied = copies.lookup(value);
            phi.addIncoming(copied ? copied : value, cast<BasicBlock>(copies[from]));
        }
}

void bt_copy_loops_for_short_runs(LLVMValueRef function, unsigned longest_body, uint64_t max_work,
                                  bool marks_copies)
{
    Analyses analyses(*unwrap<Function>(function));
    ScalarEvolution &evolution = analyses.evolution;
    SCEVExpander expander(evolution, "iterations");
    SmallVector<std::pair<Loop *, Value *>> chosen;
    for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
        uint64_t length = size_of(*loop);
        uint64_t max_iterations = max_work / length;
        if (!loop->isInnermost() || length > longest_body || !loop->isLoopSimplifyForm() ||
            !loop->isSafeToClone() || meets_others(*loop)) /* who might be in the other copy */
            continue;
        const SCEV *iterations = evolution.getSymbolicMaxBackedgeTakenCount(loop);
        Instruction *entry = loop->getLoopPreheader()->getTerminator();
        if (isa<SCEVCouldNotCompute>(iterations) ||
            evolution.getUnsignedRangeMax(iterations).ult(max_iterations) ||
            !expander.isSafeToExpandAt(iterations, entry))
            continue;
        Value *count = expander.expandCodeFor(iterations, iterations->getType(), entry);
        chosen.emplace_back(loop, new ICmpInst(entry->getIterator(), ICmpInst::ICMP_ULT, count,
                                               ConstantInt::get(count->getType(), max_iterations)));
    }
    for (auto [loop, is_short] : chosen)
        copy_loop(analyses, *loop, is_short, marks_copies);
}

LLVMValueRef bt_count_rounds(LLVMBasicBlockRef header, unsigned least)
{
    Analyses analyses(*unwrap(header)->getParent());
    ScalarEvolution &evolution = analyses.evolution;
    SCEVExpander expander(evolution, "rounds");
    Loop *loop = analyses.loops.getLoopFor(unwrap(header));
    const SCEV *repeats = evolution.getBackedgeTakenCount(loop);
    Instruction *entry = loop->getLoopPreheader()->getTerminator();
    if (isa<SCEVCouldNotCompute>(repeats) || evolution.getTypeSizeInBits(repeats->getType()) > 64 ||
        evolution.getUnsignedRangeMax(repeats).ult(least - 1) ||
        !expander.isSafeToExpandAt(repeats, entry))
        return nullptr;
    Type *wide = Type::getInt64Ty(entry->getContext());
    return wrap(expander.expandCodeFor(
        evolution.getAddExpr(evolution.getNoopOrZeroExtend(repeats, wide), evolution.getOne(wide)),
        wide, entry));
}

void bt_copy_round(LLVMValueRef function, const LLVMBasicBlockRef *blocks, unsigned block_count,
                   const LLVMValueRef *inputs, unsigned input_count, LLVMValueRef *wanted,
                   unsigned wanted_count)
{
    Function &round = *unwrap<Function>(function);
    ValueToValueMapTy copies;
    SmallVector<BasicBlock *> made;
    for (LLVMBasicBlockRef block : ArrayRef(blocks, block_count)) {
        made.push_back(CloneBasicBlock(unwrap(block), copies, "", &round));
        copies[unwrap(block)] = made.back();
    }
    for (unsigned i = 0; i < input_count; i++)
        copies[unwrap(inputs[i])] = round.getArg(i);
    while (isa<PHINode>(made.front()->front()))
        made.front()->front().eraseFromParent();
    ReplaceInstWithInst(made.back()->getTerminator(), ReturnInst::Create(round.getContext()));
    stripDebugInfo(round);
    remapInstructionsInBlocks(made, copies);
    for (LLVMValueRef &value : MutableArrayRef(wanted, wanted_count))
        value = wrap(copies[unwrap(value)]);
}

/* Scalar evolution does not look into a choice, such as that of the least of some elements. */
static ConstantRange range_of(ScalarEvolution &evolution, Value *value, unsigned &budget)
{
    auto *choice = dyn_cast<SelectInst>(value);
    auto *cast = dyn_cast<CastInst>(value);
    auto *operation = dyn_cast<BinaryOperator>(value);
    auto operand = [&](unsigned index) {
        return range_of(evolution, llvm::cast<Instruction>(value)->getOperand(index), budget);
    };
    ConstantRange range = evolution.getUnsignedRange(evolution.getSCEV(value));
    if (budget == 0)
        return range;
    budget--;
    if (choice)
        return range.intersectWith(operand(1).unionWith(operand(2)));
    if (cast && cast->getSrcTy()->isIntegerTy())
        return range.intersectWith(operand(0).castOp(cast->getOpcode(), range.getBitWidth()));
    return operation ? range.intersectWith(operand(0).binaryOp(operation->getOpcode(), operand(1)))
                     : range;
}

static bool is_proven(ScalarEvolution &evolution, Value *condition)
{
    auto *comparison = dyn_cast<ICmpInst>(condition);
    auto *limit = comparison ? dyn_cast<ConstantInt>(comparison->getOperand(1)) : nullptr;
    if (!limit)
        return isa<ConstantInt>(condition) && cast<ConstantInt>(condition)->isOne();
    unsigned budget = 40;
    return range_of(evolution, comparison->getOperand(0), budget)
        .icmp(comparison->getPredicate(), limit->getValue());
}

void bt_erase_true_assertions(LLVMValueRef function, LLVMValueRef assertion)
{
    Function &code = *unwrap<Function>(function);
    Analyses analyses(code);
    DenseMap<Value *, SmallVector<CallInst *, 1>> made;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&code)) {
        for (Instruction &inst : make_early_inc_range(*block)) {
            auto *call = dyn_cast<CallInst>(&inst);
            if (!call || call->getCalledOperand() != unwrap(assertion))
                continue;
            auto &earlier = made[call->getArgOperand(0)];
            auto covers = [&](CallInst *other) {
                return analyses.dominators.dominates(other, call);
            };
            if (any_of(earlier, covers) || is_proven(analyses.evolution, call->getArgOperand(0)))
                call->eraseFromParent();
            else
                earlier.push_back(call);
        }
    }
}
