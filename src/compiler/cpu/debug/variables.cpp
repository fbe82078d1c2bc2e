#include "compiler/cpu/debug/variables.h"

#include "compiler/builtins/item.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace
{

constexpr const char *MOVED = "bt.moved"; /* tuples of a variable, its expression and its line */
constexpr unsigned GLOBAL_SPACE = 1, LOCAL_SPACE = 3;

class Mirror
{
    Function &function;
    Module &module = *function.getParent();
    DISubprogram *scope = function.getSubprogram();
    DIBuilder debug{module};
    IRBuilder<> b{&function.getEntryBlock(),
                  function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()};

    void keep(Value *variable)
    {
        b.CreateCall(module.getOrInsertFunction(BT_KEEP_VARIABLE, b.getVoidTy(), b.getPtrTy()),
                     variable);
    }

    AllocaInst *new_variable(Type *type)
    {
        auto *variable = new AllocaInst(type, 0, "", function.getEntryBlock().begin());
        keep(variable);
        return variable;
    }

    void declare(Value *place, StringRef name, DIType *type, ArrayRef<uint64_t> steps = {})
    {
        auto *variable =
            debug.createAutoVariable(scope, name, scope->getFile(), scope->getLine(), type);
        debug.insertDeclare(place, variable, debug.createExpression(steps),
                            DILocation::get(module.getContext(), scope->getLine(), 0, scope),
                            b.GetInsertPoint());
    }

    /* Only stores go to the mirror, so that analyses see the same values as without it. */
    void mirror(DbgVariableRecord &record, AllocaInst *variable)
    {
        AllocaInst *copy = new_variable(variable->getAllocatedType());
        for (User *user : variable->users())
            if (auto *store = dyn_cast<StoreInst>(user))
                IRBuilder<>(store).CreateStore(store->getValueOperand(), copy, true);
        record.replaceVariableLocationOp(variable, copy);
    }

    void copy_struct(Argument *parameter)
    {
        Type *type = parameter->getParamByValType();
        AllocaInst *copy = new_variable(type);
        parameter->replaceAllUsesWith(copy);
        b.CreateMemCpy(copy, Align(), parameter, Align(),
                       module.getDataLayout().getTypeAllocSize(type));
    }

    void show(DbgVariableRecord &record)
    {
        auto *variable = dyn_cast_or_null<AllocaInst>(record.getAddress());
        auto *parameter = dyn_cast_or_null<Argument>(record.getAddress());
        if (parameter && parameter->hasByValAttr())
            copy_struct(parameter);
        if (!variable || !variable->isStaticAlloca() ||
            variable->getAllocatedType()->isTargetExtTy())
            return;
        if (isAllocaPromotable(variable)) {
            mirror(record, variable);
        } else {
            variable->moveBefore(function.getEntryBlock().begin());
            keep(variable);
        }
    }

    /* These get their addresses only from the launch. */
    void show(GlobalVariable &variable, const DIGlobalVariable &about)
    {
        const auto *owner = dyn_cast_or_null<DILocalScope>(about.getScope());
        if (owner && owner->getSubprogram() != scope)
            return;
        AllocaInst *address = new_variable(variable.getType());
        b.CreateStore(&variable, address, true);
        declare(address, about.getName(), about.getType(), {dwarf::DW_OP_deref});
    }

    void show_ids(StringRef name, bt_item which)
    {
        Type *word = b.getInt64Ty();
        FunctionCallee item =
            module.getOrInsertFunction("__bt_item", word, b.getInt32Ty(), b.getInt32Ty(), word);
        AllocaInst *ids = new_variable(ArrayType::get(word, 3));
        for (unsigned d = 0; d < 3; d++)
            b.CreateStore(b.CreateCall(item, {b.getInt32(which), b.getInt32(d), b.getInt64(0)}),
                          b.CreateConstGEP1_32(word, ids, d), true);
        DIType *size = debug.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned);
        declare(ids, name,
                debug.createArrayType(3 * size->getSizeInBits(), 0, size,
                                      debug.getOrCreateArray(debug.getOrCreateSubrange(0, 3))));
    }

    /* A line that starts with a call needs an instruction of its own to be stepped from. */
    void mark_calls()
    {
        AllocaInst *mark = new_variable(b.getInt8Ty());
        for (Instruction &inst : instructions(function)) {
            auto *call = dyn_cast<CallInst>(&inst);
            if (call && call->getCalledFunction() && call->getCalledFunction()->getSubprogram())
                IRBuilder<>(call).CreateStore(b.getInt8(0), mark, true);
        }
    }

  public:
    explicit Mirror(Function &code) : function(code)
    {
        b.SetCurrentDebugLocation({});
    }

    void run(ArrayRef<std::pair<GlobalVariable *, DIGlobalVariable *>> globals)
    {
        SmallVector<DbgVariableRecord *> records;
        for (Instruction &inst : instructions(function))
            for (DbgVariableRecord &record : filterDbgVars(inst.getDbgRecordRange()))
                if (record.isDbgDeclare())
                    records.push_back(&record);
        for (DbgVariableRecord *record : records)
            show(*record);
        for (auto [variable, about] : globals)
            show(*variable, *about);
        show_ids("__global_id", BT_ITEM_GLOBAL_ID);
        show_ids("__local_id", BT_ITEM_LOCAL_ID);
        show_ids("__group_id", BT_ITEM_GROUP_ID);
        mark_calls();
    }
};

