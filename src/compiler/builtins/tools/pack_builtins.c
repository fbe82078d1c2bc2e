/* pack_builtins OUTPUT MODULE.bc...
 *
 * Links the modules, and writes them as the archive that archive.h describes. */
#include "bitcode.h"
#include "compiler/builtins/archive.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sorted by name, which puts the overloads of a family side by side. */
struct symbols {
    struct bt_archive_entry *entries;
    size_t count;
};

/* What follows the entries in the archive: all names, then all shards. */
static struct bt_buffer data;

static const char *name_of(const struct bt_archive_entry *entry)
{
    return data.data + entry->name_offset;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(name_of(a), name_of(b));
}

static bool same_family(const struct bt_archive_entry *a, const struct bt_archive_entry *b)
{
    struct bt_span x = bt_family_of(name_of(a)), y = bt_family_of(name_of(b));
    return x.size == y.size && memcmp(x.data, y.data, x.size) == 0;
}

static void set_linkage(LLVMModuleRef module, struct symbols symbols, LLVMLinkage linkage)
{
    for (size_t i = 0; i < symbols.count; i++)
        LLVMSetLinkage(LLVMGetNamedFunction(module, name_of(&symbols.entries[i])), linkage);
}

/* The linker keeps all of its destination, linkonce or not, so the first module is libclc. */
static LLVMModuleRef link_modules(char **paths, int count)
{
    LLVMModuleRef library = bt_read_bitcode(paths[0]);
    for (int i = 1; i < count; i++)
        if (LLVMLinkModules2(library, bt_read_bitcode(paths[i])))
            bt_die("cannot link %s", paths[i]);
    return library;
}

static struct symbols list_symbols(LLVMModuleRef library)
{
    struct bt_buffer entries = {0};
    for (LLVMValueRef f = LLVMGetFirstFunction(library); f; f = LLVMGetNextFunction(f)) {
        if (!bt_is_exported(f))
            continue;
        struct bt_archive_entry entry = {.name_offset = data.size};
        bt_buffer_append(&entries, &entry, sizeof entry);
        bt_buffer_append(&data, bt_symbol_name(f), strlen(bt_symbol_name(f)) + 1);
    }
    if (entries.failed || data.failed)
        bt_die("out of memory");

    struct symbols all = {(void *)entries.data, entries.size / sizeof *all.entries};
    qsort(all.entries, all.count, sizeof *all.entries, compare_entries);
    return all;
}

static void append_shard(LLVMModuleRef module, struct symbols family)
{
    set_linkage(module, family, LLVMLinkOnceODRLinkage);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    for (size_t i = 0; i < family.count; i++) {
        family.entries[i].shard_offset = data.size;
        family.entries[i].shard_size = LLVMGetBufferSize(bitcode);
    }
    bt_buffer_append(&data, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    if (data.failed)
        bt_die("out of memory");
}

/* Returns the start of a family near the middle, or 0 if there is only one. */
static size_t find_split(struct symbols symbols)
{
    const struct bt_archive_entry *entries = symbols.entries;
    for (size_t i = symbols.count / 2; i > 0; i--)
        if (!same_family(&entries[i - 1], &entries[i]))
            return i;
    for (size_t i = symbols.count / 2 + 1; i < symbols.count; i++)
        if (!same_family(&entries[i - 1], &entries[i]))
            return i;
    return 0;
}

/* Leaves declarations of the `unwanted` that are still called, and drops what only they used. */
static LLVMModuleRef without(LLVMModuleRef module, struct symbols unwanted)
{
    set_linkage(module, unwanted, LLVMAvailableExternallyLinkage);
    bt_run_pipeline(module, "elim-avail-extern,globaldce");
    return module;
}

/* Consumes `module`. Halving it again and again is far quicker than a copy for every family. */
static void shard(LLVMModuleRef module, struct symbols symbols)
{
    size_t split = find_split(symbols);
    if (split == 0) {
        append_shard(module, symbols);
        LLVMDisposeModule(module);
        return;
    }
    struct symbols low = {symbols.entries, split};
    struct symbols high = {symbols.entries + split, symbols.count - split};
    shard(without(LLVMCloneModule(module), high), low);
    shard(without(module, low), high);
}

static void write_archive(const char *path, struct symbols symbols)
{
    struct bt_archive header = {.count = symbols.count};
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(&header, sizeof header, 1, file) != 1 ||
        fwrite(symbols.entries, sizeof *symbols.entries, symbols.count, file) != symbols.count ||
        fwrite(data.data, data.size, 1, file) != 1 || fclose(file) != 0)
        bt_die("cannot write %s", path);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        bt_die("usage: pack_builtins OUTPUT MODULE.bc...");

    LLVMModuleRef library = link_modules(argv + 2, argc - 2);
    struct symbols symbols = list_symbols(library);
    set_linkage(library, symbols, LLVMExternalLinkage);
    shard(library, symbols);
    write_archive(argv[1], symbols);
    free(symbols.entries);
    return 0;
}
