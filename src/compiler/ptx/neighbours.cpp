#include "compiler/ptx/neighbours.h"

#include "compiler/ir/analyses.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace
{
enum : int64_t {
    REACH = 1 << 23, /* of an instruction's own offset, in bytes */
    MAX_LEADERS = 32,
    MAX_DEPTH = 8, /* of an expression that is taken out of a branch */
};

/* Of an access: base + extend(index) * size + offset. */
struct Address {
    Use *use;
    Value *base, *index;
    int64_t size, offset;
    Value *shared = nullptr; /* all but the offset, once another access needs that */
};

Use *address_operand(Instruction &inst)
{
    if (isa<StoreInst>(inst))
        return &inst.getOperandUse(StoreInst::getPointerOperandIndex());
    return isa<LoadInst>(inst) ? &inst.getOperandUse(0) : nullptr;
}

std::optional<Address> take_apart(Instruction &inst)
{
    using namespace PatternMatch;
    Use *use = address_operand(inst);
    if (!use || use->get()->getType()->getPointerAddressSpace() != NVPTXAS::ADDRESS_SPACE_GLOBAL)
        return std::nullopt;
    const DataLayout &layout = inst.getDataLayout();
    APInt offset(64, 0);
    auto *element = dyn_cast<GetElementPtrInst>(
        use->get()->stripAndAccumulateInBoundsConstantOffsets(layout, offset));
    Value *index = nullptr;
    if (!element || !element->isInBounds() || element->getNumIndices() != 1 ||
        element->getType() != use->get()->getType() ||
        !match(element->getOperand(1), m_ZExtOrSExt(m_Value(index))) ||
        !index->getType()->isIntegerTy(32))
        return std::nullopt;
    int64_t size = layout.getTypeAllocSize(element->getSourceElementType());
    return Address{use, element->getPointerOperand(), index, size, offset.getSExtValue()};
}

Instruction *access_of(const Address &address)
{
    return cast<Instruction>(address.use->getUser());
}

/* Adds what `block` does for a value, operands first. Returns whether that may be done anywhere. */
bool find_sources(Value *value, BasicBlock *block, SetVector<Instruction *> &sources, int depth)
{
    auto *inst = dyn_cast<Instruction>(value);
    if (!inst || inst->getParent() != block || sources.contains(inst))
        return true;
    return depth > 0 && !inst->mayReadFromMemory() && isSafeToSpeculativelyExecute(inst) &&
           all_of(
               inst->operand_values(),
               [&](Value *operand) { return find_sources(operand, block, sources, depth - 1); }) &&
           sources.insert(inst);
}

/* Out of the leader's branch. Where that is not taken, the index's flags need not hold. */
bool hoist(ScalarEvolution &evolution, const Address &leader, BasicBlock *fork)
{
    SetVector<Instruction *> sources;
    SmallVector<Instruction *> flagged;
    auto *index = dyn_cast<Instruction>(leader.index);
    if (!find_sources(leader.shared, access_of(leader)->getParent(), sources, MAX_DEPTH) ||
        (index && !evolution.canReuseInstruction(evolution.getSCEV(index), index, flagged)))
        return false;
    for (Instruction *inst : flagged)
        inst->dropPoisonGeneratingAnnotations();
    for (Instruction *inst : sources) {
        inst->dropUBImplyingAttrsAndMetadata();
        inst->moveBefore(fork->getTerminator()->getIterator());
    }
    return true;
}

/* Sees that `leader.shared` holds its address in a later block, or in its own. */
bool share_with(Analyses &analyses, Address &leader, BasicBlock *block)
{
    BasicBlock *home = access_of(leader)->getParent(), *fork = home->getSinglePredecessor();
    bool is_passed = analyses.dominators.dominates(home, block);
    if (analyses.loops.getLoopFor(home) != analyses.loops.getLoopFor(block) ||
        !(is_passed || (fork && analyses.dominators.dominates(fork, block))))
        return false;
    if (!leader.shared) {
        IRBuilder<> b(access_of(leader));
        leader.shared = b.CreateGEP(ArrayType::get(b.getInt8Ty(), leader.size), leader.base,
                                    b.CreateSExt(leader.index, b.getInt64Ty()));
        leader.use->set(b.CreatePtrAdd(leader.shared, b.getInt64(leader.offset)));
    }
    return is_passed || hoist(analyses.evolution, leader, fork);
}

bool follow(Analyses &analyses, const Address &own, Address &leader)
{
    if (own.base != leader.base || own.size != leader.size || own.size >= REACH)
        return false;
    ScalarEvolution &evolution = analyses.evolution;
    std::optional<APInt> distance = evolution.computeConstantDifference(
        evolution.getSCEV(own.index), evolution.getSCEV(leader.index));
    int64_t bytes = distance ? distance->getSExtValue() * own.size : REACH;
    if (std::abs(bytes) >= REACH || !share_with(analyses, leader, access_of(own)->getParent()))
        return false;
    IRBuilder<> b(access_of(own));
    own.use->set(b.CreatePtrAdd(leader.shared, b.getInt64(bytes + own.offset)));
    return true;
}
} // namespace

void bt_share_addresses(LLVMValueRef function)
{
    Function &code = *unwrap<Function>(function);
    Analyses analyses(code);
    SmallVector<Address> leaders;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&code)) {
        for (Instruction &inst : *block) {
            std::optional<Address> own = take_apart(inst);
            if (!own || any_of(reverse(leaders),
                               [&](Address &leader) { return follow(analyses, *own, leader); }))
                continue;
            if (leaders.size() == MAX_LEADERS)
                leaders.erase(leaders.begin());
            leaders.push_back(*own);
        }
    }
}
