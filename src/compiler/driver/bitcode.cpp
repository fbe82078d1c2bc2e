extern "C" {
#include "compiler/driver/bitcode.h"
}

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace
{

Error read_reachable(Module &module, const char *kernel)
{
    SmallPtrSet<Constant *, 32> seen;
    SmallVector<Constant *> pending;
    auto reach = [&](Value *value) {
        auto *constant = dyn_cast_or_null<Constant>(value);
        if (constant && !isa<ConstantData>(constant) && seen.insert(constant).second)
            pending.push_back(constant);
    };

    reach(module.getFunction(kernel));
    for (GlobalValue &global : module.global_values())
        if (!isa<Function>(global))
            reach(&global);

    while (!pending.empty()) {
        Constant *constant = pending.pop_back_val();
        for_each(constant->operands(), reach);
        if (auto *function = dyn_cast<Function>(constant)) {
            if (Error error = function->materialize())
                return error;
            for (Instruction &instruction : instructions(function))
                for_each(instruction.operands(), reach);
        }
    }

    for (Function &function : module)
        if (function.isMaterializable()) {
            function.deleteBody();
            function.setComdat(nullptr);
        }
    if (Error error = module.materializeAll())
        return error;

    for (Function &function : make_early_inc_range(module))
        if (function.isDeclaration() && function.use_empty())
            function.eraseFromParent();
    return Error::success();
}

DIExpression *without_address_space(DIExpression *expression)
{
    ArrayRef<uint64_t> steps = expression->getElements();
    bool names_space = steps.size() >= 4 && steps[0] == dwarf::DW_OP_constu &&
                       steps[2] == dwarf::DW_OP_swap && steps[3] == dwarf::DW_OP_xderef;
    return names_space ? DIExpression::get(expression->getContext(), steps.drop_front(4))
                       : expression;
}

/* For spir64, Clang says where a variable is with an operation that gdb does not know on x86. */
void simplify_debug_locations(Module &module)
{
    for (Function &function : module)
        for (Instruction &instruction : instructions(function))
            for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
                record.setExpression(without_address_space(record.getExpression()));

    for (GlobalVariable &variable : module.globals()) {
        SmallVector<DIGlobalVariableExpression *, 1> places;
        variable.getDebugInfo(places);
        for (DIGlobalVariableExpression *place : places)
            place->replaceOperandWith(1, without_address_space(place->getExpression()));
    }
}

} // namespace

LLVMModuleRef bt_read_module(LLVMContextRef context, bt_span bitcode, const char *kernel,
                             bt_buffer *log)
{
    MemoryBufferRef bytes(StringRef(bitcode.data, bitcode.size), "program");
    auto module = getLazyBitcodeModule(bytes, *unwrap(context));
    Error error = !module  ? module.takeError()
                  : kernel ? read_reachable(**module, kernel)
                           : (*module)->materializeAll();
    if (!error) {
        if (kernel)
            simplify_debug_locations(**module);
        return wrap(module->release());
    }

    bt_buffer_printf(log, "error: the program binary cannot be read: %s\n",
                     toString(std::move(error)).c_str());
    return nullptr;
}

void bt_write_module(LLVMModuleRef module, bt_binary_type type, bt_buffer *binary)
{
    std::string bitcode;
    raw_string_ostream stream(bitcode);
    WriteBitcodeToFile(*unwrap(module), stream);
    bt_binary contents = {type, {bitcode.data(), bitcode.size()}};
    bt_write_binary(binary, &contents);
}
