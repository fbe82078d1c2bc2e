#include "devices/compiler/cache_directory.h"

#include "util/log.h"
#include "util/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KEY_DIGITS = 32, DRAFT_SUFFIX = sizeof ".XXXXXX" - 1 };

static char wanted[PATH_MAX]; /* empty if the user has no place for a cache */

static void choose_directory(void)
{
    const char *given = bt_settings()->cache_dir;
    const char *caches = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    int length = 0;
    if (given)
        length = snprintf(wanted, sizeof wanted, "%s", given);
    else if (caches && *caches == '/')
        length = snprintf(wanted, sizeof wanted, "%s/baton", caches);
    else if (home && *home == '/')
        length = snprintf(wanted, sizeof wanted, "%s/.cache/baton", home);
    if (length >= (int)sizeof wanted)
        wanted[0] = '\0';
}

static void make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    mkdir(path, S_IRWXU);
}

bool bt_is_private(const struct stat *file)
{
    return file->st_uid == geteuid() && !(file->st_mode & (S_IWGRP | S_IWOTH));
}

/* Whether no stranger can rename what is in a directory. The user's own group is no stranger: many
 * systems give each user one, and let it write to everything. */
static bool keeps_its_entries(const struct stat *directory)
{
    mode_t strangers = S_IWOTH | (directory->st_gid == getegid() ? 0 : S_IWGRP);
    return (directory->st_uid == 0 || directory->st_uid == geteuid()) &&
           (!(directory->st_mode & strangers) || directory->st_mode & S_ISVTX);
}

static bool is_trusted(char *path)
{
    struct stat directory;
    bool trusted =
        stat(path, &directory) == 0 && S_ISDIR(directory.st_mode) && bt_is_private(&directory);
    for (char *slash = path; trusted && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        trusted = stat(path, &directory) == 0 && keeps_its_entries(&directory);
        *slash = '/';
    }
    return trusted;
}

static void report_unusable(const char *reason)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&reported))
        return;
    if (bt_settings()->cache_dir)
        bt_complain("ignoring BATON_CACHE_DIR=%s: %s", wanted, reason);
    else
        bt_log("not using the cache %s: %s", wanted, reason);
}

bool bt_cache_directory(struct bt_buffer *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_directory);
    if (!wanted[0])
        return false;

    char real[PATH_MAX];
    if (!realpath(wanted, real)) {
        make_directories(memcpy(real, wanted, sizeof real));
        if (!realpath(wanted, real)) {
            if (errno != ENOMEM)
                report_unusable("the directory cannot be made");
            return false;
        }
    }
    if (!is_trusted(real)) {
        report_unusable("it is not a directory that only this user can change");
        return false;
    }
    bt_buffer_printf(path, "%s", real);
    return !path->failed;
}

struct entry {
    struct timespec used;
    uint64_t size;
    char name[KEY_DIGITS + DRAFT_SUFFIX + 1];
};

/* The directory may be one that the user keeps other things in. Drafts count: a process may have
 * died before renaming one. */
static bool is_entry_name(const char *name)
{
    size_t length = strlen(name);
    return strspn(name, "0123456789abcdef") == KEY_DIGITS &&
           (length == KEY_DIGITS ||
            (length == KEY_DIGITS + DRAFT_SUFFIX && name[KEY_DIGITS] == '.'));
}

static int compare_use(const void *a, const void *b)
{
    const struct entry *left = a, *right = b;
    int64_t later = left->used.tv_sec != right->used.tv_sec
                        ? left->used.tv_sec - right->used.tv_sec
                        : left->used.tv_nsec - right->used.tv_nsec;
    return (later > 0) - (later < 0);
}

/* Returns their total size. */
static uint64_t list_entries(DIR *directory, struct bt_buffer *entries)
{
    uint64_t total = 0;
    for (const struct dirent *found; (found = readdir(directory));) {
        struct stat file;
        if (!is_entry_name(found->d_name) ||
            fstatat(dirfd(directory), found->d_name, &file, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        struct entry entry = {.used = file.st_mtim, .size = file.st_size};
        memcpy(entry.name, found->d_name, strlen(found->d_name) + 1);
        bt_buffer_append(entries, &entry, sizeof entry);
        total += entry.size;
    }
    return total;
}

void bt_cache_evict(uint64_t size)
{
    DIR *directory = opendir(wanted);
    if (!directory)
        return;

    struct bt_buffer list = {0};
    uint64_t total = list_entries(directory, &list);
    struct entry *entries = (struct entry *)list.data;
    size_t count = list.size / sizeof *entries;
    if (total > size && !list.failed) {
        qsort(entries, count, sizeof *entries, compare_use);
        for (size_t i = 0; i < count && total > size; i++) {
            unlinkat(dirfd(directory), entries[i].name, 0);
            total -= entries[i].size;
        }
    }
    bt_buffer_free(&list);
    closedir(directory);
}
