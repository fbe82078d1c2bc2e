/* Many threads on the same context and memory objects. These also run under ThreadSanitizer. */
#include "support/support.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

CL_SUITE(shared_memory);

enum { THREADS = 4, ROUNDS = 300, PART = 128 };

static cl_mem buffer;
static atomic_int destructions;

struct actor {
    pthread_t thread;
    cl_command_queue queue;
    unsigned char index;
    void (*act)(const struct actor *actor);
};

static void *repeat(void *argument)
{
    const struct actor *actor = argument;
    for (int round = 0; round < ROUNDS; round++)
        actor->act(actor);
    CL_OK(clFinish(actor->queue));
    return NULL;
}

static void on_every_thread(void (*act)(const struct actor *actor))
{
    struct actor actors[THREADS];
    for (int i = 0; i < THREADS; i++) {
        actors[i] = (struct actor){.queue = make_queue(0), .index = i, .act = act};
        cr_assert_eq(pthread_create(&actors[i].thread, NULL, repeat, &actors[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(actors[i].thread, NULL);
}

static void count_through_a_mapping(const struct actor *actor)
{
    int *count = CL_MAKE(clEnqueueMapBuffer, actor->queue, buffer, CL_TRUE, CL_MAP_WRITE,
                         actor->index * sizeof *count, sizeof *count, 0, NULL, NULL);
    ++*count;
    CL_OK(clEnqueueUnmapMemObject(actor->queue, buffer, count, 0, NULL, NULL));
}

Test(shared_memory, no_mapping_is_lost)
{
    int counts[THREADS];
    buffer = make_buffer(sizeof counts, NULL);
    on_every_thread(count_through_a_mapping);

    cr_assert_eq(CL_INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
    read_buffer(buffer, counts, sizeof counts);
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(counts[i], ROUNDS);
}

static void CL_CALLBACK count_destruction(BT_UNUSED cl_mem memory, BT_UNUSED void *user_data)
{
    destructions++;
}

static void use_and_release_a_sub_buffer(const struct actor *actor)
{
    cl_mem part = CL_MAKE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                          &(cl_buffer_region){actor->index * PART, PART});
    CL_OK(clSetMemObjectDestructorCallback(part, count_destruction, NULL));
    CL_OK(clSetMemObjectDestructorCallback(buffer, count_destruction, NULL));
    CL_OK(clEnqueueFillBuffer(actor->queue, part, &actor->index, 1, 0, PART, 0, NULL, NULL));
    CL_OK(clReleaseMemObject(part));
}

Test(shared_memory, every_destructor_runs_once_whoever_lets_go_last)
{
    buffer = CL_MAKE(clCreateBuffer, cl.context, 0, THREADS * PART, NULL);
    on_every_thread(use_and_release_a_sub_buffer);
    CL_OK(clReleaseMemObject(buffer));

    while (destructions < 2 * THREADS * ROUNDS)
        sched_yield();
    cr_assert_eq(destructions, 2 * THREADS * ROUNDS);
}

/* Large enough that freed blocks are kept and pass from thread to thread. */
static void mark_a_shared_allocation(const struct actor *actor)
{
    unsigned char *bytes = clSVMAlloc(cl.context, 0, (size_t)(2 + actor->index % 2) << 20, 0);
    cr_assert_not_null(bytes);
    CL_OK(clEnqueueSVMMemFill(actor->queue, bytes, &actor->index, 1, 8192, 0, NULL, NULL));
    CL_OK(clFinish(actor->queue));
    cr_assert_eq(bytes[4096], actor->index);
    CL_OK(clEnqueueSVMFree(actor->queue, 1, (void **)&bytes, NULL, NULL, 0, NULL, NULL));
}

Test(shared_memory, no_block_is_given_to_two_threads)
{
    on_every_thread(mark_a_shared_allocation);
}
