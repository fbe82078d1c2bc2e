/* Clang's opencl-c-base.h and our extensions.cl, as strings, so that baton-cc needs no files. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl " #name "\n" #name ": .incbin \"" path "\"\n"                                  \
            ".byte 0\n"                                                                            \
            ".popsection\n")

EMBED(bt_base_header, OPENCL_BASE_HEADER);
EMBED(bt_extensions_header, EXTENSIONS_HEADER);
