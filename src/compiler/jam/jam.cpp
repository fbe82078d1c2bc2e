#include "compiler/jam/jam.h"

#include "compiler/jam/variance.hpp"

#include <cmath>
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

using namespace baton;
using namespace llvm;

namespace
{

unsigned count_of(bt_tile tile, unsigned axes)
{
    return (axes & BT_ALONG_X ? tile.width : 1) * (axes & BT_ALONG_Y ? tile.height : 1);
}

bool has_effect(BasicBlock *block)
{
    return any_of(*block, [](Instruction &inst) { return inst.mayHaveSideEffects(); });
}

/* Whether runs that part here could as well start again, each by itself. */
bool is_for_good(BranchInst *branch, const Region &region)
{
    BasicBlock *fork = branch->getParent();
    return isa<ReturnInst>(region.join->front()) && none_of(inverse_depth_first(fork), has_effect);
}

/* ---- Estimates ---- */

enum { ROUNDS_OF_A_LOOP = 16, BROADCAST_TIME = 2, ACCESS_TIME = 6 };

unsigned time_of(Instruction &inst, const Variance &variance)
{
    if (isa<PHINode, CastInst>(inst))
        return 0;
    if (!isa<LoadInst, StoreInst>(inst))
        return 1;
    return variance.axes_of(&inst) & BT_ALONG_ROW ? ACCESS_TIME : BROADCAST_TIME;
}

bool depends_on_memory(Value *condition, const Variance &variance)
{
    SmallSetVector<Value *, 16> sources;
    sources.insert(condition);
    for (size_t i = 0; i < sources.size(); i++) {
        auto *inst = dyn_cast<Instruction>(sources[i]);
        if (!inst || !(variance.axes_of(inst) & BT_ITEM_AXES))
            continue;
        if (isa<LoadInst>(inst))
            return true;
        sources.insert_range(inst->operand_values());
    }
    return false;
}

/* The driver turns a short branch into predicates, under which loads are in flight with those
 * around them. A test of whether the runs agree would be a real branch. But it keeps one run's
 * store from holding up the next one's load, unless they seldom agree: on what they have loaded. */
bool is_best_apart(BranchInst *branch, const Region &region, const Variance &variance)
{
    enum { FEW = 16, FEW_WITH_EFFECTS = 8 };
    size_t size = 0;
    for (BasicBlock *block : region.blocks)
        size += block->size();
    auto is_in_cycle = [&](BasicBlock *block) {
        SmallPtrSet<BasicBlock *, 1> end = {region.join};
        SmallVector<BasicBlock *> next(successors(block));
        return isPotentiallyReachableFromMany(next, block, &end);
    };
    if (size > FEW || !region.join || is_for_good(branch, region) ||
        any_of(region.blocks, is_in_cycle))
        return false;
    return none_of(region.blocks, has_effect) ||
           (size <= FEW_WITH_EFFECTS && depends_on_memory(branch->getCondition(), variance));
}

void add_region(bt_jam_estimate &estimate, bt_tile tile, const Variance &variance,
                BranchInst *branch, const Region &region)
{
    unsigned axes = variance.axes_of(branch);
    for (BasicBlock *block : region.blocks)
        estimate.is_possible &= none_of(*block, is_convergent) ||
                                (count_of(tile, axes) == 1 && !(axes & ~BT_ITEM_AXES));
    if (count_of(tile, axes) == 1)
        return;
    estimate.is_possible &= region.join && !region.blocks.contains(branch->getParent());
    if (!estimate.is_possible || is_for_good(branch, region))
        return;
    uint64_t size = 0;
    for (BasicBlock *block : region.blocks)
        size += block->size() * count_of(tile, region.axes);
    estimate.parted_size += size;
    estimate.erratic_size += depends_on_memory(branch->getCondition(), variance) ? size : 0;
}

/* ---- The new function ---- */

using Copies = DenseMap<Value *, Value *>;

class Jammer
{
    Function &source;
    const Variance &variance;
    const bt_tile tile;
    Function *jammed = nullptr;
    std::vector<Copies> runs; /* from the source's values and blocks, for each run */

    Value *in_run(unsigned run, Value *value) const
    {
        Value *copy = runs[run].lookup(value);
        return copy ? copy : value;
    }

    unsigned first_alike(Value *value, unsigned run) const
    {
        return bt_first_alike(tile, variance.axes_of(value), run);
    }

