/* This is PTX, not IR, since LLVM has no way to leave a kernel from within a call. In each text, $0
 * is the ticket, $1 the signals and $2 the shared memory. */
#include "compiler/ptx/signals.h"

/* The offsets that the texts spell out. */
_Static_assert(offsetof(struct bt_gpu_signals, halted) == 0 &&
                   offsetof(struct bt_gpu_signals, last_look) == 8 &&
                   offsetof(struct bt_gpu_signals, mailbox) == 16 &&
                   offsetof(struct bt_gpu_signals, finished_threads) == 24,
               "signals");
_Static_assert(offsetof(struct bt_gpu_mailbox, stopped) == 0 &&
                   offsetof(struct bt_gpu_mailbox, failed) == 136 &&
                   offsetof(struct bt_gpu_mailbox, block) == 144 &&
                   offsetof(struct bt_gpu_mailbox, halted) == 152 &&
                   offsetof(struct bt_gpu_mailbox, finished) == 4352 &&
                   offsetof(struct bt_gpu_mailbox, times) == 4360 && BT_GPU_TICKETS == 512,
               "mailbox");

#define LINE(text) "\t" text "\n"

// clang-format off
#define REGISTERS                                                                                  \
    LINE(".reg .pred leaves, skips;")                                                              \
    LINE(".reg .b32 lanes, threads, a, b, c;")                                                              \
    LINE(".reg .b64 word, last, now, mailbox;")

#define LEAVE                                                                                      \
    LINE("@leaves st.volatile.shared.u64 [$2], $0;")                                               \
    LINE("@leaves exit;")

#define HALT_LAUNCH                                                                                \
    LINE("and.b64 word, $0, 511;")                                                                 \
    LINE("mad.lo.u64 word, word, 8, mailbox;")                                                     \
    LINE("st.volatile.global.u64 [word+152], $0;")                                                 \
    LINE("red.global.max.u64 [$1], $0;")

static const char glance[] =
    LINE("ld.global.ca.u64 word, [$1];")
    LINE("setp.ge.u64 leaves, word, $0;")
    LEAVE;

/* The lanes that come together leave together. The fence empties the multiprocessor's cache, so
 * that the next block's glance sees the halt. */
static const char look[] =
    LINE("activemask.b32 lanes;")
    LINE("ld.volatile.global.v2.u64 {word, last}, [$1];")
    LINE("setp.ge.u64 leaves, word, $0;")
    /* A warp's first lane, if 20 us have passed, and no other gets there first. */
    LINE("mov.u64 now, %globaltimer;")
    LINE("sub.u64 word, now, last;")
    LINE("setp.lt.or.u64 skips, word, 20000, leaves;")
    LINE("mov.u32 a, %lanemask_lt;")
    LINE("and.b32 a, a, lanes;")
    LINE("setp.ne.or.u32 skips, a, 0, skips;")
    LINE("@skips bra VOTE;")
    LINE("atom.global.exch.b64 word, [$1+8], now;")
    LINE("setp.ne.u64 skips, word, last;")
    LINE("@skips bra VOTE;")
    /* It says how far the grid has come, and reads the host's word. */
    LINE("mov.u32 a, %ctaid.z;")
    LINE("mov.u32 b, %nctaid.y;")
    LINE("mov.u32 c, %ctaid.y;")
    LINE("mad.lo.u32 a, a, b, c;")
    LINE("mov.u32 b, %nctaid.x;")
    LINE("mov.u32 c, %ctaid.x;")
    LINE("mad.lo.u32 a, a, b, c;")
    LINE("cvt.u32.u64 b, $0;")
    LINE("mov.b64 word, {a, b};")
    LINE("ld.global.u64 mailbox, [$1+16];")
    LINE("st.volatile.global.u64 [mailbox+144], word;")
    LINE("ld.volatile.global.u64 word, [mailbox];")
    LINE("setp.eq.u64 leaves, word, $0;")
    LINE("@!leaves bra VOTE;")
    HALT_LAUNCH
    "VOTE:\n"
    LINE("vote.sync.any.pred leaves, leaves, lanes;")
    LINE("@leaves fence.acq_rel.gpu;")
    LEAVE;

static const char follow[] =
    LINE("ld.volatile.shared.u64 word, [$2];")
    LINE("setp.eq.u64 leaves, word, $0;")
    LINE("@leaves exit;");

