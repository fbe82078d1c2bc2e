/* Kernels run in the default floating-point mode: all exceptions masked, rounding to nearest, and
 * denormals kept. */
#pragma once

#include <xmmintrin.h>

/* Undoes whatever the application's code may have set on the calling thread. */
void bt_reset_floating_point(void);

/* The cheaper way, for a kernel on an application's thread. Returns the mode to restore. */
static inline unsigned bt_enter_default_floating_point(void)
{
    enum { DEFAULT_MXCSR = 0x1f80 };
    unsigned before = _mm_getcsr();
    _mm_setcsr(DEFAULT_MXCSR);
    return before;
}

static inline void bt_restore_floating_point(unsigned mode)
{
    _mm_setcsr(mode);
}
