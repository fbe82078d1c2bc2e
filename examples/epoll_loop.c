/* A plain epoll loop that keeps a simulation stepping, takes snapshots on a timer that does not
 * drift, and is interrupted by another thread through a user event. All three kinds of event
 * arrive through one descriptor, beside which the loop could watch any others.
 *
 * All but the cancel works on any vendor's platform. */
#include "common.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/epoll.h>

enum { CELLS = 1 << 16, SNAPSHOTS = 10 };
#define PERIOD (20 * MILLISECOND)

static const char source[] =
    "kernel void advance(global uint *cells) { cells[get_global_id(0)]++; }";

static cl_command_queue queue;
static cl_kernel advance;
static cl_mem cells;
static cl_event_set_ext set;

static uint64_t start;
static cl_uint steps, ticks, snapshots;
static sem_t enough_snapshots;
static bool interrupted;

/* The user data of each event in the set. */
struct handler {
    void (*run)(void);
};

static void when_done(cl_event event, struct handler *handler)
{
    CL(clAddToEventSet(set, event, handler));
    CL(clReleaseEvent(event));
}

static void step(void)
{
    static struct handler again = {step};
    cl_event event;
    CL(clEnqueueNDRangeKernel(queue, advance, 1, NULL, &(size_t){CELLS}, NULL, 0, NULL, &event));
    steps++;
    when_done(event, &again);
}

static cl_uint snapshot[CELLS], snapshot_step;
static void tick(void);

/* Each time is counted from the start, so lateness does not add up. */
static void await_tick(void)
{
    static struct handler handler = {tick};
    when_done(clCreateTimerEvent(context, CL_TIMER_ABSOLUTE_EXT, start + ++ticks * PERIOD, NULL),
              &handler);
}

static void check_snapshot(void)
{
    for (int i = 0; i < CELLS; i++)
        REQUIRE(snapshot[i] == snapshot_step);
    printf("snapshot at %5.1f ms: step %u\n", (double)(now() - start) / MILLISECOND, snapshot_step);
    if (++snapshots == SNAPSHOTS)
        sem_post(&enough_snapshots);
    await_tick();
}

static void tick(void)
{
    static struct handler handler = {check_snapshot};
    REQUIRE(now() >= start + ticks * PERIOD);
    cl_event event;
    CL(clEnqueueReadBuffer(queue, cells, CL_FALSE, 0, sizeof snapshot, snapshot, 0, NULL, &event));
    snapshot_step = steps;
    when_done(event, &handler);
}

static void stop(void)
{
    interrupted = true;
}

static void *interrupt_later(void *event)
{
    sem_wait(&enough_snapshots);
    CL(clSetUserEventStatus(event, CL_COMPLETE));
    CL(clReleaseEvent(event));
    return NULL;
}

/* The descriptor stays readable while more is ready, so one batch a turn starves nobody else. */
static void handle_completions(void)
{
    cl_event_completion_ext done[8];
    cl_uint count = 0;
    CL(clWaitForEventSet(set, 0, COUNT(done), done, &count));
    for (cl_uint i = 0; i < count; i++) {
        REQUIRE(done[i].status == CL_COMPLETE);
        CL(clReleaseEvent(done[i].event));
        ((struct handler *)done[i].user_data)->run();
    }
}

int main(void)
{
    bool can_cancel = open_device();
    queue = new_queue(0, 0);
    cells = new_zeroed_buffer(sizeof snapshot);
    advance = new_kernel(build_program(source), "advance");
    CL(clSetKernelArg(advance, 0, sizeof cells, &cells));

    int epoll = epoll_create1(EPOLL_CLOEXEC), set_fd;
    set = clCreateEventSet(platform, NULL);
    CL(clGetEventSetInfo(set, CL_EVENT_SET_FD_EXT, sizeof set_fd, &set_fd, NULL));
    struct epoll_event ready = {.events = EPOLLIN, .data.fd = set_fd};
    REQUIRE(epoll_ctl(epoll, EPOLL_CTL_ADD, set_fd, &ready) == 0);

    pthread_t thread;
    cl_event interruption = clCreateUserEvent(context, NULL);
    CL(clAddToEventSet(set, interruption, &(struct handler){stop}));
    sem_init(&enough_snapshots, 0, 0);
    REQUIRE(pthread_create(&thread, NULL, interrupt_later, interruption) == 0);

    step();
    CL(clFinish(queue)); /* leaves compiling out of the times */
    start = now();
    await_tick();
    while (!interrupted)
        if (epoll_wait(epoll, &ready, 1, -1) == 1 && ready.data.fd == set_fd)
            handle_completions();

    pthread_join(thread, NULL);
    if (can_cancel)
        CL(clCancelCommandQueue(queue));
    CL(clFinish(queue));
    CL(clReleaseEventSet(set));
    printf("interrupted after %u steps\n", steps);
    return 0;
}
