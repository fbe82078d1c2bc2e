#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

bool bt_read_descriptor(int fd, size_t limit, struct bt_buffer *contents)
{
    struct stat status;
    size_t expected = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;

    for (size_t total = 0; expected <= limit && total <= limit;) {
        size_t wanted = total <= expected && expected ? expected - total + 1 : 4096;
        char *room = bt_buffer_extend(contents, wanted);
        if (!room) {
            errno = ENOMEM;
            return false;
        }
        ssize_t result = read(fd, room, wanted);
        size_t got = result < 0 ? 0 : (size_t)result;
        contents->size -= wanted - got;
        room[got] = '\0';
        total += got;
        if (result == 0 || (result < 0 && errno != EINTR))
            return result == 0;
    }
    errno = EFBIG;
    return false;
}

bool bt_read_file(const char *path, size_t limit, struct bt_buffer *contents)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return false;

    bool done = bt_read_descriptor(fd, limit, contents);
    int error = errno;
    close(fd);
    errno = error;
    return done;
}

static bool write_all(int fd, struct bt_span bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool bt_write_descriptor(int fd, struct bt_span bytes)
{
    sigset_t too_large, before;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &before);
    bool done = write_all(fd, bytes);
    if (!done && errno == EFBIG) {
        sigtimedwait(&too_large, NULL, &(struct timespec){0});
        errno = EFBIG;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return done;
}
