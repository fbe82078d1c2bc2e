/* Gives a generic pointer the address space that it comes from, where that is known. C++ kernels
 * and SPIR-V's atomics use no other, and the passes go by address spaces.
 *
 *   before:  atomicrmw add ptr addrspace(4) addrspacecast (ptr addrspace(3) %bin)
 *   after:   atomicrmw add ptr addrspace(3) %bin
 */
#include "compiler/cpu/prepare/address_spaces.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

using namespace llvm;

void bt_infer_address_spaces(LLVMValueRef function, unsigned generic)
{
    FunctionAnalysisManager analyses;
    analyses.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses.registerPass([] { return AssumptionAnalysis(); });
    analyses.registerPass([] { return DominatorTreeAnalysis(); });
    analyses.registerPass([] { return TargetIRAnalysis(); });
    InferAddressSpacesPass(generic).run(*unwrap<Function>(function), analyses);
}
