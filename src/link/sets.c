/* The fallback's event sets. */
#include "link/fallback.h"
#include "link/watch.h"

#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const char set_tag;

struct _cl_event_set_ext {
    const void *dispatch; /* the platform's, so that calls find their way here */
    const char *tag;      /* tells a set from the platform's own objects */
    atomic_uint references;
    int fd; /* counts 1 exactly while `ready` has members */

    /* Under the lock. Each member is in the tree, and in one of the rings. */
    void *tree;
    struct bt_link waiting, ready;
    cl_uint size;
    pthread_cond_t has_ready;
};

/* Retains its event. A cancel of the set holds it too, since that works without the lock. */
struct member {
    cl_event event; /* first, as the key */
    void *user_data;
    cl_event_set_ext set;
    atomic_uint holders;
    struct watcher watcher;
    struct bt_link link;
};

static bool is_set(cl_event_set_ext set)
{
    return set->tag == &set_tag;
}

/* ---- Members ---- */

static struct member *member_at(struct bt_link *link)
{
    return BT_CONTAINER_OF(link, struct member, link);
}

static void let_go(struct member *member)
{
    if (--member->holders == 0) {
        clReleaseEvent(member->event);
        free(member);
    }
}

static void become_ready(struct watcher *watcher)
{
    struct member *member = BT_CONTAINER_OF(watcher, struct member, watcher);
    cl_event_set_ext set = member->set;
    if (!bt_ring_first(&set->ready))
        eventfd_write(set->fd, 1);
    bt_ring_remove(&member->link);
    bt_ring_append(&set->ready, &member->link);
    pthread_cond_signal(&set->has_ready);
}

/* With the lock. */
static cl_int put_in(cl_event_set_ext set, struct member *member)
{
    struct member **found = tsearch(member, &set->tree, compare_events);
    if (!found || *found != member) {
        unwatch(&member->watcher);
        return found ? CL_INVALID_OPERATION : CL_OUT_OF_HOST_MEMORY;
    }
    set->size++;
    bt_ring_append(&set->waiting, &member->link);
    on_end(&member->watcher, become_ready);
    return CL_SUCCESS;
}

/* With the lock. The caller lets go of the member, without it. */
static void take_out(cl_event_set_ext set, struct member *member)
{
    unwatch(&member->watcher);
    tdelete(member, &set->tree, compare_events);
    bt_ring_remove(&member->link);
    set->size--;
    if (member->watcher.status <= CL_COMPLETE && !bt_ring_first(&set->ready))
        eventfd_read(set->fd, &(eventfd_t){0});
}

cl_int add_to_set(cl_event_set_ext set, cl_event event, void *user_data)
{
    cl_int err = is_set(set) ? check_events(set, 1, &event) : CL_INVALID_EVENT_SET_EXT;
    if (err != CL_SUCCESS)
        return err;
    struct member *member = malloc(sizeof *member);
    if (!member)
        return CL_OUT_OF_HOST_MEMORY;
    *member = (struct member){.event = event, .user_data = user_data, .set = set, .holders = 1};
    clRetainEvent(event);

    err = watch(&member->watcher, event);
    if (err == CL_SUCCESS) {
        lock();
        err = put_in(set, member);
        unlock();
    }
    if (err != CL_SUCCESS)
        let_go(member);
    return err;
}

cl_int remove_from_set(cl_event_set_ext set, cl_event event)
{
    cl_int err = is_set(set) ? check_events(set, 1, &event) : CL_INVALID_EVENT_SET_EXT;
    if (err != CL_SUCCESS)
        return err;

    lock();
    struct member **found = tfind(&event, &set->tree, compare_events);
    struct member *member = found ? *found : NULL;
    if (member)
        take_out(set, member);
    unlock();
    if (!member)
        return CL_INVALID_VALUE;
    let_go(member);
    return CL_SUCCESS;
}

static cl_uint hold_members(struct bt_link *ring, struct member **held)
{
    cl_uint count = 0;
    for (struct bt_link *link = ring->next; link != ring; link = link->next) {
        held[count] = member_at(link);
        held[count++]->holders++;
    }
    return count;
}

