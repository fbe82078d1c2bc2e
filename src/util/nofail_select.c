/* select() for our copy of libev, which aborts on most errors, and drops a watcher on ENOMEM.
 * cmake/PrivateCopies.cmake has it call this, which turns them into a pause and an interruption. */
#include <errno.h>
#include <sys/select.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 1000 };

int bt_ev_select(int count, fd_set *readable, fd_set *writable, fd_set *exceptional,
                 struct timeval *timeout)
{
    int ready = select(count, readable, writable, exceptional, timeout);
    if (ready < 0 && errno != EINTR && errno != EBADF) {
        usleep(PAUSE_MICROSECONDS);
        errno = EINTR;
    }
    return ready;
}
