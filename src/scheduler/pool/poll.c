/* A kernel calls its poll's `answer` as if that changed no register, so that the loop around the
 * call is as it would be without. */
#include "scheduler/pool/preemption.h"

enum {
    VECTOR_STATE = 0xe7, /* x87, SSE, AVX, and the three parts of AVX-512 */
    STATE_BYTES = 2688,  /* of those, in XSAVE's standard format */
};

#ifdef __clang__ /* which overlooks the function's own target */
#pragma clang diagnostic ignored "-Wexcessive-regsave"
#endif

/* Nothing may be called before the vectors are saved, not even by a sanitizer. */
__attribute__((no_caller_saved_registers, target("general-regs-only"),
               no_sanitize("address", "thread", "undefined"))) static void
answer(struct bt_poll *poll)
{
    _Alignas(64) unsigned char state[STATE_BYTES];
    if (!__builtin_cpu_supports("avx")) {
        __asm__ volatile("fxsave64 %0" : "=m"(state));
        bt_give_way(poll);
        __asm__ volatile("fxrstor64 %0" : : "m"(state));
        return;
    }
    /* XRSTOR wants zeros in the part of the header that XSAVE leaves alone. */
    volatile uint64_t *header = (volatile uint64_t *)(state + 512);
    for (int i = 0; i < 8; i++)
        header[i] = 0;
    __asm__ volatile("xsave64 %0; vzeroupper" : "+m"(state) : "a"(VECTOR_STATE), "d"(0) : "memory");
    bt_give_way(poll);
    __asm__ volatile("xrstor64 %0" : : "m"(state), "a"(VECTOR_STATE), "d"(0));
}

void bt_init_poll(struct bt_poll *poll)
{
    poll->answer = (void (*)(struct bt_poll *))answer;
}
