/* An entry is the output, the rest of the response, the output's size, and a checksum of the key
 * and all that. It is written under another name and renamed, and never changed in place. */
#include "devices/compiler/cache.h"

#include "devices/compiler/cache_directory.h"
#include "util/file.h"
#include "util/settings.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    TOUCH_AFTER_SECONDS = 600, /* how finely eviction knows when an entry was last used */
    SWEEPS_FOR_EACH_FILLING = 64,
};

static uint64_t size_limit(void)
{
    return (uint64_t)bt_settings()->cache_size_mib << 20;
}

bool bt_cache_locate(struct bt_hash key, struct bt_buffer *path)
{
    if (!bt_settings()->cache || !bt_cache_directory(path))
        return false;
    bt_buffer_printf(path, "/%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return !path->failed;
}

static bool decode(struct bt_span entry, struct bt_hash key, struct bt_response *response)
{
    struct bt_hash checksum;
    uint64_t output_size;
    if (entry.size < sizeof checksum + sizeof output_size)
        return false;

    entry.size -= sizeof checksum;
    memcpy(&checksum, entry.data + entry.size, sizeof checksum);
    if (!bt_hash_equal(checksum, bt_hash_more(key, entry)))
        return false;

    entry.size -= sizeof output_size;
    memcpy(&output_size, entry.data + entry.size, sizeof output_size);
    if (output_size > entry.size ||
        !bt_read_response((struct bt_span){entry.data + output_size, entry.size - output_size},
                          response))
        return false;
    response->output = (struct bt_span){entry.data, output_size};
    return true;
}

static void encode(struct bt_buffer *entry, struct bt_hash key, struct bt_response response)
{
    uint64_t output_size = response.output.size;
    bt_buffer_append(entry, response.output.data, output_size);
    response.output.size = 0;
    bt_write_response(entry, &response);
    bt_buffer_append(entry, &output_size, sizeof output_size);
    struct bt_hash checksum = bt_hash_more(key, bt_buffer_span(entry));
    bt_buffer_append(entry, &checksum, sizeof checksum);
}

bool bt_cache_read(const char *path, struct bt_hash key, struct bt_buffer *storage,
                   struct bt_response *response)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;

    struct stat file;
    bool found = fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && bt_is_private(&file) &&
                 bt_read_descriptor(fd, size_limit(), storage) &&
                 decode(bt_buffer_span(storage), key, response);
    if (found && time(NULL) - file.st_mtime > TOUCH_AFTER_SECONDS)
        futimens(fd, NULL);
    close(fd);
    return found;
}

static bool replace_file(const char *path, struct bt_span contents)
{
    struct bt_buffer draft = {0};
    bt_buffer_printf(&draft, "%s.XXXXXX", path);
    int fd = draft.failed ? -1 : mkostemp(draft.data, O_CLOEXEC);
    bool done = fd >= 0 && bt_write_descriptor(fd, contents);
    if (fd >= 0) {
        done = close(fd) == 0 && done && rename(draft.data, path) == 0;
        if (!done)
            unlink(draft.data);
    }
    bt_buffer_free(&draft);
    return done;
}

bool bt_cache_write(const char *path, struct bt_hash key, const struct bt_response *response)
{
    struct bt_buffer entry = {0};
    encode(&entry, key, *response);

    /* Processes share no count of the cache's size. Instead each entry's key draws a lot, weighted
     * by its size, for who measures the directory. */
    uint64_t limit = size_limit();
    bool fits = !entry.failed && entry.size <= limit / 4;
    if (fits && key.low % (limit / SWEEPS_FOR_EACH_FILLING) < entry.size)
        bt_cache_evict(limit / 4 * 3);

    bool written = fits && replace_file(path, bt_buffer_span(&entry));
    bt_buffer_free(&entry);
    return written;
}

bool bt_cache_has(const char *path)
{
    return access(path, F_OK) == 0;
}

/* Its name has the form of a draft's, so it is evicted too. */
static bool locate_mark(const char *entry, char mark[PATH_MAX])
{
    return snprintf(mark, PATH_MAX, "%s.wanted", entry) < PATH_MAX;
}

bool bt_cache_is_wanted(const char *path)
{
    char mark[PATH_MAX];
    return locate_mark(path, mark) && bt_cache_has(mark);
}

void bt_cache_set_wanted(const char *path, bool is_wanted)
{
    char mark[PATH_MAX];
    if (!locate_mark(path, mark))
        return;
    if (is_wanted)
        replace_file(mark, (struct bt_span){"", 0});
    else
        unlink(mark);
}

void bt_cache_keep_source(struct bt_span source, struct bt_buffer *path)
{
    bool has_cache = source.size < size_limit() / 4 && bt_cache_locate(bt_hash(source), path);
    bt_buffer_printf(path, ".source"); /* the form of a draft's name, so it is evicted too */
    if (!has_cache || path->failed || !replace_file(path->data, source))
        bt_buffer_free(path);
}
