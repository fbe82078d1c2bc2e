/* What Debian's static LLVM and lld refer to, and baton-cc leaves out: Polly, and every target
 * but x86 and NVPTX. These definitions are weak, so that theirs take their place. */
#include <llvm/Plugins/PassPlugin.h>

#define ABSENT(target, part)                                                                       \
    extern "C" __attribute__((weak)) void LLVMInitialize##target##part()                           \
    {                                                                                              \
    }

#define LLVM_TARGET(name) ABSENT(name, TargetInfo) ABSENT(name, Target) ABSENT(name, TargetMC)
#include <llvm/Config/Targets.def>
#define LLVM_ASM_PRINTER(name) ABSENT(name, AsmPrinter)
#include <llvm/Config/AsmPrinters.def>
#define LLVM_ASM_PARSER(name) ABSENT(name, AsmParser)
#include <llvm/Config/AsmParsers.def>

/* The SPIR-V translator could have LLVM's own target write its modules. */
extern "C" __attribute__((visibility("default"))) bool SPIRVTranslateModule()
{
    return false;
}

llvm::PassPluginLibraryInfo getPollyPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "Polly", "absent", [](llvm::PassBuilder &) {}};
}
