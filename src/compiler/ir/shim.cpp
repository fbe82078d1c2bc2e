#include "compiler/ir/shim.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

LLVMValueRef bt_int_constant(LLVMTypeRef type, int64_t value)
{
    APInt bits = APInt(64, value, true).sextOrTrunc(unwrap(type)->getScalarSizeInBits());
    return wrap(ConstantInt::get(unwrap(type), bits));
}

LLVMValueRef bt_clone_function(LLVMValueRef function, LLVMBasicBlockRef start)
{
    ValueToValueMapTy copies;
    Function *copy = CloneFunction(unwrap<Function>(function), copies);
    if (!start)
        return wrap(copy);

    BasicBlock *old_entry = &copy->getEntryBlock();
    BasicBlock *entry = BasicBlock::Create(copy->getContext(), "", copy, old_entry);
    for (Instruction &inst : make_early_inc_range(*old_entry))
        if (isa<AllocaInst>(inst))
            inst.moveBefore(*entry, entry->end());
    BranchInst::Create(cast<BasicBlock>(copies[unwrap(start)]), entry);
    EliminateUnreachableBlocks(*copy);
    return wrap(copy);
}

LLVMBasicBlockRef bt_split_before(LLVMValueRef inst)
{
    auto *first = unwrap<Instruction>(inst);
    return wrap(first->getParent()->splitBasicBlock(first));
}

LLVMBasicBlockRef bt_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    return wrap(SplitEdge(unwrap(from), unwrap(to)));
}

void bt_change_type(LLVMValueRef value, LLVMTypeRef type)
{
    unwrap(value)->mutateType(unwrap(type));
}

void bt_set_use(LLVMUseRef use, LLVMValueRef value)
{
    unwrap(use)->set(unwrap(value));
}

void bt_expand_constant_users(LLVMValueRef constant)
{
    convertUsersOfConstantsToInstructions(unwrap<Constant>(constant));
}

void bt_drop_promises(LLVMValueRef inst)
{
    unwrap<Instruction>(inst)->dropPoisonGeneratingAnnotations();
    unwrap<Instruction>(inst)->dropUBImplyingAttrsAndMetadata();
}

bool bt_is_rare_edge(LLVMValueRef branch, LLVMBasicBlockRef successor)
{
    auto *inst = unwrap<Instruction>(branch);
    uint64_t weights[2];
    if (inst->getNumSuccessors() != 2 || !extractBranchWeights(*inst, weights[0], weights[1]))
        return false;
    bool second = inst->getSuccessor(1) == unwrap(successor);
    return 100 * weights[second] < weights[!second];
}

bool bt_is_speculatable(LLVMValueRef inst)
{
    return isSafeToSpeculativelyExecuteWithVariableReplaced(unwrap<Instruction>(inst));
}

bool bt_touches_memory(LLVMValueRef inst)
{
    return unwrap<Instruction>(inst)->mayReadOrWriteMemory();
}

bool bt_has_side_effects(LLVMValueRef inst)
{
    return unwrap<Instruction>(inst)->mayWriteToMemory();
}

int64_t bt_gep_scale(LLVMValueRef gep, unsigned index, bool *is_field)
{
    auto *inst = unwrap<GetElementPtrInst>(gep);
    auto step = std::next(gep_type_begin(inst), index - 1);
    StructType *record = step.getStructTypeOrNull();
    *is_field = record != nullptr;
    if (!record)
        return step.getSequentialElementStride(inst->getDataLayout());
    uint64_t field = cast<Constant>(step.getOperand())->getUniqueInteger().getZExtValue();
    return inst->getDataLayout().getStructLayout(record)->getElementOffset(field);
}

LLVMValueRef bt_widen_intrinsic(LLVMValueRef call, unsigned lanes)
{
    auto *inst = unwrap<CallInst>(call);
    Intrinsic::ID id = inst->getIntrinsicID();
    if (!isTriviallyVectorizable(id) || !VectorType::isValidElementType(inst->getType()))
        return nullptr;

    SmallVector<Type *> overloads;
    if (isVectorIntrinsicWithOverloadTypeAtArg(id, -1, nullptr))
        overloads.push_back(FixedVectorType::get(inst->getType(), lanes));
    for (unsigned i = 0; i < inst->arg_size(); i++) {
        Value *arg = inst->getArgOperand(i);
        bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, i, nullptr);
        if (stays_scalar ? !isa<Constant>(arg) : arg->getType()->isVectorTy())
            return nullptr;
        if (isVectorIntrinsicWithOverloadTypeAtArg(id, static_cast<int>(i), nullptr))
            overloads.push_back(stays_scalar ? arg->getType()
                                             : FixedVectorType::get(arg->getType(), lanes));
    }
    return wrap(Intrinsic::getOrInsertDeclaration(inst->getModule(), id, overloads));
}

void bt_make_unatomic(LLVMValueRef inst)
{
    if (auto *update = dyn_cast<AtomicRMWInst>(unwrap(inst)))
        lowerAtomicRMWInst(update);
    else
        lowerAtomicCmpXchgInst(unwrap<AtomicCmpXchgInst>(inst));
}

static const char bounded_loop[] = "bt.bounded";
static const unsigned most_lanes = 64;

static MDNode *loop_option(LLVMContext &context, const char *name)
{
    return MDNode::get(context, MDString::get(context, name));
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

void bt_visit_loops(LLVMValueRef function, void (*visit)(const struct bt_loop_facts *, void *),
                    void *state)
{
    Function &code = *unwrap<Function>(function);
    DominatorTree dominators(code);
    LoopInfo loops(dominators);
    TargetLibraryInfoImpl libraries(code.getParent()->getTargetTriple());
    TargetLibraryInfo library(libraries);
    AssumptionCache assumptions(code);
    ScalarEvolution evolution(code, library, assumptions, dominators, loops);

    DenseMap<Loop *, uint64_t> work_of_round;
    for (BasicBlock &block : code)
        work_of_round[loops.getLoopFor(&block)] += block.size();
    auto outer_first = loops.getLoopsInPreorder();
    for (Loop *loop : reverse(outer_first)) {
        uint64_t most_trips = findOptionMDForLoop(loop, bounded_loop)
                                  ? most_lanes
                                  : evolution.getSmallConstantMaxTripCount(loop);
        uint64_t work =
            most_trips ? SaturatingMultiply(most_trips, work_of_round[loop]) : UINT64_MAX;
        uint64_t &outer = work_of_round[loop->getParentLoop()];
        outer = SaturatingAdd(outer, work);
        unsigned trips = evolution.getSmallConstantTripCount(loop);
        bt_loop_facts facts = {wrap(loop->getHeader()), trips, work,
                               trips != 0 && indexes_private(*loop, evolution), loop};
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
