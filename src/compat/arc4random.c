/* glibc has this from 2.36. Debian's LLVM and libstdc++ call it. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

uint32_t arc4random(void)
{
    uint32_t number;
    while (getrandom(&number, sizeof number, 0) != sizeof number)
        if (errno != EINTR)
            abort(); /* as glibc does: there is no way to fail */
    return number;
}
