#include "bitcode.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Noreturn void bt_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

static LLVMContextRef shared_context(void)
{
    static LLVMContextRef context;
    if (!context)
        context = LLVMContextCreate();
    return context;
}

LLVMMemoryBufferRef bt_read_whole_file(const char *path)
{
    LLVMMemoryBufferRef contents;
    char *error;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &contents, &error))
        bt_die("%s: %s", path, error);
    return contents;
}

LLVMModuleRef bt_read_bitcode(const char *path)
{
    LLVMMemoryBufferRef contents = bt_read_whole_file(path);
    LLVMModuleRef module;
    if (LLVMParseBitcodeInContext2(shared_context(), contents, &module))
        bt_die("%s: not LLVM bitcode", path);
    LLVMDisposeMemoryBuffer(contents);
    return module;
}

void bt_run_pipeline(LLVMModuleRef module, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, options);
    if (error)
        bt_die("%s: %s", passes, LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

const char *bt_symbol_name(LLVMValueRef global)
{
    size_t length;
    return LLVMGetValueName2(global, &length);
}

struct bt_span bt_family_of(const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return (struct bt_span){symbol, strlen(symbol)};
    char *name;
    size_t length = strtoul(symbol + 2, &name, 10);
    return (struct bt_span){name, length};
}

bool bt_is_exported(LLVMValueRef function)
{
    LLVMLinkage linkage = LLVMGetLinkage(function);
    return !LLVMIsDeclaration(function) && linkage != LLVMInternalLinkage &&
           linkage != LLVMPrivateLinkage;
}
