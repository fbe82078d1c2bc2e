/* Our copies of hwloc and libev are built for executables, so they can reach only variables of this
 * library. cmake/PrivateCopies.cmake has them use these. */
#include <stdio.h>

FILE *bt_private_stderr, *bt_private_stdout;

__attribute__((constructor)) static void copy_streams(void)
{
    bt_private_stderr = stderr;
    bt_private_stdout = stdout;
}
