/* Before 2.33, glibc's headers turned these into calls of __xstat() and its kin. Objects that were
 * compiled with newer headers call them by name. This file includes neither kind. */

enum { LAYOUT = 1 }; /* of struct stat on x86-64, which is also that of struct stat64 */

int __xstat(int layout, const char *path, void *status);
int __lxstat(int layout, const char *path, void *status);
int __fxstat(int layout, int fd, void *status);
int __fxstatat(int layout, int directory, const char *path, void *status, int flags);

int stat(const char *path, void *status)
{
    return __xstat(LAYOUT, path, status);
}

int lstat(const char *path, void *status)
{
    return __lxstat(LAYOUT, path, status);
}

int fstat(int fd, void *status)
{
    return __fxstat(LAYOUT, fd, status);
}

int fstat64(int fd, void *status) __attribute__((alias("fstat")));

int fstatat(int directory, const char *path, void *status, int flags)
{
    return __fxstatat(LAYOUT, directory, path, status, flags);
}