static const char failure[] =
    LINE("ld.global.u64 mailbox, [$1+16];")
    LINE("st.volatile.global.u64 [mailbox+136], $0;")
    HALT_LAUNCH
    LINE("setp.eq.u64 leaves, $0, $0;")
    LEAVE;

#define STAMP(offset)                                                                              \
    LINE("mov.u64 now, %globaltimer;")                                                             \
    LINE("ld.global.u64 mailbox, [$1+16];")                                                        \
    LINE("and.b64 word, $0, 511;")                                                                 \
    LINE("mad.lo.u64 word, word, 16, mailbox;")                                                    \
    LINE("st.volatile.global.u64 [word+" offset "], now;")

#define COMBINE(operation, name)                                                                   \
    LINE("mov.u32 a, %" name ".x;")                                                                \
    LINE("mov.u32 b, %" name ".y;")                                                                \
    LINE("mov.u32 c, %" name ".z;")                                                                \
    LINE(operation " a, a, b;")                                                                    \
    LINE(operation " a, a, c;")

static const char start[] =
    COMBINE("or.b32", "ctaid")
    LINE("mov.u32 lanes, a;")
    COMBINE("or.b32", "tid")
    LINE("or.b32 a, a, lanes;")
    LINE("setp.ne.u32 skips, a, 0;")
    LINE("@skips bra DONE;")
    STAMP("4360")
    "DONE:\n";

/* Threads are counted, since a barrier would never be passed in a kernel that returns before one of
 * its own. The last to come speaks, once the stores of all are out. */
static const char end[] =
    LINE("activemask.b32 lanes;")
    LINE("fence.acq_rel.gpu;")
    LINE("bar.warp.sync lanes;")
    LINE("mov.u32 a, %lanemask_lt;")
    LINE("and.b32 a, a, lanes;")
    LINE("setp.ne.u32 skips, a, 0;")
    LINE("@skips bra DONE;")
    LINE("popc.b32 lanes, lanes;")
    COMBINE("mul.lo.u32", "nctaid")
    LINE("mov.u32 threads, a;")
    COMBINE("mul.lo.u32", "ntid")
    LINE("mul.lo.u32 threads, threads, a;")
    LINE("setp.eq.u32 skips, threads, lanes;")
    LINE("@skips bra LAST;")
    LINE("atom.global.add.u32 a, [$1+24], lanes;")
    LINE("add.u32 a, a, lanes;")
    LINE("setp.ne.u32 skips, a, threads;")
    LINE("@skips bra DONE;")
    LINE("st.volatile.global.u32 [$1+24], 0;")
    "LAST:\n"
    STAMP("4368")
    LINE("st.volatile.global.u64 [mailbox+4352], $0;")
    "DONE:\n";
// clang-format on

static void build(struct bt_kernel *k, const char *body, struct bt_signal_operands operands)
{
    struct bt_buffer text = {0};
    bt_buffer_printf(&text, "{\n%s%s\t}", REGISTERS, body);
    k->has_failed |= text.failed;

    if (!text.failed)
        bt_build_assembly(k->b, text.data, "l,l,l,~{memory}",
                          BT_VALUES(operands.ticket, operands.signals, bt_shared_memory(k)));
    bt_buffer_free(&text);
}

LLVMValueRef bt_seems_halted(struct bt_kernel *k, struct bt_signal_operands operands)
{
    LLVMBuilderRef b = k->b;
    LLVMTypeRef word = bt_int_type(b, 64);
    LLVMValueRef halted =
        LLVMBuildPointerCast(b, operands.signals, bt_pointer_type(b, BT_GLOBAL), "");
    return LLVMBuildICmp(b, LLVMIntUGE, bt_load(b, word, halted, 8),
                         LLVMBuildPtrToInt(b, operands.ticket, word, ""), "");
}

void bt_glance_at_signals(struct bt_kernel *k, struct bt_signal_operands operands)
{
    build(k, glance, operands);
}

void bt_look_at_signals(struct bt_kernel *k, struct bt_signal_operands operands)
{
    build(k, look, operands);
}

void bt_follow_block(struct bt_kernel *k, struct bt_signal_operands operands)
{
    build(k, follow, operands);
}

void bt_stop_failed(struct bt_kernel *k, struct bt_signal_operands operands)
{
    build(k, failure, operands);
}

void bt_signal_start(struct bt_kernel *k, struct bt_signal_operands operands)
{
    build(k, start, operands);
}

void bt_signal_end(struct bt_kernel *k, struct bt_signal_operands operands)
{
    build(k, end, operands);
}
