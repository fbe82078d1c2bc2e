#include "devices/compiler/background.h"

#include "abi/kernel.h"
#include "os/clock.h"
#include "os/thread.h"

#include <pthread.h>
#include <string.h>

enum { MAX_THREADS = 16 };

/* A guess waits this long, since the application may be about to show what it needs. */
enum { SPECULATION_DELAY = 20 * BT_MILLISECOND };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t urged = PTHREAD_COND_INITIALIZER;
static struct bt_background_task *waiting; /* oldest first */
static unsigned thread_count, resting_count;

/* The running tasks that nobody awaits, among NULLs. Only compared: one may have freed itself. */
static const struct bt_background_task *unhurried[MAX_THREADS];

void bt_lock_programs(void)
{
    pthread_mutex_lock(&lock);
}

void bt_unlock_programs(void)
{
    pthread_mutex_unlock(&lock);
}

void bt_wait_for_programs(pthread_cond_t *changed)
{
    pthread_cond_wait(changed, &lock);
}

static void forget_parents_tasks(void)
{
    waiting = NULL;
    thread_count = resting_count = 0;
    urged = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    memset(unhurried, 0, sizeof unhurried);
    bt_unlock_programs();
}

__attribute__((constructor)) static void set_up(void)
{
    pthread_atfork(bt_lock_programs, bt_unlock_programs, forget_parents_tasks);
}

static unsigned thread_limit;

void bt_background_start(unsigned processors)
{
    thread_limit = BT_MIN(BT_MAX(processors, 2), MAX_THREADS);
}

unsigned bt_background_limit(void)
{
    return thread_limit;
}

/* One thread is kept for what is awaited, which would otherwise queue behind speculation. */
static bool may_start(enum bt_urgency urgency)
{
    unsigned count = 0;
    for (size_t i = 0; i < MAX_THREADS; i++)
        count += unhurried[i] != NULL;
    return urgency == BT_AWAITED || count + 1 < bt_background_limit();
}

static void replace_unhurried(const struct bt_background_task *old,
                              const struct bt_background_task *new)
{
    for (size_t i = 0; i < MAX_THREADS; i++)
        if (unhurried[i] == old) {
            unhurried[i] = new;
            return;
        }
}

static struct bt_background_task *take_most_urgent(void)
{
    for (;;) {
        struct bt_background_task *best = waiting;
        for (struct bt_background_task *task = waiting; task; task = task->next)
            if (task->urgency > best->urgency)
                best = task;
        if (!best || !may_start(best->urgency))
            return NULL;
        if (best->urgency != BT_SPECULATIVE || bt_now() >= best->added + SPECULATION_DELAY) {
            bt_background_withdraw(best);
            return best;
        }
        struct timespec due = bt_timespec(best->added + SPECULATION_DELAY);
        resting_count++;
        pthread_cond_clockwait(&urged, &lock, CLOCK_MONOTONIC, &due);
        resting_count--;
    }
}

static void run_tasks(void *unused)
{
    (void)unused;
    bt_lock_programs();
    for (struct bt_background_task *task; (task = take_most_urgent());) {
        if (task->urgency != BT_AWAITED)
            replace_unhurried(NULL, task);
        bt_unlock_programs();
        task->run(task);
        bt_lock_programs();
        replace_unhurried(task, NULL);
    }
    thread_count--;
    bt_unlock_programs();
}

static void offer_thread(enum bt_urgency urgency)
{
    if (resting_count > 0 && urgency == BT_SPECULATIVE)
        return;
    pthread_cond_broadcast(&urged);
    /* The stack is for the initialisers of program-scope variables. */
    if (thread_count < bt_background_limit() && may_start(urgency) &&
        bt_thread_start("baton-compile", BT_KERNEL_STACK_SIZE + (1 << 20), run_tasks, NULL))
        thread_count++;
}

/* The link that points to `task`, or the last one. */
static struct bt_background_task **find(const struct bt_background_task *task)
{
    struct bt_background_task **link = &waiting;
    while (*link && *link != task)
        link = &(*link)->next;
    return link;
}

bool bt_background_add(struct bt_background_task *task, enum bt_urgency urgency)
{
    offer_thread(urgency);
    if (thread_count == 0)
        return false;

    task->urgency = urgency;
    task->added = bt_now();
    task->next = NULL;
    *find(NULL) = task;
    return true;
}

void bt_background_hurry(struct bt_background_task *task, enum bt_urgency urgency)
{
    if (urgency <= task->urgency)
        return;
    task->urgency = urgency;
    /* While the application waits for one kernel, another processor can start on the next. */
    if (urgency == BT_AWAITED)
        replace_unhurried(task, NULL);
    if (waiting)
        offer_thread(urgency);
}

bool bt_background_withdraw(struct bt_background_task *task)
{
    struct bt_background_task **link = find(task);
    if (!*link)
        return false;
    *link = task->next;
    return true;
}
