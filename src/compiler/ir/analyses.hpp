/* What scalar evolution needs, for a pass that runs outside LLVM's pass manager. */
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

struct Analyses {
    llvm::DominatorTree dominators;
    llvm::LoopInfo loops;
    llvm::TargetLibraryInfoImpl libraries;
    llvm::TargetLibraryInfo library;
    llvm::AssumptionCache assumptions;
    llvm::ScalarEvolution evolution;

    explicit Analyses(llvm::Function &code)
        : dominators(code), loops(dominators), libraries(code.getParent()->getTargetTriple()),
          library(libraries), assumptions(code),
          evolution(code, library, assumptions, dominators, loops)
    {
    }
};
