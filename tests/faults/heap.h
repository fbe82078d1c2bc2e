/* Stands in for the process's malloc(), to count blocks and to fail one on demand. */
#pragma once

#include <stdbool.h>

/* Makes the allocation after `count` more fail, on whichever thread. Negative for none. */
void fail_allocation_after(long count);

/* Whether that failure has happened. */
bool allocation_has_failed(void);

long live_blocks(void);
