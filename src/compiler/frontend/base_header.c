/* Clang's opencl-c-base.h, as a string, so that baton-cc needs no Clang beside it. */
__asm__(".pushsection .rodata\n"
        ".globl bt_base_header\n"
        "bt_base_header: .incbin \"" OPENCL_BASE_HEADER "\"\n"
        ".byte 0\n"
        ".popsection\n");
