#include "devices/cuda/exclusive.h"

#include "os/affinity.h"
#include "os/thread.h"

static void start_if_idle(struct bt_exclusive *exclusive)
{
    if (exclusive->jobs.last && exclusive->launches == 0) {
        exclusive->is_running = true;
        pthread_cond_signal(&exclusive->changed);
    }
}

static struct bt_exclusive_job *pop(struct bt_fifo *jobs)
{
    struct bt_chain *chain = bt_fifo_pop(jobs);
    return chain ? BT_CONTAINER_OF(chain, struct bt_exclusive_job, chain) : NULL;
}

static void run_jobs(void *argument)
{
    for (struct bt_exclusive *exclusive = argument;;) {
        struct bt_fifo done = {0};
        struct bt_exclusive_job *job;
        pthread_mutex_lock(&exclusive->lock);
        while (!exclusive->is_running)
            pthread_cond_wait(&exclusive->changed, &exclusive->lock);
        while ((job = pop(&exclusive->jobs))) {
            pthread_mutex_unlock(&exclusive->lock);
            job->run(job);
            bt_fifo_push(&done, &job->chain);
            pthread_mutex_lock(&exclusive->lock);
        }
        exclusive->is_running = exclusive->is_awaited = false;
        pthread_mutex_unlock(&exclusive->lock);
        while ((job = pop(&done)))
            job->finish(job);
    }
}

bool bt_exclusive_start(struct bt_exclusive *exclusive)
{
    *exclusive = (struct bt_exclusive){.lock = PTHREAD_MUTEX_INITIALIZER,
                                       .changed = PTHREAD_COND_INITIALIZER};
    return bt_thread_start(BT_THREAD_PREFIX "loader", 0, run_jobs, exclusive);
}

void bt_exclusive_add(struct bt_exclusive *exclusive, struct bt_exclusive_job *job)
{
    pthread_mutex_lock(&exclusive->lock);
    bt_fifo_push(&exclusive->jobs, &job->chain);
    exclusive->is_awaited |= job->is_awaited;
    start_if_idle(exclusive);
    pthread_mutex_unlock(&exclusive->lock);
}

bool bt_exclusive_admit_launch(struct bt_exclusive *exclusive, bool has_another, bool can_wait)
{
    pthread_mutex_lock(&exclusive->lock);
    bool gives_way = has_another || (can_wait && exclusive->is_awaited);
    bool admits = !exclusive->is_running && !(exclusive->jobs.last && gives_way);
    exclusive->launches += admits;
    pthread_mutex_unlock(&exclusive->lock);
    return admits;
}

void bt_exclusive_retire_launch(struct bt_exclusive *exclusive)
{
    pthread_mutex_lock(&exclusive->lock);
    exclusive->launches--;
    start_if_idle(exclusive);
    pthread_mutex_unlock(&exclusive->lock);
}

bool bt_exclusive_is_idle(struct bt_exclusive *exclusive)
{
    pthread_mutex_lock(&exclusive->lock);
    bool is_idle = exclusive->launches == 0;
    pthread_mutex_unlock(&exclusive->lock);
    return is_idle;
}
