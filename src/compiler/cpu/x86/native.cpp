#include "compiler/cpu/x86/native.h"

#include <lld/Common/Driver.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/X86TargetParser.h>

extern "C" void bt_buffer_append(struct bt_buffer *buffer, const void *data, size_t size);

LLD_HAS_DRIVER(elf)

bool bt_is_processor_name(const char *name)
{
    return llvm::X86::parseArchX86(name, true) != llvm::X86::CK_None;
}

bool bt_machine_has(LLVMTargetMachineRef machine, const char *features)
{
    return reinterpret_cast<llvm::TargetMachine *>(machine)->getMCSubtargetInfo()->checkFeatures(
        features);
}

bool bt_run_lld(const char *const *arguments, unsigned count, struct bt_buffer *log)
{
    std::string messages;
    llvm::raw_string_ostream errors(messages);
    lld::Result result =
        lld::lldMain({arguments, count}, llvm::outs(), errors, {{lld::Gnu, &lld::elf::link}});
    llvm::outs().flush();
    bt_buffer_append(log, messages.data(), messages.size());
    return result.retCode == 0;
}