/* Clang makes a kernel a stub that calls its body. The stub's frame comes to hold the loops over
 * work-items, so it is the body that a breakpoint on the kernel's name should find. */
void rename_body(Function &body)
{
    constexpr unsigned NAME = 2; /* among a subprogram's operands */
    StringRef name = body.getName();
    Function *stub =
        name.consume_front("__clang_ocl_kern_imp_") ? body.getParent()->getFunction(name) : nullptr;
    if (!stub || !stub->getSubprogram())
        return;

    LLVMContext &context = body.getContext();
    body.getSubprogram()->replaceOperandWith(NAME, MDString::get(context, name));
    body.getSubprogram()->replaceLinkageName(nullptr);
    stub->getSubprogram()->replaceOperandWith(NAME, MDString::get(context, "__work_groups"));
    stub->getSubprogram()->replaceRetainedNodes(MDTuple::get(context, {}));
    for (Instruction &inst : instructions(stub))
        inst.dropDbgRecords();
}

bool has_variables(const Function &function)
{
    DISubprogram *scope = function.isDeclaration() ? nullptr : function.getSubprogram();
    return scope && scope->getUnit()->getEmissionKind() == DICompileUnit::FullDebug;
}

} // namespace

void bt_mirror_variables(LLVMModuleRef program)
{
    Module &module = *unwrap(program);
    SmallVector<std::pair<GlobalVariable *, DIGlobalVariable *>> globals;
    for (GlobalVariable &variable : module.globals()) {
        SmallVector<DIGlobalVariableExpression *, 1> places;
        variable.getDebugInfo(places);
        unsigned space = variable.getAddressSpace();
        if (!places.empty() && (space == GLOBAL_SPACE || space == LOCAL_SPACE))
            globals.emplace_back(&variable, places[0]->getVariable());
    }

    /* Left in their unit's list, they would be shown as optimised out. */
    for (DICompileUnit *unit : module.debug_compile_units()) {
        SmallVector<Metadata *> others;
        for (DIGlobalVariableExpression *place : unit->getGlobalVariables())
            if (!is_contained(make_second_range(globals), place->getVariable()))
                others.push_back(place);
        unit->replaceGlobalVariables(MDTuple::get(module.getContext(), others));
    }

    for (Function &function : make_filter_range(module, has_variables))
        rename_body(function);
    for (Function &function : make_filter_range(module, has_variables))
        Mirror(function).run(globals);
}

void bt_move_variable(LLVMValueRef alloca, uint64_t offset)
{
    auto *variable = unwrap<AllocaInst>(alloca);
    for (DbgVariableRecord *record : findDVRDeclares(variable)) {
        DIExpression *place = DIExpression::prepend(
            record->getExpression(), DIExpression::DerefBefore, static_cast<int64_t>(offset));
        variable->getModule()->getOrInsertNamedMetadata(MOVED)->addOperand(MDTuple::get(
            variable->getContext(), {record->getVariable(), place, record->getDebugLoc().get()}));
        record->eraseFromParent();
    }
}

LLVMValueRef bt_declare_moved_variables(LLVMValueRef code)
{
    Function &function = *unwrap<Function>(code);
    NamedMDNode *moved = function.getParent()->getNamedMetadata(MOVED);
    if (!moved)
        return nullptr;

    IRBuilder<> b(&function.getEntryBlock(), function.getEntryBlock().begin());
    AllocaInst *base = b.CreateAlloca(b.getPtrTy());
    StoreInst *cleared = b.CreateStore(Constant::getNullValue(b.getPtrTy()), base, true);
    DIBuilder debug(*function.getParent());
    for (MDNode *entry : moved->operands())
        debug.insertDeclare(base, cast<DILocalVariable>(entry->getOperand(0)),
                            cast<DIExpression>(entry->getOperand(1)),
                            cast<DILocation>(entry->getOperand(2)), cleared->getIterator());
    moved->eraseFromParent();
    return wrap(base);
}
