#include "rig.h"

#include <pthread.h>

RIG_SUITE(locks);

enum { THREADS = 8, ROUNDS = 20000 };

static struct bt_lock lock;
static unsigned count;

static void *count_under_lock(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        bt_lock(&lock);
        unsigned before = count;
        if (i % 64 == 0)
            sched_yield();
        count = before + 1;
        bt_unlock(&lock);
    }
    return unused;
}

Test(locks, one_thread_at_a_time_holds_one)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, count_under_lock, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    cr_assert_eq(count, THREADS * ROUNDS);
}

Test(locks, a_sleeper_that_an_unlock_has_missed_still_gets_its_turn)
{
    pthread_t thread;
    bt_lock(&lock);
    pthread_create(&thread, NULL, count_under_lock, NULL);
    AWAIT(lock.word == BT_CONTENDED);
    nap();
    lock.word = BT_UNLOCKED;
    pthread_join(thread, NULL);
    cr_assert_eq(count, ROUNDS);
}
