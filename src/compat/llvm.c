/* What else Debian's LLVM needs, and glibc 2.28 lacks. */
#include <stddef.h>

/* When it is false, std::shared_ptr counts atomically, which is always right. */
char __libc_single_threaded;

enum { STATISTICS = 10 };

struct mallinfo {
    unsigned values[STATISTICS];
};

struct mallinfo2 {
    size_t values[STATISTICS];
};

struct mallinfo mallinfo(void);

struct mallinfo2 mallinfo2(void)
{
    struct mallinfo narrow = mallinfo();
    struct mallinfo2 wide;
    for (size_t i = 0; i < STATISTICS; i++)
        wide.values[i] = narrow.values[i];
    return wide;
}
