/* import_libclc OUTPUT.bc nvptx64--.bc LIST
 *
 * Keeps the families of libclc that LIST names, and retargets them to spir64. They get linkonce
 * linkage, so that a definition of our own takes the place of any one overload. */
#include "bitcode.h"

#include <ctype.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>
#include <string.h>

/* A scalar function of more instructions is called, not inlined, to keep compile time down. */
enum { INLINE_LIMIT = 120 };

/* Words are separated by white space, and '#' starts a comment. */
static bool is_listed(const char *list, struct bt_span word)
{
    while (*list) {
        size_t length = strcspn(list, *list == '#' ? "\n" : " \n");
        if (length == word.size && memcmp(list, word.data, length) == 0)
            return true;
        list += length;
        while (isspace((unsigned char)*list))
            list++;
    }
    return false;
}

static void keep_listed(LLVMModuleRef module, const char *list)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (bt_is_exported(f))
            LLVMSetLinkage(f, is_listed(list, bt_family_of(bt_symbol_name(f)))
                                  ? LLVMExternalLinkage
                                  : LLVMInternalLinkage);
    for (LLVMValueRef g = LLVMGetFirstGlobal(module); g; g = LLVMGetNextGlobal(g))
        LLVMSetLinkage(g, LLVMInternalLinkage);
    bt_run_pipeline(module, "globaldce,strip");
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* NVPTX's constant address space is 4 and SPIR's is 2. It is part of many types, which only a trip
 * through text can change. The target and the named metadata are dropped on the way. */
static LLVMModuleRef retarget(LLVMModuleRef module)
{
    struct bt_buffer kept = {0};
    char *text = LLVMPrintModuleToString(module);
    for (char *space = text; (space = strstr(space, "addrspace(4)"));)
        space[strlen("addrspace(")] = '2';
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
        if (!starts_with(line, "target ") && !(line[0] == '!' && isalpha((unsigned char)line[1])))
            bt_buffer_printf(&kept, "%s\n", line);
    LLVMDisposeMessage(text);
    if (kept.failed)
        bt_die("out of memory");

    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMDisposeModule(module);
    LLVMMemoryBufferRef source = LLVMCreateMemoryBufferWithMemoryRange(kept.data, kept.size, "", 1);
    char *error;
    if (LLVMParseIRInContext2(context, source, &module, &error))
        bt_die("%s", error);
    LLVMDisposeMemoryBuffer(source);
    bt_buffer_free(&kept);
    return module;
}

static unsigned attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static void adapt_function(LLVMValueRef function)
{
    static const char *const foreign[] = {"target-features", "frame-pointer"};
    for (size_t i = 0; i < BT_COUNT(foreign); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, foreign[i],
                                         strlen(foreign[i]));
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                   attribute_kind("alwaysinline"));

    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMSPIRFUNCCallConv);
    if (bt_is_exported(function))
        LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
}

static void keep_out_of_line_if_large(LLVMValueRef function)
{
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (LLVMGetTypeKind(result) == LLVMVectorTypeKind ||
        LLVMGetTypeKind(LLVMTypeOf(LLVMGetFirstParam(function))) == LLVMVectorTypeKind)
        return;

    unsigned size = 0;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i))
            size++;
    if (size > INLINE_LIMIT)
        LLVMAddAttributeAtIndex(
            function, LLVMAttributeFunctionIndex,
            LLVMCreateEnumAttribute(LLVMGetTypeContext(result), attribute_kind("noinline"), 0));
}

int main(int argc, char **argv)
{
    if (argc != 4)
        bt_die("usage: import_libclc OUTPUT.bc nvptx64--.bc LIST");

    LLVMModuleRef module = bt_read_bitcode(argv[2]);
    LLVMMemoryBufferRef list = bt_read_whole_file(argv[3]);
    keep_listed(module, LLVMGetBufferStart(list));
    LLVMDisposeMemoryBuffer(list);

    module = retarget(module);
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        if (LLVMIsDeclaration(f))
            continue;
        adapt_function(f);
        if (bt_is_exported(f))
            keep_out_of_line_if_large(f);
    }
    if (LLVMWriteBitcodeToFile(module, argv[1]))
        bt_die("cannot write %s", argv[1]);
    LLVMDisposeModule(module);
    return 0;
}
