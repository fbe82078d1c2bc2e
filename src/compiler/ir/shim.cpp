#include "compiler/ir/shim.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/SimplifyQuery.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

LLVMValueRef bt_int_constant(LLVMTypeRef type, int64_t value)
{
    APInt bits = APInt(64, value, true).sextOrTrunc(unwrap(type)->getScalarSizeInBits());
    return wrap(ConstantInt::get(unwrap(type), bits));
}

LLVMValueRef bt_clone_function(LLVMValueRef function)
{
    ValueToValueMapTy copies;
    return wrap(CloneFunction(unwrap<Function>(function), copies));
}

LLVMValueRef bt_clone_from(LLVMBasicBlockRef start)
{
    Function *original = unwrap(start)->getParent();
    Function *copy = Function::Create(original->getFunctionType(), Function::InternalLinkage, "",
                                      original->getParent());
    copy->setAttributes(original->getAttributes());
    ValueToValueMapTy copies;
    for (Argument &parameter : original->args())
        copies[&parameter] = copy->getArg(parameter.getArgNo());

    BasicBlock *entry = BasicBlock::Create(copy->getContext(), "", copy);
    SmallVector<BasicBlock *> blocks;
    for (BasicBlock *block : depth_first(unwrap(start))) {
        blocks.push_back(CloneBasicBlock(block, copies, "", copy));
        copies[block] = blocks.back();
    }
    for (BasicBlock *block : blocks) {
        for (PHINode &phi : block->phis())
            phi.removeIncomingValueIf(
                [&](unsigned i) { return !copies.count(phi.getIncomingBlock(i)); }, false);
        for (Instruction &inst : *block)
            for (Value *operand : inst.operands())
                if (isa<AllocaInst>(operand) && !copies.count(operand)) {
                    Instruction *variable = cast<Instruction>(operand)->clone();
                    variable->insertInto(entry, entry->end());
                    copies[operand] = variable;
                }
    }
    remapInstructionsInBlocks(blocks, copies);
    BranchInst::Create(blocks.front(), entry);
    MergeBlockIntoPredecessor(blocks.front());

    /* What a debugger was told of values that stayed behind. */
    for (Instruction &inst : instructions(*copy))
        for (DbgVariableRecord &record : filterDbgVars(inst.getDbgRecordRange()))
            for (Value *location : record.location_ops())
                if (auto *source = dyn_cast<Instruction>(location);
                    source && source->getFunction() != copy) {
                    record.setKillLocation();
                    break;
                }
    return wrap(copy);
}