    BasicBlock *block_of(BasicBlock *block) const
    {
        return cast<BasicBlock>(in_run(0, block));
    }

    BasicBlock *new_block(const char *name)
    {
        return BasicBlock::Create(source.getContext(), name, jammed);
    }

    void declare()
    {
        SmallVector<std::pair<unsigned, Argument *>> parameters;
        SmallVector<Type *> types;
        SmallVector<AttributeSet> attributes;
        for (unsigned run = 0; run < runs.size(); run++) {
            for (Argument &parameter : source.args()) {
                if (first_alike(&parameter, run) != run)
                    continue;
                parameters.emplace_back(run, &parameter);
                types.push_back(parameter.getType());
                attributes.push_back(source.getAttributes().getParamAttrs(parameter.getArgNo()));
            }
        }
        jammed =
            Function::Create(FunctionType::get(Type::getInt1Ty(source.getContext()), types, false),
                             source.getLinkage(), "bt.items", source.getParent());
        jammed->setAttributes(AttributeList::get(
            source.getContext(), source.getAttributes().getFnAttrs(), {}, attributes));
        for (auto [origin, fresh] : zip(parameters, jammed->args()))
            for (unsigned run = origin.first; run < runs.size(); run++)
                if (first_alike(origin.second, run) == origin.first)
                    runs[run][origin.second] = &fresh;
    }

    template <typename Map> static void remap(Instruction &inst, Map map)
    {
        for (Use &operand : inst.operands())
            operand.set(map(operand.get()));
        if (auto *phi = dyn_cast<PHINode>(&inst))
            for (unsigned i = 0; i < phi->getNumIncomingValues(); i++)
                phi->setIncomingBlock(i, cast<BasicBlock>(map(phi->getIncomingBlock(i))));
    }

    /* As if the runs always took the first one's way. */
    void copy_side_by_side()
    {
        SmallVector<std::pair<unsigned, Instruction *>> made;
        for (BasicBlock &block : source) {
            BasicBlock *copy = new_block("");
            for (Copies &run : runs)
                run[&block] = copy;
            for (Instruction &inst : block) {
                if (isa<ReturnInst>(inst)) {
                    IRBuilder<>(copy).CreateRet(ConstantInt::getTrue(inst.getContext()));
                    continue;
                }
                for (unsigned run = 0; run < runs.size(); run++) {
                    unsigned first = inst.isTerminator() ? 0 : first_alike(&inst, run);
                    if (first == run) {
                        made.emplace_back(run, inst.clone());
                        made.back().second->insertInto(copy, copy->end());
                    }
                    Value *own = first == run ? made.back().second : in_run(first, &inst);
                    runs[run][&inst] = own;
                }
            }
        }
        for (auto [run, inst] : made)
            remap(*inst, [&, run = run](Value *value) { return in_run(run, value); });
    }

    /* One run's own copy of a region, from the end of `head`. Returns the block where it ends,
     * whose phis stand for those of the join. */
    BasicBlock *copy_region(BranchInst *branch, const Region &region, unsigned run,
                            BasicBlock *head)
    {
        BasicBlock *tail = new_block("joined");
        Copies own;
        SmallVector<Instruction *> made;
        auto copy = [&](Instruction &inst, BasicBlock *into) {
            made.push_back(inst.clone());
            made.back()->insertInto(into, into->end());
            return made.back();
        };
        copy(*branch, head);
        for (BasicBlock *block : region.blocks) {
            BasicBlock *fresh = new_block("");
            own[block] = fresh;
            for (Instruction &inst : *block)
                own[&inst] = copy(inst, fresh);
        }
        for (PHINode &phi : region.join->phis())
            copy(phi, tail);

        BasicBlock *fork = branch->getParent();
        for (Instruction *inst : made) {
            auto *phi = dyn_cast<PHINode>(inst);
            if (phi)
                phi->removeIncomingValueIf(
                    [&](unsigned i) {
                        BasicBlock *from = phi->getIncomingBlock(i);
                        return from != fork && !region.blocks.contains(from);
                    },
                    false);
            remap(*inst, [&](Value *value) -> Value * {
                if (value == (phi ? fork : region.join))
                    return phi ? head : tail;
                Value *found = own.lookup(value);
                return found ? found : in_run(run, value);
            });
        }
        return tail;
    }

