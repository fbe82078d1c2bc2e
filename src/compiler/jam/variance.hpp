/* What differs between the work-items that one thread runs, and between the threads of a block. */
#pragma once

#include "compiler/jam/axes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Instructions.h>

namespace baton
{

/* The blocks between a branch that varies and the place where its paths meet. */
struct Region {
    llvm::BasicBlock *join; /* may be null */
    llvm::SetVector<llvm::BasicBlock *> blocks;
    unsigned axes = 0; /* along which anything in it varies */
};

bool is_convergent(const llvm::Instruction &inst);

/* A group's local array counts as the same along an axis if all that is stored in it is. */
class Variance
{
    llvm::Function &function;
    llvm::PostDominatorTree post_dominators;
    llvm::DenseMap<llvm::Value *, unsigned> axes;
    bool has_changed = false;

    void add(llvm::Value *value, unsigned more);
    void add_to_arrays(llvm::Instruction &writer, unsigned more);
    void visit_branch(llvm::BranchInst *branch);

  public:
    llvm::MapVector<llvm::BranchInst *, Region> regions;

    /* Takes a set of enum bt_axis for each parameter. */
    Variance(llvm::Function &function, const unsigned *parameter_axes);

    unsigned axes_of(llvm::Value *value) const
    {
        return axes.lookup(value);
    }
};

} // namespace baton