cl_int cancel_set(cl_event_set_ext set)
{
    if (!is_set(set))
        return CL_INVALID_EVENT_SET_EXT;

    lock();
    struct member **held = calloc(set->size + 1, sizeof *held);
    cl_uint count = 0;
    if (held) {
        count += hold_members(&set->waiting, held);
        count += hold_members(&set->ready, held + count);
    }
    unlock();

    cl_int err = held ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++)
        err = check_cancellable(1, &held[i]->event);
    for (cl_uint i = 0; i < count; i++) {
        if (err == CL_SUCCESS)
            cancel_event(held[i]->event);
        let_go(held[i]);
    }
    free(held);
    return err;
}

/* ---- Sets ---- */

cl_event_set_ext create_set(cl_platform_id platform, cl_int *errcode_ret)
{
    size_t size;
    if (clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &size) != CL_SUCCESS)
        return made(NULL, CL_INVALID_PLATFORM, errcode_ret);
    cl_event_set_ext set = malloc(sizeof *set);
    if (!set)
        return made(NULL, CL_OUT_OF_HOST_MEMORY, errcode_ret);

    *set = (struct _cl_event_set_ext){.dispatch = dispatch_of(platform),
                                      .tag = &set_tag,
                                      .references = 1,
                                      .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (set->fd < 0) {
        free(set);
        return made(NULL, CL_OUT_OF_RESOURCES, errcode_ret);
    }
    init_condition(&set->has_ready);
    bt_ring_init(&set->waiting);
    bt_ring_init(&set->ready);
    return made(set, CL_SUCCESS, errcode_ret);
}

cl_int retain_set(cl_event_set_ext set)
{
    if (!is_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    set->references++;
    return CL_SUCCESS;
}

cl_int release_set(cl_event_set_ext set)
{
    if (!is_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    if (--set->references)
        return CL_SUCCESS;

    lock();
    while (set->size) {
        struct bt_link *ready = bt_ring_first(&set->ready);
        struct member *member = member_at(ready ? ready : set->waiting.next);
        take_out(set, member);
        unlock();
        let_go(member);
        lock();
    }
    unlock();
    close(set->fd);
    pthread_cond_destroy(&set->has_ready);
    free(set);
    return CL_SUCCESS;
}

/* Delivers the oldest ready member, if there is one by the deadline. */
static bool deliver(cl_event_set_ext set, uint64_t deadline, cl_event_completion_ext *completion)
{
    lock();
    while (!bt_ring_first(&set->ready) && sleep_until(&set->has_ready, deadline))
        continue;
    struct bt_link *first = bt_ring_first(&set->ready);
    if (first)
        take_out(set, member_at(first));
    unlock();
    if (!first)
        return false;

    struct member *member = member_at(first);
    *completion =
        (cl_event_completion_ext){member->event, member->user_data, member->watcher.status};
    clRetainEvent(member->event);
    let_go(member);
    return true;
}

cl_int wait_for_set(cl_event_set_ext set, cl_ulong timeout_ns, cl_uint max_completions,
                    cl_event_completion_ext *completions, cl_uint *count_ret)
{
    if (!is_set(set))
        return CL_INVALID_EVENT_SET_EXT;
    if (!max_completions || !completions || !count_ret)
        return CL_INVALID_VALUE;

    retain_set(set); /* it outlives a last release during the wait */
    uint64_t deadline = deadline_in(timeout_ns);
    cl_uint count = 0;
    while (count < max_completions && deliver(set, count ? 0 : deadline, &completions[count]))
        count++;
    release_set(set);
    *count_ret = count;
    return count ? CL_SUCCESS : CL_TIMEOUT_EXT;
}

cl_int get_set_info(cl_event_set_ext set, cl_event_set_info_ext name, size_t size, void *value,
                    size_t *size_ret)
{
    if (!is_set(set))
        return CL_INVALID_EVENT_SET_EXT;

    cl_uint answer; /* an int has the same bytes */
    switch (name) {
    case CL_EVENT_SET_FD_EXT: answer = set->fd; break;
    case CL_EVENT_SET_REFERENCE_COUNT_EXT: answer = set->references; break;
    case CL_EVENT_SET_SIZE_EXT:
        lock();
        answer = set->size;
        unlock();
        break;
    default: return CL_INVALID_VALUE;
    }
    if (value && size < sizeof answer)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &answer, sizeof answer);
    if (size_ret)
        *size_ret = sizeof answer;
    return CL_SUCCESS;
}
