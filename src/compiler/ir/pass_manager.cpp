/* LLVM 22's combiner turns select(mask, masked.load(p, mask), x) into one load, which it puts in
 * the select's place, even if that is behind a store to p. It does so only if the select is the
 * load's one user. So masked loads, ours and those of LLVM's vectorisers, get another while it
 * runs. */
#include "compiler/ir/pass_manager.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>

using namespace llvm;

static SmallVector<WeakVH> hold_masked_loads(Function &function)
{
    SmallVector<Instruction *> loads;
    for (Instruction &inst : instructions(function))
        if (auto *call = dyn_cast<IntrinsicInst>(&inst))
            if (call->getIntrinsicID() == Intrinsic::masked_load && !call->use_empty())
                loads.push_back(call);

    SmallVector<WeakVH> uses;
    for (Instruction *load : loads)
        uses.emplace_back(IRBuilder<>(load->getNextNode())
                              .CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Value *>(load)));
    return uses;
}

namespace
{

struct Manager {
    SmallVector<WeakVH> added_uses; /* the combiner erases those that cannot be reached */
    PassInstrumentationCallbacks callbacks;
    PassBuilder builder;
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager cycles;
    ModuleAnalysisManager modules;

    static PipelineTuningOptions tuning()
    {
        PipelineTuningOptions options;
        /* Partial unrolling makes two mispredicted exits of one, and gains little on a CPU. A GPU's
         * pipeline asks for it loop by loop. */
        options.LoopUnrolling = false;
        options.LoopVectorization = options.SLPVectorization = true;
        return options;
    }

    explicit Manager(LLVMTargetMachineRef machine)
        : builder(reinterpret_cast<TargetMachine *>(machine), tuning(), std::nullopt, &callbacks)
    {
        builder.registerLoopAnalyses(loops);
        builder.registerFunctionAnalyses(functions);
        builder.registerCGSCCAnalyses(cycles);
        builder.registerModuleAnalyses(modules);
        builder.crossRegisterProxies(loops, functions, cycles, modules);

        callbacks.registerBeforeNonSkippedPassCallback([this](StringRef pass, Any unit) {
            if (pass == InstCombinePass::name())
                added_uses =
                    hold_masked_loads(*const_cast<Function *>(any_cast<const Function *>(unit)));
        });
        callbacks.registerAfterPassCallback(
            [this](StringRef, const Any &, const PreservedAnalyses &) {
                for (Value *use : std::exchange(added_uses, {}))
                    if (use)
                        cast<Instruction>(use)->eraseFromParent();
            });
    }

    template <typename Unit>
    void run(Unit &unit, const char *passes, AnalysisManager<Unit> &analyses)
    {
        PassManager<Unit> pipeline;
        cantFail(builder.parsePassPipeline(pipeline, passes));
        pipeline.run(unit, analyses);
    }
};

} // namespace

void bt_manage_module_passes(LLVMTargetMachineRef machine, LLVMModuleRef module, const char *passes)
{
    Manager manager(machine);
    manager.run(*unwrap(module), passes, manager.modules);
}

void bt_manage_function_passes(LLVMTargetMachineRef machine, LLVMValueRef function,
                               const char *passes)
{
    Manager manager(machine);
    manager.run(*unwrap<Function>(function), passes, manager.functions);
}