    /* Returns the empty block to which runs that disagree go. */
    BasicBlock *test_agreement(BranchInst *branch, bool may_agree)
    {
        auto *copy = cast<BranchInst>(in_run(0, branch));
        BasicBlock *test = copy->getParent(), *parted = new_block("parted");
        BasicBlock *together = test->splitBasicBlock(copy, "together");
        test->getTerminator()->eraseFromParent();

        IRBuilder<> b(test);
        Value *agree = b.getInt1(may_agree);
        for (unsigned run = 1; run < runs.size(); run++)
            if (first_alike(branch, run) == run)
                agree = b.CreateAnd(agree, b.CreateICmpEQ(copy->getCondition(),
                                                          in_run(run, branch->getCondition())));
        b.CreateCondBr(agree, together, parted,
                       MDBuilder(b.getContext()).createLikelyBranchWeights());
        return parted;
    }

    void let_runs_part(BranchInst *branch, const Region &region)
    {
        BasicBlock *head = test_agreement(branch, !is_best_apart(branch, region, variance));
        if (is_for_good(branch, region)) {
            IRBuilder<>(head).CreateRet(ConstantInt::getFalse(source.getContext()));
            return;
        }

        SmallVector<BasicBlock *> tails(runs.size());
        /* Copies with the same condition come in a row, for the optimiser to merge. */
        for (unsigned first = 0; first < runs.size(); first++)
            for (unsigned run = first; run < runs.size(); run++)
                if (first_alike(branch, run) == first &&
                    bt_first_alike(tile, region.axes, run) == run)
                    tails[run] = head = copy_region(branch, region, run, head);
        BranchInst::Create(block_of(region.join), head);
        for (unsigned run = 0; run < runs.size(); run++)
            if (tails[run])
                for (auto [phi, own] : zip(region.join->phis(), tails[run]->phis()))
                    if (first_alike(&phi, run) == run)
                        cast<PHINode>(in_run(run, &phi))->addIncoming(&own, head);
    }

  public:
    Jammer(Function &source, const Variance &variance, bt_tile tile)
        : source(source), variance(variance), tile(tile), runs(count_of(tile, BT_ITEM_AXES))
    {
    }

    Function *build()
    {
        declare();
        copy_side_by_side();
        for (const auto &[branch, region] : variance.regions)
            if (count_of(tile, variance.axes_of(branch)) > 1)
                let_runs_part(branch, region);
        return jammed;
    }
};

} // namespace

bt_jam_estimate bt_estimate_jam(LLVMValueRef function, bt_tile tile, const unsigned *axes)
{
    Function &source = *unwrap<Function>(function);
    Variance variance(source, axes);
    LoopInfo loops{DominatorTree(source)};
    bt_jam_estimate estimate{true, 0, 0, 0, 0};
    DenseMap<BasicBlock *, unsigned> apart_along;
    for (const auto &[branch, region] : variance.regions)
        if (is_best_apart(branch, region, variance))
            for (BasicBlock *block : region.blocks)
                apart_along[block] |= variance.axes_of(branch);
    for (Instruction &inst : instructions(source)) {
        unsigned copies = count_of(tile, variance.axes_of(&inst) | apart_along[inst.getParent()]);
        estimate.size += copies;
        estimate.time += std::pow(double{ROUNDS_OF_A_LOOP}, loops.getLoopDepth(inst.getParent())) *
                         time_of(inst, variance) * copies / count_of(tile, BT_ITEM_AXES);
    }
    for (const auto &[branch, region] : variance.regions)
        add_region(estimate, tile, variance, branch, region);
    return estimate;
}

unsigned bt_axes_among(LLVMValueRef function, const unsigned *axes, const LLVMValueRef *values,
                       size_t count)
{
    Variance variance(*unwrap<Function>(function), axes);
    unsigned all = 0;
    for (LLVMValueRef value : ArrayRef(values, count))
        all |= variance.axes_of(unwrap(value));
    return all;
}

LLVMValueRef bt_jam(LLVMValueRef function, bt_tile tile, unsigned *axes)
{
    Function &source = *unwrap<Function>(function);
    Variance variance(source, axes);
    for (Argument &parameter : source.args())
        axes[parameter.getArgNo()] = variance.axes_of(&parameter);
    return wrap(Jammer(source, variance, tile).build());
}
