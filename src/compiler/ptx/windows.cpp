#include "compiler/ptx/windows.h"

#include "compiler/ir/analyses.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace
{
enum : uint64_t { MAX_ROUNDS = 16 };

/* A loop whose header only tests `index`, which goes up by one. */
struct Window {
    Loop *loop;
    ICmpInst *test;
    PHINode *index;
    Value *first;
    uint64_t rounds;
};

/* The operands if it is of that kind, or else itself. */
ArrayRef<const SCEV *> choices_of(const SCEV *const &bound, SCEVTypes kind)
{
    return bound->getSCEVType() == kind ? bound->operands() : ArrayRef(bound);
}

/* If the loop runs, low <= first <= end <= high. So their distance is true, whatever has wrapped.
 */
std::optional<uint64_t> widest_distance(ScalarEvolution &evolution, const SCEV *first,
                                        const SCEV *end, bool is_signed)
{
    for (const SCEV *low : choices_of(first, is_signed ? scSMaxExpr : scUMaxExpr)) {
        for (const SCEV *high : choices_of(end, is_signed ? scSMinExpr : scUMinExpr)) {
            std::optional<APInt> distance = evolution.computeConstantDifference(high, low);
            if (distance && distance->ule(MAX_ROUNDS) && (low != first || high != end))
                return distance->getZExtValue();
        }
    }
    return std::nullopt;
}

std::optional<Window> as_window(ScalarEvolution &evolution, Loop *loop)
{
    BasicBlock *header = loop->getHeader();
    auto *branch = dyn_cast<BranchInst>(header->getTerminator());
    if (!loop->isLoopSimplifyForm() || loop->isLoopLatch(header) || !branch ||
        !branch->isConditional() || loop->contains(branch->getSuccessor(1)) ||
        any_of(*header, [](Instruction &inst) { return inst.mayReadOrWriteMemory(); }))
        return std::nullopt;

    auto *test = dyn_cast<ICmpInst>(branch->getCondition());
    auto *index = test ? dyn_cast<PHINode>(test->getOperand(0)) : nullptr;
    if (!index || index->getParent() != header || !index->getType()->isIntegerTy() ||
        !ICmpInst::isLT(test->getStrictPredicate()))
        return std::nullopt;
    const auto *walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(index));
    const SCEV *end = evolution.getSCEV(test->getOperand(1));
    if (!walk || walk->getLoop() != loop || !walk->getStepRecurrence(evolution)->isOne() ||
        !evolution.isLoopInvariant(end, loop))
        return std::nullopt;
    bool may_wrap = test->isSigned() ? !walk->hasNoSignedWrap() : !walk->hasNoUnsignedWrap();
    if (test->isTrueWhenEqual() && may_wrap) /* it might never end */
        return std::nullopt;

    std::optional<uint64_t> distance =
        widest_distance(evolution, walk->getStart(), end, test->isSigned());
    if (!distance)
        return std::nullopt;
    return Window{loop, test, index, index->getIncomingValueForBlock(loop->getLoopPreheader()),
                  *distance + test->isTrueWhenEqual()};
}

/* Rounds past the end skip the body, and leave all the loop's variables as they are. */
void fix(const Window &window, Analyses &analyses)
{
    Loop *loop = window.loop;
    BasicBlock *header = loop->getHeader(), *body_end = loop->getLoopLatch();
    auto *branch = cast<BranchInst>(header->getTerminator());
    auto split = [&](BasicBlock *from, BasicBlock *to) {
        return SplitEdge(from, to, &analyses.dominators, &analyses.loops);
    };
    MDNode *options = loop->getLoopID();
    loop->setLoopID(nullptr);
    BasicBlock *latch = split(body_end, header), *guard = split(header, branch->getSuccessor(0));
    loop->setLoopID(options);

    IRBuilder<> b(&latch->front());
    for (PHINode &variable : header->phis()) {
        PHINode *next = b.CreatePHI(variable.getType(), 2);
        next->addIncoming(variable.getIncomingValueForBlock(latch), latch->getSinglePredecessor());
        next->addIncoming(&variable, guard);
        variable.setIncomingValueForBlock(latch, next);
    }
    Type *type = window.index->getType();
    PHINode *round = PHINode::Create(type, 2, "round", header->begin());
    round->addIncoming(ConstantInt::get(type, 0), loop->getLoopPreheader());
    round->addIncoming(b.CreateAdd(round, ConstantInt::get(type, 1)), latch);
    b.SetInsertPoint(branch);
    branch->setCondition(b.CreateICmpULT(round, ConstantInt::get(type, window.rounds)));

    b.SetInsertPoint(guard->getTerminator());
    Value *end = window.test->getOperand(1);
    Value *is_inside = b.CreateAnd(
        b.CreateICmp(window.test->getPredicate(), window.first, end),
        b.CreateICmp(window.test->getUnsignedPredicate(), round, b.CreateSub(end, window.first)));
    window.index->replaceUsesWithIf(b.CreateAdd(window.first, round), [&](Use &use) {
        BasicBlock *block = cast<Instruction>(use.getUser())->getParent();
        return loop->contains(block) && block != header && block != latch;
    });
    ReplaceInstWithInst(guard->getTerminator(),
                        BranchInst::Create(guard->getSingleSuccessor(), latch, is_inside));
    analyses.dominators.insertEdge(guard, latch);
}
} // namespace

void bt_fix_windows(LLVMValueRef function)
{
    Analyses analyses(*unwrap<Function>(function));
    SmallVector<Window> windows;
    for (Loop *loop : analyses.loops.getLoopsInPreorder())
        if (std::optional<Window> window = as_window(analyses.evolution, loop))
            windows.push_back(*window);
    for (const Window &window : reverse(windows)) /* an inner one may start at an outer's index */
        fix(window, analyses);
}
