/* What checked code and the library tell each other. Like kernel.h, it is private to one build.
 * docs/internals/checking.md explains the checks. */
#pragma once

#include "abi/groups.h"

#include <stdint.h>

/* ---- Arguments ---- */

/* What a pointer may reach: an object of `size` bytes, into which it points at `offset`. */
struct bt_pointer_extent {
    uint64_t offset, size;
    uint64_t writable; /* `size`, or 0 */
};

/* Memory that is in no object, but may be the host's, is taken for one that starts after NULL. */
enum { BT_NULL_PAGE = 4096 };
#define BT_ALL_MEMORY ((uint64_t)1 << 57)

/* This follows the arguments of a checked kernel, whose code takes each word for one more. */
struct bt_check_args {
    void *context;                      /* the library's */
    struct bt_pointer_extent extents[]; /* of each pointer and image */
};

/* ---- Faults ---- */

enum bt_fault_kind {
    BT_FAULT_ACCESS,
    BT_FAULT_TEXEL,
    BT_FAULT_BARRIER,
    BT_FAULT_RACE,
    BT_FAULT_KIND_MASK = 3,

    BT_FAULT_WRITES = 1 << 2,
    BT_FAULT_IS_ATOMIC = 1 << 3,
    BT_FAULT_IS_READ_ONLY = 1 << 4, /* of an image */
    BT_FAULT_DETAIL_SHIFT = 8, /* of an access's alignment, or an image's number of coordinates */
};

/* An object is a note with its name, or one of these. */
enum {
    BT_NO_OBJECT = 0,
    BT_OBJECT_ALLOCATION = 1 << 30,
    BT_OBJECT_ARGUMENT, /* the first */
};

/* Who made an access: a linear local id, and the note with its line. It is never 0. */
enum { BT_TAG_ITEM = BT_MAX_GROUP_SIZE - 1, BT_TAG_IS_ATOMIC = BT_MAX_GROUP_SIZE };
enum { BT_TAG_PLACE_SHIFT = 13, BT_MAX_NOTES_SIZE = 1 << (32 - BT_TAG_PLACE_SHIFT) };

/* All words, which generated code stores in this order. */
struct bt_kernel_fault {
    /* Strings, one after another, starting with the kernel's name. A note is an offset in them. */
    const char *notes;
    uint64_t kind;
    uint64_t place, object; /* notes; the first is "file:line", or empty */
    uint64_t id[3];
    union {
        struct {
            uint64_t offset, bytes, size, writable;
        } access;
        struct {
            int32_t at[4], size[4];
        } texel;
        struct {
            uint64_t offset, bytes;
            uint32_t tag, writes; /* of the other access */
            uint64_t group;       /* likewise; a linear id */
        } race;
    };
};

enum { BT_FAULT_DETAILS = 4 }; /* the words of that union */

/* ---- What code for the CPU calls ---- */

/* It gets the address in `start`. */
struct bt_found_object {
    uint64_t start, size, writable, object;
};

struct bt_global_access {
    struct bt_kernel_fault race; /* but for the other access, and with this one's group and tag */
    uint64_t address;
    uint64_t value; /* a hash of what it writes */
};

/* Local memory has a 32-bit cell in each of these for every granule. */
enum bt_shadow_plane {
    BT_SHADOW_WRITER,       /* the tag of a write since the last barrier, or 0 */
    BT_SHADOW_READER,       /* likewise, of the first read */
    BT_SHADOW_OTHER_READER, /* of a read by another work-item than that */
    BT_SHADOW_VALUE,        /* a hash of what the last write stored */
    BT_SHADOW_PLANES,
};

/* One thread's, for one chunk of groups. */
struct bt_checks {
    void (*report)(struct bt_checks *checks,
                   const struct bt_kernel_fault *fault); /* does not return */
    void (*find)(struct bt_checks *checks, struct bt_found_object *found);
    void (*note_global_access)(struct bt_checks *checks, struct bt_global_access *access);

    /* Called at the start of a group and after a barrier, where races may follow. */
    void (*begin_interval)(struct bt_checks *checks, const void *nothing);

    uint32_t *shadow[BT_SHADOW_PLANES];
    uint64_t local_bytes; /* that they cover, from the start of scratch memory */
};
