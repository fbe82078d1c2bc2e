#include "devices/cpu/code/history.h"

#include "devices/compiler/cache.h"
#include "util/atomic.h"

enum history { UNKNOWN, NONE, CACHED, WANTED_BEFORE, WANTED_NOW };

static enum history look_up(const struct bt_code_variant *variant)
{
    struct bt_buffer path = {0};
    enum history found = !bt_locate_variant(variant, &path) ? NONE
                         : bt_cache_has(path.data)          ? CACHED
                         : bt_cache_is_wanted(path.data)    ? WANTED_BEFORE
                                                            : NONE;
    bt_buffer_free(&path);
    return found;
}

bool bt_was_hot(struct bt_code_variant *specialised)
{
    if (BT_LOAD_RELAXED(&specialised->history) == UNKNOWN)
        atomic_compare_exchange_strong(&specialised->history, &(int){UNKNOWN},
                                       look_up(specialised));
    enum history history = BT_LOAD_RELAXED(&specialised->history);
    return history == CACHED || history == WANTED_BEFORE;
}

static void set_wanted(const struct bt_code_variant *variant, bool is_wanted)
{
    struct bt_buffer path = {0};
    if (bt_locate_variant(variant, &path))
        bt_cache_set_wanted(path.data, is_wanted);
    bt_buffer_free(&path);
}

void bt_note_hot(struct bt_code_variant *specialised)
{
    if (atomic_compare_exchange_strong(&specialised->history, &(int){NONE}, WANTED_NOW))
        set_wanted(specialised, true);
}

void bt_note_generated(struct bt_code_variant *variant, bool succeeded)
{
    enum history history = atomic_exchange(&variant->history, succeeded ? CACHED : NONE);
    if (history == WANTED_BEFORE || history == WANTED_NOW)
        set_wanted(variant, false);
}
