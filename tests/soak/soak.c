/* Many threads enqueue, cancel, wait and release at random, on queues that they share, and check
 * every result. It fails on a stall, or if memory, descriptors or threads grow.
 *
 *     soak [SECONDS]
 */
#include "common.h"

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    THREADS = 8,
    SHARED_QUEUES = 6,
    MAX_LINKS = 8,
    MAX_ITEMS = 1 << 14,
    PHASES = 10,
    STALL_SECONDS = 30
};

static const char source[] = "kernel void add(global int *v) { v[get_global_id(0)] += 1; }\n"
                             "kernel void spin(global int *v) { for (;;) {} }\n";

static cl_program program;
static cl_command_queue shared_queues[SHARED_QUEUES];
static atomic_bool pausing;
static atomic_long rounds, cancelled, callbacks_due;

/* One thread's own things. */
struct player {
    pthread_t thread;
    unsigned seed;
    cl_kernel add, spin;
    cl_event_set_ext set;
    int result[MAX_ITEMS];
};

static unsigned below(struct player *player, unsigned bound)
{
    return (unsigned)rand_r(&player->seed) % bound;
}

static cl_command_queue any_queue(struct player *player)
{
    return shared_queues[below(player, SHARED_QUEUES)];
}

static void CL_CALLBACK called_back(cl_event event, cl_int status, void *unused)
{
    (void)unused;
    REQUIRE(status == status_of(event));
    callbacks_due--;
}

/* An event that is sure to end: a timer, a descriptor or a kernel that is stopped by a deadline. */
static cl_event new_opening(struct player *player, cl_mem buffer)
{
    cl_event timer = clCreateTimerEvent(context, 0, below(player, 100000), NULL), event;
    switch (below(player, 12)) {
    case 0:
        CL(clSetKernelArg(player->spin, 0, sizeof buffer, &buffer));
        CL(clEnqueueNDRangeKernel(any_queue(player), player->spin, 1, NULL, &(size_t){64},
                                  &(size_t){8}, 0, NULL, &event));
        CL(clCancelEventsOn(1, &event, timer));
        break;
    case 1: {
        int fd = eventfd(0, 0);
        REQUIRE(event = clCreateFdEvent(context, fd, CL_FD_READABLE_EXT, NULL));
        REQUIRE(eventfd_write(fd, 1) == 0 && close(fd) == 0);
        break;
    }
    default: return timer;
    }
    CL(clReleaseEvent(timer));
    return event;
}

static void interfere(struct player *player, const cl_event *chain, cl_uint length)
{
    cl_uint some = below(player, length);
    switch (below(player, 16)) {
    case 0: CL(clCancelEvent(chain[some])); break;
    case 1: CL(clCancelEvents(length - some, chain + some)); break;
    case 2: CL(clCancelEventsOn(1, &chain[length - 1], chain[some])); break;
    case 3:
        CL(below(player, 8) ? clFinish(any_queue(player))
                            : clCancelCommandQueue(any_queue(player)));
        break;
    case 4:
        callbacks_due++;
        CL(clSetEventCallback(chain[some], CL_COMPLETE, called_back, NULL));
        break;
    default: break;
    }
}

static void wait_somehow(struct player *player, cl_event event)
{
    cl_event_completion_ext done;
    switch (below(player, 3)) {
    case 0:
        while (clWaitForAnyEvent(1, &event, below(player, 300000), NULL) == CL_TIMEOUT_EXT)
            ;
        break;
    case 1:
        CL(clAddToEventSet(player->set, event, NULL));
        CL(clWaitForEventSet(player->set, CL_WAIT_FOREVER_EXT, 1, &done, &(cl_uint){0}));
        REQUIRE(done.event == event);
        CL(clReleaseEvent(done.event));
        break;
    default: clWaitForEvents(1, &event);
    }
}

/* A chain of kernels, each on any queue, each adding one. Those that completed must come first, and
 * of the rest only the first can have done anything. */
