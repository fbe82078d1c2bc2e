/* Allocation for libev, which aborts when that fails, and hwloc, which crashes. Our copies of them
 * call these instead, which never fail: they free the reserve if there is one, or else wait. So
 * only a thread that holds the reserve, or that may wait, calls those libraries. */
#pragma once

#include "util/common.h"

/* Sets memory aside, or returns false. There is one reserve, which its users take in turn. */
bool bt_take_reserve(size_t size);
void bt_free_reserve(void);

void *bt_nofail_malloc(size_t size);
void *bt_nofail_calloc(size_t count, size_t size);
void *bt_nofail_realloc(void *block, size_t size);
char *bt_nofail_strdup(const char *text);