LLVMValueRef bt_add_parameters(LLVMValueRef function, LLVMTypeRef type, unsigned count)
{
    Function *old = unwrap<Function>(function);
    SmallVector<Type *> types(old->getFunctionType()->params());
    types.append(count, unwrap(type));
    Function *made = Function::Create(FunctionType::get(old->getReturnType(), types, false),
                                      old->getLinkage(), "", old->getParent());
    made->copyAttributesFrom(old);
    made->takeName(old);
    made->splice(made->end(), old);
    for (Argument &parameter : old->args())
        parameter.replaceAllUsesWith(made->getArg(parameter.getArgNo()));

    for (User *user : make_early_inc_range(old->users())) {
        auto *call = cast<CallInst>(user);
        SmallVector<Value *> args(call->args());
        args.append(count, PoisonValue::get(unwrap(type)));
        call->replaceAllUsesWith(IRBuilder<>(call).CreateCall(made, args));
        call->eraseFromParent();
    }
    old->eraseFromParent();
    return wrap(made);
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

void bt_drop_poison_flags(LLVMValueRef inst)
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

uint64_t bt_highest_index(LLVMValueRef value, LLVMValueRef user)
{
    SimplifyQuery query(unwrap<Instruction>(user)->getDataLayout());
    ConstantRange range = computeConstantRangeIncludingKnownBits(unwrap(value), false, query);
    return range.isAllNonNegative() ? range.getUnsignedMax().getLimitedValue() : UINT64_MAX;
}

uint64_t bt_known_divisor(LLVMValueRef value, LLVMValueRef user)
{
    KnownBits bits = computeKnownBits(unwrap(value), unwrap<Instruction>(user)->getDataLayout());
    return uint64_t{1} << std::min(bits.countMinTrailingZeros(), 63U);
}

bool bt_is_undefined_if_poison(LLVMValueRef inst)
{
    return programUndefinedIfPoison(unwrap<Instruction>(inst));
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

bool bt_is_constant_gep(LLVMValueRef value, int64_t *bytes)
{
    auto *gep = dyn_cast<GetElementPtrInst>(unwrap(value));
    APInt offset(64, 0);
    if (!gep || !gep->accumulateConstantOffset(gep->getDataLayout(), offset))
        return false;
    *bytes = offset.getSExtValue();
    return true;
}

LLVMValueRef bt_widen_intrinsic(LLVMValueRef call, unsigned lanes)
{
    auto *inst = unwrap<CallInst>(call);
    Intrinsic::ID id = inst->getIntrinsicID();
    if (!isTriviallyVectorizable(id) ||
        !VectorType::isValidElementType(inst->getType()->getScalarType()))
        return nullptr;

    auto widened = [lanes](Type *type) {
        auto *vector = dyn_cast<FixedVectorType>(type);
        return FixedVectorType::get(type->getScalarType(),
                                    lanes * (vector ? vector->getNumElements() : 1));
    };
    SmallVector<Type *> overloads;
    if (isVectorIntrinsicWithOverloadTypeAtArg(id, -1, nullptr))
        overloads.push_back(widened(inst->getType()));
    for (unsigned i = 0; i < inst->arg_size(); i++) {
        Value *arg = inst->getArgOperand(i);
        bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, i, nullptr);
        if (stays_scalar && !isa<Constant>(arg))
            return nullptr;
        if (isVectorIntrinsicWithOverloadTypeAtArg(id, static_cast<int>(i), nullptr))
            overloads.push_back(stays_scalar ? arg->getType() : widened(arg->getType()));
    }
    return wrap(Intrinsic::getOrInsertDeclaration(inst->getModule(), id, overloads));
}

LLVMValueRef bt_call_overload(LLVMBuilderRef b, LLVMValueRef call, LLVMTypeRef result,
                              LLVMValueRef *operands)
{
    auto *inst = unwrap<CallInst>(call);
    return wrap(unwrap(b)->CreateIntrinsic(unwrap(result), inst->getIntrinsicID(),
                                           ArrayRef(unwrap(operands), inst->arg_size())));
}

LLVMValueRef bt_updated_value(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef old)
{
    auto *update = unwrap<AtomicRMWInst>(inst);
    return wrap(buildAtomicRMWValue(update->getOperation(), *unwrap(b), unwrap(old),
                                    update->getValOperand()));
}

void bt_make_unatomic(LLVMValueRef inst)
{
    if (auto *update = dyn_cast<AtomicRMWInst>(unwrap(inst)))
        lowerAtomicRMWInst(update);
    else
        lowerAtomicCmpXchgInst(unwrap<AtomicCmpXchgInst>(inst));
}

bool bt_has_only_line_tables(LLVMModuleRef module)
{
    auto units = unwrap(module)->debug_compile_units();
    return !units.empty() && all_of(units, [](const DICompileUnit *unit) {
        return unit->getEmissionKind() == DICompileUnit::LineTablesOnly;
    });
}

void bt_erase_named_metadata(LLVMModuleRef module, const char *name)
{
    if (NamedMDNode *node = unwrap(module)->getNamedMetadata(name))
        node->eraseFromParent();
}

void bt_set_llvm_option(const char *name, const char *value)
{
    if (cl::Option *option = cl::getRegisteredOptions().lookup(name))
        option->addOccurrence(1, name, value); // some take position 0 for "not given"
}