static void play_round(struct player *player)
{
    size_t items = (size_t)1 << below(player, 15), size = items * sizeof(int);
    cl_mem buffer = new_zeroed_buffer(size);
    cl_event chain[1 + MAX_LINKS] = {new_opening(player, buffer)};
    cl_uint length = 2 + below(player, MAX_LINKS);
    CL(clSetKernelArg(player->add, 0, sizeof buffer, &buffer));
    for (cl_uint i = 1; i < length; i++)
        CL(clEnqueueNDRangeKernel(any_queue(player), player->add, 1, NULL, &items, NULL, 1,
                                  &chain[i - 1], &chain[i]));
    interfere(player, chain, length);

    cl_uint completed = 0;
    for (cl_uint i = 0; i < length; i++) {
        wait_somehow(player, chain[i]);
        REQUIRE(status_of(chain[i]) == CL_CANCELLED_EXT ||
                (status_of(chain[i]) == CL_COMPLETE && completed++ == i));
        CL(clReleaseEvent(chain[i]));
    }
    cl_command_queue own = new_queue(0, 0);
    CL(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, size, player->result, 0, NULL, NULL));
    CL(clReleaseCommandQueue(own));
    CL(clReleaseMemObject(buffer));

    int least = completed ? (int)completed - 1 : 0,
        most = least + (completed && completed < length);
    for (size_t i = 0; i < items; i++)
        REQUIRE(least <= player->result[i] && player->result[i] <= most);
    cancelled += length - completed;
    rounds++;
}

static void *play(void *argument)
{
    struct player *player = argument;
    player->add = new_kernel(program, "add");
    player->spin = new_kernel(program, "spin");
    player->set = clCreateEventSet(platform, NULL);
    while (!pausing)
        play_round(player);
    CL(clReleaseEventSet(player->set));
    CL(clReleaseKernel(player->add));
    CL(clReleaseKernel(player->spin));
    return NULL;
}

/* If anything stalls, the alarm ends the process. */
static void run_phase(double seconds)
{
    static struct player players[THREADS];
    alarm((unsigned)seconds + STALL_SECONDS);
    pausing = false;
    for (unsigned i = 0; i < SHARED_QUEUES; i++)
        shared_queues[i] = i < 3 ? new_queue(CL_QUEUE_PRIORITY_KHR, 1 << i)
                                 : new_queue(CL_QUEUE_PROPERTIES, i - 3);
    for (unsigned i = 0; i < THREADS; i++) {
        players[i].seed += i;
        REQUIRE(pthread_create(&players[i].thread, NULL, play, &players[i]) == 0);
    }
    usleep((useconds_t)(seconds * 1e6));
    pausing = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(players[i].thread, NULL);
    for (int i = 0; i < SHARED_QUEUES; i++) {
        CL(clFinish(shared_queues[i]));
        CL(clReleaseCommandQueue(shared_queues[i]));
    }
    while (callbacks_due)
        usleep(1000);
}

static long count_entries(const char *path)
{
    DIR *directory = opendir(path);
    long count = -2; /* . and .. */
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 600;
    REQUIRE(seconds > 0 && seconds <= 36000 && open_device());
    program = build_program(source);

    /* The runtime's threads and the compiler come when needed, so the counts have some slack. */
    long first[3] = {0};
    const long slack[3] = {1024, 8, 8 + sysconf(_SC_NPROCESSORS_ONLN)};
    for (int phase = 1; phase <= PHASES; phase++) {
        run_phase(seconds / PHASES);
        long use[3] = {(long)(mallinfo2().uordblks >> 10), count_entries("/proc/self/fd"),
                       count_entries("/proc/self/task")};
        printf("%ld rounds, %ld events cancelled: %ld KiB of heap, %ld descriptors, %ld threads\n",
               rounds, cancelled, use[0], use[1], use[2]);
        fflush(stdout);
        for (int i = 0; i < 3; i++) {
            first[i] = phase == 1 ? use[i] : first[i];
            REQUIRE(use[i] <= first[i] + slack[i]);
        }
    }
    REQUIRE(rounds > 0);
    return 0;
}
