/* The record of which memories are current, against a model that has an entry for each byte. */
#include "core/memory/residency.h"

#include "support/support.h"

TestSuite(residency, .timeout = 60);

Test(residency, random_changes_match_the_model_in_the_fewest_extents)
{
    enum { SIZE = 50 };
    struct bt_residency residency;
    bt_memory_set model[SIZE] = {0};
    cr_assert(bt_residency_init(&residency, SIZE, 0));

    for (uint64_t round = 0, seed = 1; round < 20000; round++) {
        size_t start = next_random(&seed) % SIZE;
        size_t end =
            start + 1 + next_random(&seed) % (round % 4 ? BT_MIN(3, SIZE - start) : SIZE - start);
        bt_memory_set added = next_random(&seed) % 4, removed = next_random(&seed) % 4;
        cr_assert(bt_residency_reserve(&residency, 1));
        bt_residency_change(&residency, start, end, added, removed);

        size_t extents = 0, wrong = 0;
        for (size_t i = 0; i < SIZE; i++) {
            bt_memory_set changed = (model[i] & ~removed) | added;
            if (i >= start && i < end && changed)
                model[i] = changed;
            extents += i == 0 || model[i] != model[i - 1];
            wrong += bt_residency_at(&residency, i).holders != model[i];
        }
        if (wrong || extents != residency.count)
            cr_assert_fail("round %d", (int)round);
    }
    bt_residency_free(&residency);
}
