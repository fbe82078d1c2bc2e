#include "abi/processor.h"

#include <cpuid.h>
#include <pthread.h>
#include <string.h>

static struct bt_cpu_identity own;

static bool has_all(uint32_t bits, uint32_t wanted)
{
    return (bits & wanted) == wanted;
}

/* The levels of the x86-64 psABI. */
static const char *level_of(uint32_t basic, uint32_t structured, uint32_t extended, uint32_t state)
{
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xE6 };
    if (!has_all(basic,
                 bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) ||
        !has_all(extended, bit_LAHF_LM))
        return "x86-64";
    if (!has_all(basic, bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
        !has_all(structured, bit_AVX2 | bit_BMI | bit_BMI2) || !has_all(extended, bit_LZCNT) ||
        !has_all(state, YMM_STATE))
        return "x86-64-v2";
    if (!has_all(structured,
                 bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL) ||
        !has_all(state, ZMM_STATE))
        return "x86-64-v3";
    return "x86-64-v4";
}

static void read_processor(void)
{
    uint32_t unused, *id = own.cpuid;
    __get_cpuid(1, &id[0], &unused, &id[1], &id[2]);
    __get_cpuid_count(7, 0, &unused, &id[3], &id[4], &id[5]);
    __get_cpuid_count(7, 1, &id[6], &unused, &unused, &id[7]);
    __get_cpuid(0x80000001, &unused, &unused, &id[8], &id[9]);
    if (id[1] & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(id[10]), "=d"(id[11]) : "c"(0));
    const char *level = level_of(id[1], id[3], id[8], id[10]);
    memcpy(own.level, level, strlen(level));
}

struct bt_span bt_own_processor(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_processor);
    return (struct bt_span){(const char *)&own, sizeof own};
}

const char *bt_name_processor(struct bt_span processor)
{
    if (processor.size != sizeof own || processor.data[sizeof own - 1] != '\0' ||
        memcmp(processor.data, bt_own_processor().data, sizeof own) == 0)
        return NULL;
    return processor.data + offsetof(struct bt_cpu_identity, level);
}
