#include "devices/cpu/code/elf.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

struct image {
    const char *file; /* at any alignment */
    Elf64_Ehdr header;
    char *base; /* of the addresses in the file */
    const Elf64_Dyn *dynamic;
    uint64_t tags[DT_NUM]; /* the value of each in `dynamic`, or 0 */
};

static Elf64_Phdr segment_at(const struct image *image, unsigned index)
{
    Elf64_Phdr segment;
    memcpy(&segment, image->file + image->header.e_phoff + index * sizeof segment, sizeof segment);
    return segment;
}

static bool copy_segments(struct image *image, struct bt_span *mapping)
{
    size_t size = 0, alignment = BT_PAGE;
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(image, i);
        size = BT_MAX(size, segment.p_vaddr + segment.p_memsz);
        alignment = BT_MAX(alignment, segment.p_align);
    }
    size += alignment - BT_PAGE;
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return false;

    *mapping = (struct bt_span){start, size};
    image->base = start + (-(uintptr_t)start & (alignment - 1));
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(image, i);
        if (segment.p_type == PT_LOAD)
            memcpy(image->base + segment.p_vaddr, image->file + segment.p_offset, segment.p_filesz);
        else if (segment.p_type == PT_DYNAMIC)
            image->dynamic = (const Elf64_Dyn *)(image->base + segment.p_vaddr);
    }
    for (const Elf64_Dyn *entry = image->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            image->tags[entry->d_tag] = entry->d_un.d_val;
    return true;
}

static bool protect_segments(const struct image *image)
{
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        Elf64_Phdr segment = segment_at(image, i);
        size_t lead = segment.p_vaddr % BT_PAGE;
        int access = PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) |
                     (segment.p_flags & PF_X ? PROT_EXEC : 0);
        if (segment.p_type == PT_LOAD &&
            mprotect(image->base + segment.p_vaddr - lead, lead + segment.p_memsz, access) != 0)
            return false;
    }
    return true;
}

static const char *string_at(const struct image *image, size_t offset)
{
    return image->base + image->tags[DT_STRTAB] + offset;
}

static const Elf64_Sym *symbol_at(const struct image *image, size_t index)
{
    return (const Elf64_Sym *)(image->base + image->tags[DT_SYMTAB]) + index;
}

/* The libraries are the system's own, and stay loaded. */
static char *import(const struct image *image, const char *name)
{
    char *address = NULL;
    for (const Elf64_Dyn *entry = image->dynamic; entry->d_tag != DT_NULL && !address; entry++) {
        void *library = entry->d_tag == DT_NEEDED
                            ? dlopen(string_at(image, entry->d_un.d_val), RTLD_NOW | RTLD_NODELETE)
                            : NULL;
        if (library) {
            address = dlsym(library, name);
            dlclose(library);
        }
    }
    return address;
}

/* NULL if that is not to be had. */
static char *target_of(const struct image *image, const Elf64_Rela *relocation)
{
    const Elf64_Sym *symbol = symbol_at(image, ELF64_R_SYM(relocation->r_info));
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_X86_64_RELATIVE: return image->base;
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
        return symbol->st_shndx == SHN_UNDEF ? import(image, string_at(image, symbol->st_name))
                                             : image->base + symbol->st_value;
    default: return NULL;
    }
}

static bool relocate(const struct image *image, int table_tag, int size_tag)
{
    const Elf64_Rela *table = (const Elf64_Rela *)(image->base + image->tags[table_tag]);
    for (size_t i = 0; i < image->tags[size_tag] / sizeof *table; i++) {
        char *target = target_of(image, &table[i]);
        if (!target)
            return false;
        uintptr_t value = (uintptr_t)target + table[i].r_addend;
        memcpy(image->base + table[i].r_offset, &value, sizeof value);
    }
    return true;
}

static void *find_export(const struct image *image, const char *name)
{
    const uint32_t *hash_table = (const uint32_t *)(image->base + image->tags[DT_HASH]);
    uint32_t symbol_count = image->tags[DT_HASH] ? hash_table[1] : 0;
    for (uint32_t i = 0; i < symbol_count; i++)
        if (strcmp(string_at(image, symbol_at(image, i)->st_name), name) == 0)
            return image->base + symbol_at(image, i)->st_value;
    return NULL;
}

static void *refuse(struct bt_span *mapping, const char *reason, struct bt_buffer *log)
{
    bt_buffer_printf(log, "error: cannot load the kernel's code: %s\n", reason);
    if (mapping->size)
        munmap((void *)mapping->data, mapping->size);
    return NULL;
}

void *bt_load_elf(struct bt_span object, const char *name, struct bt_span *mapping,
                  struct bt_buffer *log)
{
    struct image image = {.file = object.data};
    memcpy(&image.header, object.data, sizeof image.header);
    *mapping = (struct bt_span){0};
    if (!copy_segments(&image, mapping))
        return refuse(mapping, strerrordesc_np(errno), log);
    if (!image.dynamic || !relocate(&image, DT_RELA, DT_RELASZ) ||
        !relocate(&image, DT_JMPREL, DT_PLTRELSZ))
        return refuse(mapping, "something that it refers to cannot be found", log);
    if (!protect_segments(&image))
        return refuse(mapping, strerrordesc_np(errno), log);

    void *address = find_export(&image, name);
    return address ? address : refuse(mapping, "it has no entry point", log);
}
