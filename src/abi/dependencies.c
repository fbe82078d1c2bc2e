#include "abi/dependencies.h"

#include "util/file.h"
#include "util/hash.h"
#include "util/wire.h"

#include <errno.h>
#include <sys/stat.h>

static enum bt_path_kind look_at(const char *path, struct bt_buffer *contents)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return BT_PATH_ABSENT;
    if (S_ISDIR(status.st_mode))
        return BT_PATH_DIRECTORY;

    errno = EINVAL;
    if (S_ISREG(status.st_mode) && bt_read_file(path, BT_MAX_SOURCE_SIZE, contents))
        return BT_PATH_FILE;
    return BT_PATH_UNREADABLE;
}

enum bt_path_kind bt_depend_on(struct bt_buffer *dependencies, const char *path,
                               struct bt_buffer *contents)
{
    enum bt_path_kind kind = look_at(path, contents);
    int error = errno;
    struct bt_hash hash = bt_hash(bt_buffer_span(contents));
    bt_put_string(dependencies, path);
    bt_put_number(dependencies, kind);
    bt_put_number(dependencies, hash.low);
    bt_put_number(dependencies, hash.high);
    errno = error;
    return kind;
}

bool bt_dependencies_hold(struct bt_span dependencies)
{
    struct bt_reader reader = {.rest = dependencies};
    struct bt_buffer contents = {0};
    bool hold = true;
    while (hold && reader.rest.size) {
        const char *path = bt_get_string(&reader);
        uint64_t kind = bt_get_number(&reader);
        struct bt_hash hash;
        hash.low = bt_get_number(&reader);
        hash.high = bt_get_number(&reader);

        contents.size = 0;
        hold = !reader.failed && look_at(path, &contents) == kind &&
               bt_hash_equal(hash, bt_hash(bt_buffer_span(&contents)));
    }
    bt_buffer_free(&contents);
    return hold;
}
