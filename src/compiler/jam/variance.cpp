#include "compiler/jam/variance.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/NVPTXAddrSpace.h>

using namespace llvm;

namespace baton
{

bool is_convergent(const Instruction &inst)
{
    const auto *call = dyn_cast<CallInst>(&inst);
    return call && call->isConvergent();
}

static bool points_into(const Value *value, unsigned space)
{
    return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == space;
}

static Region region_of(BranchInst *branch, const PostDominatorTree &post_dominators)
{
    DomTreeNode *after = post_dominators.getNode(branch->getParent())->getIDom();
    Region region{after ? after->getBlock() : nullptr, {}};
    auto reach = [&](BasicBlock *from) {
        for (BasicBlock *next : successors(from))
            if (next != region.join)
                region.blocks.insert(next);
    };
    reach(branch->getParent());
    for (size_t i = 0; i < region.blocks.size(); i++)
        reach(region.blocks[i]);
    return region;
}

void Variance::add(Value *value, unsigned more)
{
    unsigned &known = axes[value];
    has_changed |= (more & ~known) != 0;
    known |= more;
}

/* To the local arrays that an instruction may write. All threads of a block share them. */
void Variance::add_to_arrays(Instruction &writer, unsigned more)
{
    if (!writer.mayWriteToMemory())
        return;
    SmallVector<const Value *> objects;
    for (Value *operand : writer.operands())
        if (points_into(operand, NVPTXAS::ADDRESS_SPACE_SHARED) ||
            points_into(operand, NVPTXAS::ADDRESS_SPACE_GENERIC))
            getUnderlyingObjects(operand, objects, nullptr, 0);
    bool is_unknown = !all_of(objects, IsaPred<Argument, Constant>);
    for (Argument &array : function.args())
        if (points_into(&array, NVPTXAS::ADDRESS_SPACE_SHARED) &&
            (is_unknown || is_contained(objects, &array)))
            add(&array, (is_unknown ? ~0U : more) & BT_ITEM_AXES);
}

void Variance::visit_branch(BranchInst *branch)
{
    if (!regions.contains(branch))
        regions[branch] = region_of(branch, post_dominators);
    Region &region = regions[branch];
    region.axes |= axes_of(branch);
    if (region.join) {
        for (PHINode &phi : region.join->phis()) {
            add(&phi, axes_of(branch));
            region.axes |= axes_of(&phi);
        }
    }
    for (BasicBlock *block : region.blocks)
        for (Instruction &inst : *block)
            region.axes |= axes_of(&inst);

    /* Work-items that have parted each do all of it. */
    if (axes_of(branch) & BT_ITEM_AXES)
        for (BasicBlock *block : region.blocks)
            for (Instruction &inst : *block)
                add_to_arrays(inst, region.axes);
}

Variance::Variance(Function &function, const unsigned *parameter_axes)
    : function(function), post_dominators(function)
{
    for (Argument &parameter : function.args())
        add(&parameter, parameter_axes[parameter.getArgNo()]);
    while (std::exchange(has_changed, false)) {
        for (Instruction &inst : instructions(function)) {
            for (Value *operand : inst.operands())
                add(&inst, axes_of(operand));
            if (inst.isAtomic()) /* each run counts, even with the same operands */
                add(&inst, BT_ITEM_AXES);
            add_to_arrays(inst, axes_of(&inst));
            if (auto *branch = dyn_cast<BranchInst>(&inst); branch && axes_of(branch))
                visit_branch(branch);
        }
    }
}

} // namespace baton
