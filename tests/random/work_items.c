/* In a kernel with barriers, each work-item of the group is a coroutine. */
#include "random/work_items.h"

#include "random/jobs.h"

#include <string.h>
#include <ucontext.h>

enum { STACK_BYTES = 128 << 10 };

static struct item {
    size_t id[2];
    bool has_ended;
    ucontext_t context;
} items[MAX_GROUP_SIZE], *current;

static struct {
    const struct random_kernel *kernel;
    kernel_function *function;
    void **buffers;
    size_t id[2], size[2];
    uint32_t own[MAX_GROUP_SIZE];
    ucontext_t scheduler;
} group;

/* ---- What the kernel calls ---- */

#pragma GCC visibility push(default)

size_t get_local_id(unsigned dimension)
{
    return current->id[dimension];
}

size_t get_local_size(unsigned dimension)
{
    return group.size[dimension];
}

size_t get_group_id(unsigned dimension)
{
    return dimension < 2 ? group.id[dimension] : 0;
}

size_t get_global_size(unsigned dimension)
{
    return group.kernel->global_size[dimension];
}

size_t get_global_offset(unsigned dimension)
{
    return group.kernel->offset[dimension];
}

size_t get_global_id(unsigned dimension)
{
    return get_global_offset(dimension) +
           group.id[dimension] * group.kernel->local_size[dimension] + current->id[dimension];
}

void barrier(BT_UNUSED int fences)
{
    swapcontext(&current->context, &group.scheduler);
}

#pragma GCC visibility pop

/* ---- Taking turns ---- */

static void run_item(void)
{
    group.function(group.buffers, group.own, group.kernel->n, group.kernel->length);
    current->has_ended = true;
}

static void make_coroutine(size_t index)
{
    static char stacks[MAX_GROUP_SIZE][STACK_BYTES];
    ucontext_t *context = &items[index].context;
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = STACK_BYTES};
    context->uc_link = &group.scheduler;
    makecontext(context, run_item, 0);
}

static void resume_item(void)
{
    swapcontext(&group.scheduler, &current->context);
}

static void run_group(bool backwards)
{
    bool has_barriers = group.kernel->features >> BARRIERS & 1;
    size_t count = group.size[0] * group.size[1], ended = 0;
    memset(group.own, backwards, sizeof group.own);
    for (size_t i = 0; i < count; i++) {
        items[i].id[0] = i % group.size[0];
        items[i].id[1] = i / group.size[0];
        items[i].has_ended = false;
        if (has_barriers)
            make_coroutine(i);
    }
    while (ended == 0) {
        for (size_t i = 0; i < count; i++) {
            current = &items[backwards ? count - 1 - i : i];
            (has_barriers ? resume_item : run_item)();
            ended += current->has_ended;
        }
    }
    if (ended < count)
        fail_job("only some work-items reach a barrier");
}

void run_work_items(const struct random_kernel *kernel, kernel_function *function, void **buffers,
                    bool backwards)
{
    group.kernel = kernel;
    group.function = function;
    group.buffers = buffers;
    const size_t *global = kernel->global_size, *local = kernel->local_size;
    size_t columns = bt_divide_up(global[0], local[0]);
    size_t count = columns * bt_divide_up(global[1], local[1]);
    for (size_t i = 0; i < count; i++) {
        size_t index = backwards ? count - 1 - i : i;
        group.id[0] = index % columns;
        group.id[1] = index / columns;
        for (int d = 0; d < 2; d++)
            group.size[d] = BT_MIN(local[d], global[d] - group.id[d] * local[d]);
        run_group(backwards);
    }
}
