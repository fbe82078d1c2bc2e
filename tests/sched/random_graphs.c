/* Seeded random graphs, held against the model: step by step, where it predicts every status, and
 * under races, where it says which outcomes are allowed. */
#include "model.h"
#include "rig.h"

#include <pthread.h>

SCHED_SUITE(random_graphs);

enum { STEPWISE_SEEDS = 150, RACING_SEEDS = 400, MEDDLERS = 3 };

#define CHECK(condition, event)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("seed %d, event %d: %s", trial.seed, event, #condition);                \
    } while (0)

static struct trial {
    int seed;
    uint64_t random;
    struct model model;

    cl_context context;
    atomic_bool context_destroyed;
    cl_command_queue queues[QUEUES], side_queue;
    cl_mem buffer;
    cl_event_set_ext set;

    atomic_int published; /* events that other threads may touch */
    atomic_bool complete; /* there will be no more */
    cl_event events[MAX_EVENTS];
    _Atomic uint64_t asked_to_cancel, asked_to_fail;
    atomic_int queues_cancelled;

    atomic_int runs[MAX_EVENTS];
    _Atomic uint64_t ended_before[MAX_EVENTS]; /* what had ended when it ran */
    struct calls calls[MAX_EVENTS];
} trial;

static unsigned below(uint64_t *random, unsigned bound)
{
    return next_random(random) % bound;
}

static uint64_t some_of(uint64_t *random, int count, int most)
{
    uint64_t mask = 0;
    for (int left = count ? (int)below(random, most + 1) : 0; left > 0; left--)
        mask |= BIT(count - 1 - below(random, BT_MIN(count, 12)));
    return mask;
}

static cl_uint list_of(uint64_t mask, cl_event *list)
{
    cl_uint count = 0;
    for (int i = 0; i < MAX_EVENTS; i++)
        if (mask & BIT(i))
            list[count++] = trial.events[i];
    return count;
}

/* ---- Building ---- */

/* A device that keeps order goes on before the host has heard of an end. */
static bool is_over(int event)
{
    return clWaitForAnyEvent(1, &trial.events[event], 0, NULL) == CL_SUCCESS ||
           (is_on_test_device() && trial.runs[event]);
}

static void CL_CALLBACK witness(void *arguments)
{
    int self = *(int *)arguments;
    for (int i = 0; i < self; i++)
        if (is_over(i))
            trial.ended_before[self] |= BIT(i);
    if (self % 5 == 0)
        sched_yield();
    trial.runs[self]++;
}

static cl_event make_event(int index)
{
    const struct model_event *plan = &trial.model.events[index];
    cl_command_queue queue = trial.queues[plan->queue];
    cl_event list[MAX_EVENTS], event = NULL;
    cl_uint count = list_of(plan->waits, list);
    const cl_event *waits = count ? list : NULL;
    switch (plan->kind) {
    case WORK:
        CL_OK(clEnqueueNativeKernel(queue, witness, &index, sizeof index, 0, NULL, NULL, count,
                                    waits, &event));
        break;
    case UNMAP: {
        void *mapped = clEnqueueMapBuffer(trial.side_queue, trial.buffer, CL_TRUE, CL_MAP_READ, 0,
                                          4, NO_EVENTS, NULL, NULL);
        CL_OK(clEnqueueUnmapMemObject(queue, trial.buffer, mapped, count, waits, &event));
        break;
    }
    case MARKER: CL_OK(clEnqueueMarkerWithWaitList(queue, count, waits, &event)); break;
    case BARRIER: CL_OK(clEnqueueBarrierWithWaitList(queue, count, waits, &event)); break;
    case SETTLED: return CL_MAKE(clCreateSettledEvent, trial.context, count, list);
    case USER: return CL_MAKE(clCreateUserEvent, trial.context);
    case SHORT_TIMER:
        return CL_MAKE(clCreateTimerEvent, trial.context, 0, below(&trial.random, 100000));
    case LONG_TIMER: return CL_MAKE(clCreateTimerEvent, trial.context, 0, HOUR);
    }
    return event;
}

static void add_random_event(void)
{
    static const enum kind kinds[] = {WORK, WORK,        WORK,       WORK,   WORK,    WORK,
                                      WORK, WORK,        UNMAP,      MARKER, BARRIER, USER,
                                      USER, SHORT_TIMER, LONG_TIMER, SETTLED};
    enum kind kind = kinds[below(&trial.random, BT_COUNT(kinds))];
    uint64_t waits =
        is_command(kind) || kind == SETTLED ? some_of(&trial.random, trial.model.count, 2) : 0;
    kind = kind == SETTLED && !waits ? USER : kind;
    int index = model_add(&trial.model, kind, (int)below(&trial.random, QUEUES), waits);
    trial.events[index] = make_event(index);
    record_calls(trial.events[index], CL_COMPLETE, &trial.calls[index]);
    CL_OK(clAddToEventSet(trial.set, trial.events[index], &trial.events[index]));
    trial.published++;
}

