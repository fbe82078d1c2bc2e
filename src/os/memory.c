#include "os/memory.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

bool bt_is_readable(uintptr_t address)
{
    int saved_errno = errno;
    char byte;
    struct iovec to = {&byte, 1}, from = {(void *)address, 1};
    bool is_readable = process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
    errno = saved_errno;
    return is_readable;
}
