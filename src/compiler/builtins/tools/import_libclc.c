/* import_libclc OUTPUT.bc nvptx64--.bc LIST
 *
 * Keeps the families of libclc that LIST names, and retargets them to spir64. They get linkonce
 * linkage, so that a definition of our own takes the place of any one overload. */
#include "bitcode.h"

#include <ctype.h>
#include <llvm-c/BitWriter.h>
#include <string.h>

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

static void adapt_function(LLVMValueRef function)
{
    static const char *const foreign[] = {"target-features", "frame-pointer"};
    for (size_t i = 0; i < BT_COUNT(foreign); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, foreign[i],
                                         strlen(foreign[i]));

    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMSPIRFUNCCallConv);
    if (bt_is_exported(function))
        LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
}

/* mad_sat and others count on signed arithmetic to wrap, though it is marked as never doing so. */
static void let_overflow_wrap(LLVMValueRef function)
{
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(i);
            if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul)
                LLVMSetNSW(i, false);
        }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        bt_die("usage: import_libclc OUTPUT.bc nvptx64--.bc LIST");

    LLVMModuleRef module = bt_read_bitcode(argv[2]);
    LLVMMemoryBufferRef list = bt_read_whole_file(argv[3]);
    keep_listed(module, LLVMGetBufferStart(list));
    LLVMDisposeMemoryBuffer(list);
    if (LLVMGetFirstGlobal(module))
        bt_die("%s: a listed family uses a table, which would become a gather", argv[3]);

    /* Both are taken from the modules that this one is linked with. */
    LLVMSetTarget(module, "");
    LLVMSetDataLayout(module, "");
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        if (LLVMIsDeclaration(f))
            continue;
        adapt_function(f);
        let_overflow_wrap(f);
    }
    if (LLVMWriteBitcodeToFile(module, argv[1]))
        bt_die("cannot write %s", argv[1]);
    LLVMDisposeModule(module);
    return 0;
}