static void begin_trial(int seed)
{
    trial = (struct trial){.seed = seed, .random = seed};
    trial.context = make_watched_context(&trial.context_destroyed);
    for (int i = 0; i < QUEUES; i++)
        trial.queues[i] =
            CL_MAKE(clCreateCommandQueue, trial.context, cl.devices[i / 2 % cl.device_count],
                    is_in_order(i) ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    trial.side_queue = CL_MAKE(clCreateCommandQueue, trial.context, cl.device, 0);
    trial.buffer = CL_MAKE(clCreateBuffer, trial.context, 0, 4, NULL);
    trial.set = CL_MAKE(clCreateEventSet, cl.platform);
}

/* ---- What holds however the races went ---- */

static void check_work(int index)
{
    const struct model_event *event = &trial.model.events[index];
    CHECK(trial.runs[index] == (event->status == CL_COMPLETE), index);
    if (trial.runs[index])
        CHECK(!((model_ancestors(&trial.model, index) | event->waits) & ~trial.ended_before[index]),
              index);
}

static void check_each_ended_once(void)
{
    uint64_t delivered = 0;
    for (int i = 0; i < trial.model.count; i++) {
        cl_event_completion_ext got;
        CL_OK(clWaitForEventSet(trial.set, CL_WAIT_FOREVER_EXT, 1, &got, &(cl_uint){0}));
        int index = (int)((cl_event *)got.user_data - trial.events);
        CHECK(!(delivered & BIT(index)) && got.status == trial.model.events[index].status, index);
        delivered |= BIT(index);
        CL_OK(clReleaseEvent(got.event));
    }
}

static void end_trial(void)
{
    for (int i = 0; i < QUEUES; i++) {
        CL_OK(clFinish(trial.queues[i]));
        CL_OK(clReleaseCommandQueue(trial.queues[i]));
    }
    check_each_ended_once();
    CL_OK(clReleaseEventSet(trial.set));
    CL_OK(clReleaseCommandQueue(trial.side_queue));
    CL_OK(clReleaseMemObject(trial.buffer));
    CL_OK(clReleaseContext(trial.context));
    for (int i = 0; i < trial.model.count; i++)
        CL_OK(clReleaseEvent(trial.events[i]));

    /* Every event, queue and buffer holds the context, so nothing has leaked once it has gone. */
    AWAIT(trial.context_destroyed);
    for (int i = 0; i < trial.model.count; i++) {
        CHECK(trial.calls[i].count == 1 && trial.calls[i].status == trial.model.events[i].status,
              i);
        if (trial.model.events[i].kind == WORK)
            check_work(i);
    }
}

/* ---- Step by step ---- */

static void compare_with_model(void)
{
    model_run(&trial.model);
    for (int i = 0; i < trial.model.count; i++)
        if (trial.model.events[i].status != PENDING)
            CHECK(final_status(trial.events[i]) == trial.model.events[i].status, i);
    for (int i = 0; i < trial.model.count; i++)
        if (trial.model.events[i].status == PENDING)
            CHECK(status_of(trial.events[i]) == PENDING, i);
}

static void take_random_step(void)
{
    int index = trial.model.count - 1 - (int)below(&trial.random, BT_MIN(trial.model.count, 8));
    struct model_event *event = &trial.model.events[index];
    uint64_t mask =
        some_of(&trial.random, trial.model.count, 2) | BIT(below(&trial.random, trial.model.count));
    cl_event list[MAX_EVENTS];
    cl_uint count = list_of(mask, list);
    unsigned choice = below(&trial.random, 20);

    if (event->kind == USER && event->status == PENDING && choice < 5) {
        CL_OK(clCancelEventsOn(count, list, trial.events[index]));
        event->targets |= mask;
    } else if (event->kind == USER && choice < 8 && index % 2) {
        int queue = (int)below(&trial.random, QUEUES);
        CL_OK(clSetCommandQueueCancelTrigger(trial.queues[queue], trial.events[index]));
        model_set_trigger(&trial.model, queue, BIT(index));
    } else if (event->kind == USER && event->status == PENDING) {
        cl_int status = choice < 9 ? -5 : CL_COMPLETE;
        CL_OK(clSetUserEventStatus(trial.events[index], status));
        model_end(&trial.model, index, status);
    } else if (choice < 4) {
        CL_OK(clCancelEvents(count, list));
        model_cancel(&trial.model, mask);
    } else if (choice == 4) {
        CL_OK(clCancelCommandQueue(trial.queues[event->queue]));
        model_cancel_queue(&trial.model, event->queue);
    } else if (choice < 8) {
        CL_OK(clSetCommandQueueCancelTrigger(trial.queues[event->queue], NULL));
        model_set_trigger(&trial.model, event->queue, 0);
    }
}

Test(random_graphs, match_the_model_after_every_step)
{
    for (int seed = 1; seed <= STEPWISE_SEEDS; seed++) {
        begin_trial(seed);
        while (trial.model.count < MAX_EVENTS) {
            add_random_event();
            compare_with_model();
            take_random_step();
            compare_with_model();
        }
        for (int i = MAX_EVENTS - 1; i >= 0; i--) {
            if (!is_command(trial.model.events[i].kind)) {
                CL_OK(clCancelEvent(trial.events[i]));
                model_cancel(&trial.model, BIT(i));
                compare_with_model();
            }
        }
        end_trial();
    }
}

/* ---- Racing ---- */

static void meddle_once(uint64_t *random, int count)
{
    cl_event list[MAX_EVENTS];
    int index = (int)below(random, count);
    uint64_t mask = some_of(random, count, 1) | BIT(count - 1);
    unsigned choice = below(random, 40);
    if (choice == 0) {
        trial.queues_cancelled |= 1 << index % QUEUES;
        clCancelCommandQueue(trial.queues[index % QUEUES]);
    } else if (choice < 4) {
        trial.asked_to_cancel |= mask;
        clCancelEvents(list_of(mask, list), list);
    } else if (choice < 6) {
        trial.asked_to_cancel |= mask;
        clCancelEventsOn(list_of(mask, list), list, trial.events[index]);
    } else if (choice < 8) {
        trial.queues_cancelled |= 1 << count % QUEUES;
        clSetCommandQueueCancelTrigger(trial.queues[count % QUEUES],
                                       choice == 6 ? trial.events[index] : NULL);
    } else if (choice < 12) {
        trial.asked_to_fail |= BIT(index);
        clSetUserEventStatus(trial.events[index], -5);
    } else {
        clSetUserEventStatus(trial.events[index], CL_COMPLETE);
    }
}

static void *meddle(void *seed)
{
    uint64_t random = (uintptr_t)seed;
    for (int left = 25; left > 0 && !trial.complete; sched_yield()) {
        int count = trial.published;
        if (count) {
            meddle_once(&random, count);
            left--;
        }
    }
    return NULL;
}

static bool is_allowed(int index)
{
    const struct model_event *event = &trial.model.events[index];
    if (event->status == CL_COMPLETE)
        return event->kind != LONG_TIMER &&
               model_inheritance(&trial.model, index, UINT64_MAX) == CL_COMPLETE;
    if (event->kind == SETTLED)
        return false;
    for (int i = 0; i < index; i++)
        if (model_inheritance(&trial.model, index, BIT(i)) == event->status)
            return true;
    if (event->status != CL_CANCELLED_EXT)
        return event->kind == USER && event->status == -5 && trial.asked_to_fail & BIT(index);
    return event->kind != UNMAP &&
           (trial.asked_to_cancel & BIT(index) ||
            (is_command(event->kind) && trial.queues_cancelled >> event->queue & 1));
}

static void set_remaining_user_events(void)
{
    for (int i = 0; i < MAX_EVENTS; i++) {
        if (trial.model.events[i].kind == USER)
            clSetUserEventStatus(trial.events[i], CL_COMPLETE);
        if (trial.model.events[i].kind == LONG_TIMER) {
            trial.asked_to_cancel |= BIT(i);
            CL_OK(clCancelEvent(trial.events[i]));
        }
    }
}

Test(random_graphs, end_as_the_model_allows_while_threads_cancel_and_fail_them)
{
    for (int seed = 1; seed <= RACING_SEEDS; seed++) {
        begin_trial(seed);
        pthread_t meddlers[MEDDLERS];
        for (uintptr_t i = 0; i < MEDDLERS; i++)
            pthread_create(&meddlers[i], NULL, meddle, (void *)((uintptr_t)seed * MEDDLERS + i));
        while (trial.model.count < MAX_EVENTS)
            add_random_event();
        set_remaining_user_events();
        for (int i = 0; i < MAX_EVENTS; i++)
            trial.model.events[i].status = final_status(trial.events[i]);
        trial.complete = true;
        for (int i = 0; i < MEDDLERS; i++)
            pthread_join(meddlers[i], NULL);
        for (int i = 0; i < MAX_EVENTS; i++)
            CHECK(is_allowed(i), i);
        end_trial();
    }
}
