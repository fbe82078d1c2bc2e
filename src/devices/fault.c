#include "devices/fault.h"

#include "util/buffer.h"

#include <inttypes.h>

/* Beyond this, an offset from NULL reads better as an address. */
static const int64_t max_offset_from_null = INT32_MAX;

static const char *verb(bool writes, bool is_atomic)
{
    static const char *const verbs[] = {"read", "write", "atomic read", "atomic write"};
    return verbs[2 * is_atomic + writes];
}

static void say_id(struct bt_buffer *text, const uint64_t id[3])
{
    bt_buffer_printf(text, "work-item (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", id[0], id[1],
                     id[2]);
}

static void say_action(struct bt_buffer *text, const struct bt_kernel_fault *fault)
{
    bt_buffer_printf(text, "%s of %" PRIu64 " byte%s",
                     verb(fault->kind & BT_FAULT_WRITES, fault->kind & BT_FAULT_IS_ATOMIC),
                     fault->access.bytes, fault->access.bytes == 1 ? "" : "s");
}

static void say_access(struct bt_buffer *text, const struct bt_kernel_fault *fault,
                       const char *object)
{
    say_action(text, fault);
    if (object)
        bt_buffer_printf(text, " at offset %" PRId64 " of %s", (int64_t)fault->access.offset,
                         object);
}

static void say_bad_access(struct bt_buffer *text, const struct bt_kernel_fault *fault,
                           const char *object)
{
    uint64_t offset = fault->access.offset, size = fault->access.size;
    if (size == 0 && (int64_t)offset > max_offset_from_null) {
        say_action(text, fault);
        bt_buffer_printf(text, " at address %#" PRIx64 ", where there is no memory", offset);
    } else if (size == 0) {
        say_access(text, fault, object ? object : "NULL");
        bt_buffer_printf(text, "%s", object ? ", which is NULL" : "");
    } else if (offset > size || fault->access.bytes > size - offset) {
        say_access(text, fault, object ? object : "the host's memory");
        bt_buffer_printf(text, ", which has %" PRIu64, size);
    } else if (fault->access.writable == 0) {
        say_access(text, fault, object);
        bt_buffer_printf(text, ", which is read-only");
    } else {
        bt_buffer_printf(text, "misaligned ");
        say_access(text, fault, object);
        bt_buffer_printf(text, ", not at a multiple of %" PRIu64,
                         fault->kind >> BT_FAULT_DETAIL_SHIFT);
    }
}

static void say_bad_texel(struct bt_buffer *text, const struct bt_kernel_fault *fault,
                          const char *image)
{
    unsigned count = BT_MIN(fault->kind >> BT_FAULT_DETAIL_SHIFT, BT_COUNT(fault->texel.at));
    bt_buffer_printf(text, "%s at ", verb(fault->kind & BT_FAULT_WRITES, false));
    for (unsigned d = 0; d < count; d++)
        bt_buffer_printf(text, "%s%d", d ? ", " : "(", fault->texel.at[d]);
    bt_buffer_printf(text, ") of %s, which ", image ? image : "an image");
    if (fault->kind & BT_FAULT_IS_READ_ONLY) {
        bt_buffer_printf(text, "is read-only");
        return;
    }
    for (unsigned d = 0; d < count; d++)
        bt_buffer_printf(text, "%s%d", d ? " by " : "has ", fault->texel.size[d]);
    bt_buffer_printf(text, " pixels");
}

static void say_race(struct bt_buffer *text, const struct bt_kernel_fault *fault,
                     const struct bt_fault_notes *notes)
{
    say_access(text, fault, notes->object);
    bt_buffer_printf(text, " races with the %s%s%s by ",
                     verb(fault->race.writes, fault->race.tag & BT_TAG_IS_ATOMIC),
                     *notes->other_place ? " at " : "", notes->other_place);
    say_id(text, notes->other_id);
}

char *bt_describe_fault(const struct bt_kernel_fault *fault, const struct bt_fault_notes *notes)
{
    struct bt_buffer text = {0};
    bt_buffer_printf(&text, "%s%skernel %s, ", notes->place, *notes->place ? ": " : "",
                     notes->kernel);
    say_id(&text, fault->id);
    bt_buffer_printf(&text, ": ");
    switch (fault->kind & BT_FAULT_KIND_MASK) {
    case BT_FAULT_ACCESS: say_bad_access(&text, fault, notes->object); break;
    case BT_FAULT_TEXEL: say_bad_texel(&text, fault, notes->object); break;
    case BT_FAULT_RACE: say_race(&text, fault, notes); break;
    default: bt_buffer_printf(&text, "does not reach this barrier, where others of its group wait");
    }
    if (text.failed)
        bt_buffer_free(&text);
    return text.data;
}
