#include "compiler/builtins/library.h"

#include "compiler/builtins/archive.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *archive_data(uint32_t offset)
{
    return (const char *)(bt_builtin_archive.entries + bt_builtin_archive.count) + offset;
}

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, archive_data(((const struct bt_archive_entry *)entry)->name_offset));
}

static const struct bt_archive_entry *find_entry(const char *name)
{
    return bsearch(name, bt_builtin_archive.entries, bt_builtin_archive.count,
                   sizeof *bt_builtin_archive.entries, compare_name);
}

bool bt_library_defines(const char *name)
{
    return find_entry(name) != NULL;
}

static const char *name_of(LLVMValueRef value)
{
    size_t length;
    return LLVMGetValueName2(value, &length);
}

/* Frees the name of one of the program's own definitions. LLVM keeps the new one unique. */
static void move_aside(LLVMValueRef global)
{
    char name[256];
    snprintf(name, sizeof name, "%s.user", name_of(global));
    LLVMSetValueName2(global, name, strlen(name));
}

/* Reads only the declarations. NULL after an error. */
static LLVMModuleRef open_shard(LLVMContextRef context, const struct bt_archive_entry *entry)
{
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
        archive_data(entry->shard_offset), entry->shard_size, "built-ins", false);
    LLVMModuleRef shard; /* owns `bitcode` */
    return LLVMGetBitcodeModuleInContext2(context, bitcode, &shard) ? NULL : shard;
}

/* How many characters the two share at their starts and at their ends. */
static size_t likeness(const char *a, const char *b)
{
    size_t a_size = strlen(a), b_size = strlen(b), start = 0, end = 0;
    while (a[start] && a[start] == b[start])
        start++;
    while (start + end < BT_MIN(a_size, b_size) && a[a_size - 1 - end] == b[b_size - 1 - end])
        end++;
    return start + end;
}

const char *bt_find_overload(const char *name, LLVMTypeRef type, const char *signature)
{
    char prefix[128];
    int length = snprintf(prefix, sizeof prefix, "_Z%zu%s", strlen(name), name);
    LLVMModuleRef shard = NULL;
    const char *best = NULL;
    for (uint32_t i = 0; i < bt_builtin_archive.count && length < (int)sizeof prefix; i++) {
        const struct bt_archive_entry *entry = &bt_builtin_archive.entries[i];
        const char *overload = archive_data(entry->name_offset);
        if (strncmp(overload, prefix, length) != 0 ||
            (!shard && !(shard = open_shard(LLVMGetTypeContext(type), entry))))
            continue;
        if (LLVMGlobalGetValueType(LLVMGetNamedFunction(shard, overload)) == type &&
            (!best || likeness(overload + length, signature) > likeness(best + length, signature)))
            best = overload;
    }
    LLVMDisposeModule(shard);
    return best;
}

static bool link_shard(LLVMModuleRef module, const struct bt_archive_entry *entry)
{
    LLVMModuleRef shard = open_shard(LLVMGetModuleContext(module), entry); /* the linker's */
    if (!shard)
        return false;
    LLVMSetTarget(shard, LLVMGetTarget(module));
    LLVMSetDataLayout(shard, LLVMGetDataLayoutStr(module));
    return !LLVMLinkModules2(module, shard);
}

static const struct bt_archive_entry *find_missing(LLVMModuleRef module)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        const struct bt_archive_entry *entry = LLVMIsDeclaration(f) ? find_entry(name_of(f)) : NULL;
        if (entry)
            return entry;
    }
    return NULL;
}

static bool link_missing(LLVMModuleRef module, struct bt_buffer *log)
{
    for (const struct bt_archive_entry *entry; (entry = find_missing(module));) {
        const char *name = archive_data(entry->name_offset);
        if (!link_shard(module, entry) || LLVMIsDeclaration(LLVMGetNamedFunction(module, name))) {
            bt_buffer_printf(log, "error: cannot link the built-in function %s\n", name);
            return false;
        }
    }
    return true;
}

/* LLVM calls these by name on a processor that lacks the instruction. A program's functions get a
 * suffix later, but its variables do not. */
static void free_names_of_libm(LLVMModuleRef module)
{
    static const char *const names[] = {"fma",   "fmaf",   "floor", "floorf", "ceil",  "ceilf",
                                        "trunc", "truncf", "rint",  "rintf",  "round", "roundf"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        LLVMValueRef variable = LLVMGetNamedGlobal(module, names[i]);
        if (variable && !LLVMIsDeclaration(variable))
            move_aside(variable);
    }
}

/* Without a handler, LLVM prints a linker's error and exits. */
static void log_errors(LLVMDiagnosticInfoRef info, void *log)
{
    if (LLVMGetDiagInfoSeverity(info) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(info);
    bt_buffer_printf(log, "error: %s\n", text);
    LLVMDisposeMessage(text);
}

bool bt_link_builtins(LLVMModuleRef module, struct bt_buffer *log)
{
    /* A program may redefine a built-in for itself, but not for the other built-ins. */
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (!LLVMIsDeclaration(f) && bt_library_defines(name_of(f)))
            move_aside(f);
    free_names_of_libm(module);

    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMDiagnosticHandler handler = LLVMContextGetDiagnosticHandler(context);
    void *handler_data = LLVMContextGetDiagnosticContext(context);
    LLVMContextSetDiagnosticHandler(context, log_errors, log);
    bool linked = link_missing(module, log);
    LLVMContextSetDiagnosticHandler(context, handler, handler_data);

    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (LLVMGetLinkage(f) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(f, LLVMInternalLinkage);
    return linked;
}
