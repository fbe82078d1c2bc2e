#include "devices/cuda/helpers.h"

/* The offsets that the text spells out. */
_Static_assert(offsetof(struct bt_gpu_signals, halted) == 0 &&
                   offsetof(struct bt_gpu_signals, mailbox) == 16,
               "signals");
_Static_assert(offsetof(struct bt_gpu_mailbox, withdrawn) == 8 &&
                   offsetof(struct bt_gpu_mailbox, arrived) == 128 &&
                   offsetof(struct bt_gpu_mailbox, halted) == 152 && BT_GPU_TICKETS == 512,
               "mailbox");
_Static_assert(offsetof(struct bt_gpu_fill, to) == 128 && sizeof(struct bt_gpu_fill) == 152,
               "fill");

const char bt_gpu_helpers[] = ".version 7.4\n"
                              ".target sm_70\n"
                              ".address_size 64\n"

                              ".visible .entry gate(.param .align 8 .b8 p[16])\n"
                              "{\n"
                              "    .reg .pred is_open;\n"
                              "    .reg .b64 signals, ticket, mailbox, withdrawn, place;\n"
                              "    ld.param.u64 signals, [p];\n"
                              "    ld.param.u64 ticket, [p+8];\n"
                              "    ld.global.u64 mailbox, [signals+16];\n"
                              "    st.relaxed.sys.global.u64 [mailbox+128], ticket;\n"
                              "    fence.sc.sys;\n"
                              "    ld.relaxed.sys.global.u64 withdrawn, [mailbox+8];\n"
                              "    setp.lt.u64 is_open, withdrawn, ticket;\n"
                              "    @is_open ret;\n"
                              "    st.global.u64 [signals], withdrawn;\n"
                              "    and.b64 place, ticket, 511;\n"
                              "    mad.lo.u64 place, place, 8, mailbox;\n"
                              "    st.relaxed.sys.global.u64 [place+152], ticket;\n"
                              "    fence.sc.sys;\n"
                              "    ret;\n"
                              "}\n"

                              ".visible .entry fill(.param .align 16 .b8 p[152])\n"
                              "{\n"
                              "    .reg .pred is_beyond, is_wide;\n"
                              "    .reg .b32 index, limit, unit, a, b, c, d;\n"
                              "    .reg .b64 to, from, pitch, offset;\n"
                              "    mov.u32 a, %ctaid.x;\n"
                              "    mov.u32 b, %ntid.x;\n"
                              "    mov.u32 c, %tid.x;\n"
                              "    mad.lo.u32 index, a, b, c;\n"
                              "    ld.param.u32 limit, [p+144];\n"
                              "    setp.ge.u32 is_beyond, index, limit;\n"
                              "    @is_beyond ret;\n"
                              "    ld.param.u64 to, [p+128];\n"
                              "    ld.param.u64 pitch, [p+136];\n"
                              "    ld.param.u32 unit, [p+148];\n"
                              "    mov.u32 a, %ctaid.y;\n"
                              "    cvt.u64.u32 offset, a;\n"
                              "    mad.lo.u64 to, offset, pitch, to;\n"
                              "    mul.wide.u32 offset, index, unit;\n"
                              "    add.u64 to, to, offset;\n"
                              "    and.b64 offset, offset, 127;\n"
                              "    mov.u64 from, p;\n"
                              "    add.u64 from, from, offset;\n"
                              "    setp.eq.u32 is_wide, unit, 16;\n"
                              "    @is_wide bra WIDE;\n"
                              "    ld.param.u8 a, [from];\n"
                              "    st.global.u8 [to], a;\n"
                              "    ret;\n"
                              "WIDE:\n"
                              "    ld.param.v4.u32 {a, b, c, d}, [from];\n"
                              "    st.global.v4.u32 [to], {a, b, c, d};\n"
                              "    ret;\n"
                              "}\n";
