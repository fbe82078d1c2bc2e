/* The fallback's clWaitForAnyEvent. */
#include "link/fallback.h"
#include "link/watch.h"

#include <stdlib.h>

struct waker {
    struct watcher watcher;
    struct sleeper {
        pthread_cond_t woken;
        bool has_seen_end;
    } *sleeper;
};

static void wake(struct watcher *watcher)
{
    struct sleeper *sleeper = BT_CONTAINER_OF(watcher, struct waker, watcher)->sleeper;
    sleeper->has_seen_end = true;
    pthread_cond_signal(&sleeper->woken);
}

/* Succeeds at the deadline too. */
static cl_int sleep_until_any_ends(cl_uint count, const cl_event *events, uint64_t deadline)
{
    struct waker *wakers = calloc(count, sizeof *wakers);
    if (!wakers)
        return CL_OUT_OF_HOST_MEMORY;

    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++)
        err = watch(&wakers[i].watcher, events[i]);

    struct sleeper sleeper = {0};
    init_condition(&sleeper.woken);
    lock();
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++) {
        wakers[i].sleeper = &sleeper;
        on_end(&wakers[i].watcher, wake);
    }
    while (err == CL_SUCCESS && !sleeper.has_seen_end && sleep_until(&sleeper.woken, deadline))
        continue;
    for (cl_uint i = 0; i < count; i++)
        unwatch(&wakers[i].watcher);
    unlock();

    pthread_cond_destroy(&sleeper.woken);
    free(wakers);
    return err;
}

static bool find_ended(cl_uint count, const cl_event *events, cl_uint *index_ret)
{
    for (cl_uint i = 0; i < count; i++) {
        if (status_of(events[i]) <= CL_COMPLETE) {
            if (index_ret)
                *index_ret = i;
            return true;
        }
    }
    return false;
}

cl_int wait_for_any_event(cl_uint count, const cl_event *events, cl_ulong timeout_ns,
                          cl_uint *index_ret)
{
    uint64_t deadline = deadline_in(timeout_ns);
    cl_int err = check_events(events[0], count, events);
    while (err == CL_SUCCESS && !find_ended(count, events, index_ret)) {
        if (now() < deadline) {
            err = sleep_until_any_ends(count, events, deadline);
        } else {
            for (cl_uint i = 0; i < count; i++)
                flush_queue_of(events[i]); /* or a loop that only polls would never end */
            err = CL_TIMEOUT_EXT;
        }
    }
    return err;
}
