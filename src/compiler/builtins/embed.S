/* Puts the file ARCHIVE into the program, as the bt_builtin_archive of archive.h. */
    .section .rodata
    .globl bt_builtin_archive
    .hidden bt_builtin_archive
    .balign 16
bt_builtin_archive:
    .incbin ARCHIVE

    .section .note.GNU-stack, "", @progbits
