#include "compiler/ptx/jam.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

/* The blocks between a branch that differs between runs and the place where its paths meet. */
struct Region {
    BranchInst *branch;
    BasicBlock *join;
    SetVector<BasicBlock *> blocks;
};

bool is_convergent(const Instruction &inst)
{
    const auto *call = dyn_cast<CallInst>(&inst);
    return call && call->isConvergent();
}

/* ---- What varies ---- */

class Variance
{
    PostDominatorTree post_dominators;
    SetVector<Value *> values;

    bool add_region(BranchInst *branch)
    {
        DomTreeNode *after = post_dominators.getNode(branch->getParent())->getIDom();
        Region region{branch, after ? after->getBlock() : nullptr, {}};
        auto reach = [&](BasicBlock *from) {
            for (BasicBlock *next : successors(from))
                if (next != region.join)
                    region.blocks.insert(next);
        };
        reach(branch->getParent());
        for (size_t i = 0; i < region.blocks.size(); i++)
            reach(region.blocks[i]);
        if (!region.join || region.blocks.contains(branch->getParent()))
            return false;

        for (BasicBlock *block : region.blocks) {
            if (any_of(*block, is_convergent))
                return false;
            parted_size += block->size();
        }
        for (PHINode &phi : region.join->phis())
            values.insert(&phi);
        regions.push_back(std::move(region));
        return true;
    }

  public:
    std::vector<Region> regions;
    size_t parted_size = 0;

    explicit Variance(Function &function) : post_dominators(function)
    {
    }

    bool varies(Value *value) const
    {
        return values.contains(value);
    }

    bool find(Function &function, const bool *parameter_varies)
    {
        for (Argument &parameter : function.args())
            if (parameter_varies[parameter.getArgNo()])
                values.insert(&parameter);
        for (size_t i = 0; i < values.size(); i++) {
            auto *branch = dyn_cast<BranchInst>(values[i]);
            if (branch && !add_region(branch))
                return false;
            values.insert(values[i]->user_begin(), values[i]->user_end());
        }
        return true;
    }
};

/* ---- The new function ---- */

using Copies = DenseMap<Value *, Value *>;

class Jammer
{
    Function &source;
    const Variance &variance;
    Function *jammed = nullptr;
    std::vector<Copies> runs; /* from the source's values and blocks, for each run */

    Value *in_run(unsigned run, Value *value) const
    {
        Value *copy = runs[run].lookup(value);
        return copy ? copy : value;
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
                if (run > 0 && !variance.varies(&parameter))
                    continue;
                parameters.emplace_back(run, &parameter);
                types.push_back(parameter.getType());
                attributes.push_back(source.getAttributes().getParamAttrs(parameter.getArgNo()));
            }
        }
        jammed = Function::Create(FunctionType::get(source.getReturnType(), types, false),
                                  source.getLinkage(), "bt.items", source.getParent());
        jammed->setAttributes(AttributeList::get(
            source.getContext(), source.getAttributes().getFnAttrs(), {}, attributes));
        for (auto [origin, fresh] : zip(parameters, jammed->args()))
            for (unsigned run = origin.first; run < runs.size(); run++)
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
                for (unsigned run = 0; run < runs.size(); run++) {
                    if (run == 0 || (variance.varies(&inst) && !inst.isTerminator())) {
                        made.emplace_back(run, inst.clone());
                        made.back().second->insertInto(copy, copy->end());
                    }
                    runs[run][&inst] = made.back().second;
                }
            }
        }
        for (auto [run, inst] : made)
            remap(*inst, [&, run = run](Value *value) { return in_run(run, value); });
    }

    /* One run's own copy of a region, from the end of `head`. Returns the block where it ends,
     * whose phis stand for those of the join. */
    BasicBlock *copy_region(const Region &region, unsigned run, BasicBlock *head)
    {
        BasicBlock *tail = new_block("joined");
        Copies own;
        SmallVector<Instruction *> made;
        auto copy = [&](Instruction &inst, BasicBlock *into) {
            made.push_back(inst.clone());
            made.back()->insertInto(into, into->end());
            return made.back();
        };
        copy(*region.branch, head);
        for (BasicBlock *block : region.blocks) {
            BasicBlock *fresh = new_block("");
            own[block] = fresh;
            for (Instruction &inst : *block)
                own[&inst] = copy(inst, fresh);
        }
        for (PHINode &phi : region.join->phis())
            copy(phi, tail);

        BasicBlock *fork = region.branch->getParent();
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

    void let_runs_part(const Region &region)
    {
        auto *branch = cast<BranchInst>(in_run(0, region.branch));
        BasicBlock *test = branch->getParent(), *head = new_block("parted");
        BasicBlock *together = test->splitBasicBlock(branch, "together");
        test->getTerminator()->eraseFromParent();

        IRBuilder<> b(test);
        Value *agree = b.getTrue();
        for (unsigned run = 1; run < runs.size(); run++)
            agree = b.CreateAnd(agree, b.CreateICmpEQ(branch->getCondition(),
                                                      in_run(run, region.branch->getCondition())));
        b.CreateCondBr(agree, together, head,
                       MDBuilder(b.getContext()).createLikelyBranchWeights());

        SmallVector<BasicBlock *> tails;
        for (unsigned run = 0; run < runs.size(); run++)
            tails.push_back(head = copy_region(region, run, head));
        BranchInst::Create(block_of(region.join), head);
        for (unsigned run = 0; run < runs.size(); run++)
            for (auto [phi, own] : zip(region.join->phis(), tails[run]->phis()))
                cast<PHINode>(in_run(run, &phi))->addIncoming(&own, head);
    }

  public:
    Jammer(Function &source, const Variance &variance, unsigned count)
        : source(source), variance(variance), runs(count)
    {
    }

    Function *build()
    {
        declare();
        copy_side_by_side();
        for (const Region &region : variance.regions)
            let_runs_part(region);
        return jammed;
    }
};

} // namespace

LLVMValueRef bt_jam(LLVMValueRef function, unsigned runs, const bool *varies, unsigned max_size)
{
    Function &source = *unwrap<Function>(function);
    Variance variance(source);
    if (!variance.find(source, varies) || variance.parted_size * runs > max_size)
        return nullptr;
    return wrap(Jammer(source, variance, runs).build());
}
