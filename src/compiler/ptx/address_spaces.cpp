#include "compiler/ptx/address_spaces.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace
{

unsigned merged_space(unsigned space)
{
    return space == 2 || space == 4 ? 0 : space;
}

class Merger final : public ValueMapTypeRemapper, public ValueMaterializer
{
    DenseMap<Type *, Type *> types;

    Type *rebuild(Type *type)
    {
        if (type->isPointerTy())
            return PointerType::get(type->getContext(),
                                    merged_space(type->getPointerAddressSpace()));
        if (type->isTargetExtTy()) /* an image or an event in memory, which holds a pointer */
            return PointerType::get(type->getContext(), 0);

        SmallVector<Type *> parts;
        for (Type *part : type->subtypes())
            parts.push_back(remapType(part));
        if (ArrayRef(parts) == type->subtypes())
            return type;
        if (auto *array = dyn_cast<ArrayType>(type))
            return ArrayType::get(parts[0], array->getNumElements());
        if (auto *vector = dyn_cast<VectorType>(type))
            return VectorType::get(parts[0], vector);
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
    }

  public:
    ValueToValueMapTy values;
    ValueMapper mapper{values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, this, this};

    Type *remapType(Type *type) override
    {
        if (Type *known = types.lookup(type))
            return known;
        Type *rebuilt = rebuild(type);
        return types[type] = rebuilt;
    }

    /* A cast may have nothing left to do, and one of null is null. */
    Value *materialize(Value *value) override
    {
        auto *expression = dyn_cast<ConstantExpr>(value);
        if (!expression || expression->getOpcode() != Instruction::AddrSpaceCast)
            return nullptr;
        Type *type = remapType(expression->getType());
        Constant *source = MapValue(expression->getOperand(0), values, RF_None, this, this);
        return source->isNullValue() ? Constant::getNullValue(type)
                                     : ConstantExpr::getPointerBitCastOrAddrSpaceCast(source, type);
    }
};

GlobalValue *replacement_of(GlobalVariable &variable, Merger &merger)
{
    Type *type = merger.remapType(variable.getValueType());
    unsigned space = merged_space(variable.getAddressSpace());
    if (type == variable.getValueType() && space == variable.getAddressSpace())
        return nullptr;
    auto *made = new GlobalVariable(*variable.getParent(), type, variable.isConstant(),
                                    variable.getLinkage(), nullptr, "", &variable,
                                    GlobalValue::NotThreadLocal, space);
    made->copyAttributesFrom(&variable);
    return made;
}

GlobalValue *replacement_of(Function &function, Merger &merger)
{
    auto *type = cast<FunctionType>(merger.remapType(function.getFunctionType()));
    if (type == function.getFunctionType())
        return nullptr;
    Function *made = Function::Create(type, function.getLinkage(), "", function.getParent());
    made->copyAttributesFrom(&function);
    made->splice(made->begin(), &function);
    for (auto [old, fresh] : zip(function.args(), made->args()))
        merger.values[&old] = &fresh;
    return made;
}

void drop_idle_casts(Function &function)
{
    for (Instruction &inst : make_early_inc_range(instructions(function))) {
        if (isa<AddrSpaceCastInst>(inst) && inst.getType() == inst.getOperand(0)->getType()) {
            inst.replaceAllUsesWith(inst.getOperand(0));
            inst.eraseFromParent();
        }
    }
}

} // namespace

void bt_merge_address_spaces(LLVMModuleRef wrapped)
{
    Module &module = *unwrap(wrapped);
    Merger merger;
    SmallVector<GlobalVariable *> variables(make_pointer_range(module.globals()));
    SmallVector<Function *> functions(make_pointer_range(module.functions()));
    SmallVector<std::pair<GlobalValue *, GlobalValue *>> replaced;
    auto replace = [&](auto *old) {
        if (GlobalValue *made = replacement_of(*old, merger)) {
            merger.values[old] = made;
            replaced.emplace_back(old, made);
        }
    };
    for_each(variables, replace);
    for_each(functions, replace);

    for (GlobalVariable *variable : variables)
        if (variable->hasInitializer())
            cast<GlobalVariable>(merger.mapper.mapValue(*variable))
                ->setInitializer(merger.mapper.mapConstant(*variable->getInitializer()));
    for (Function &function : module) {
        for (Instruction &inst : instructions(function))
            merger.mapper.remapInstruction(inst);
        drop_idle_casts(function);
    }

    merger.values.clear();
    for (auto [old, made] : replaced) {
        std::string name = old->getName().str(); /* takeName() would not make an intrinsic */
        old->replaceAllUsesWith(PoisonValue::get(old->getType())); /* in old initialisers */
        old->eraseFromParent();
        made->setName(name);
    }
    for (Function &function : make_early_inc_range(module)) {
        if (auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
            function.replaceAllUsesWith(*renamed);
            function.eraseFromParent();
        }
    }
}
