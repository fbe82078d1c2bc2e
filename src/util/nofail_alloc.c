#include "util/nofail_alloc.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 1000 };

static _Atomic(void *) reserve;

bool bt_take_reserve(size_t size)
{
    void *block = malloc(size);
    free(atomic_exchange(&reserve, block));
    return block;
}

void bt_free_reserve(void)
{
    free(atomic_exchange(&reserve, NULL));
}

void *bt_nofail_realloc(void *block, size_t size)
{
    for (;;) {
        void *moved = realloc(block, BT_MAX(size, 1));
        if (moved)
            return moved;
        if (!reserve)
            usleep(PAUSE_MICROSECONDS);
        bt_free_reserve();
    }
}

void *bt_nofail_malloc(size_t size)
{
    return bt_nofail_realloc(NULL, size);
}

void *bt_nofail_calloc(size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size))
        return NULL;
    return memset(bt_nofail_malloc(size), 0, size);
}

char *bt_nofail_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(bt_nofail_malloc(size), text, size);
}
