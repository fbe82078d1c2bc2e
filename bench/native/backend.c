/* The backend without OpenCL: a buffer is the host's memory, and a step calls a function. */
#include "../kernels/backend.h"
#include "native.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static struct {
    const Function *function;
    Range global;
    Value args[MAX_ITEMS];
} steps[MAX_ITEMS];
static int step_count;

void open_backend(void)
{
}

void close_backend(void)
{
}

const char *missing_feature(Needs needs)
{
    return needs == NEEDS_IMAGES ? "images" : NULL;
}

/* In huge pages, as a runtime's large buffers are. */
cl_mem create_buffer(const void *data, size_t bytes)
{
    size_t size = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, size);
    if (!memory)
        die("out of memory", "");
    madvise(memory, size, MADV_HUGEPAGE);
    return data ? memcpy(memory, data, bytes) : memory;
}

cl_mem create_image(const void *data, cl_channel_type type, size_t width, size_t height)
{
    wrong("no image of %zu by %zu in format %#x can be %s", width, height, type,
          data ? "read" : "written");
}

void write_object(const Object *object, size_t bytes)
{
    memcpy(object->mem, object->stage, bytes);
}

void read_object(const Object *object, size_t bytes)
{
    memcpy(object->stage, object->mem, bytes);
}

void build(const char *source, const char *options)
{
    (void)source, (void)options;
}

void add_step(const char *kernel, Range global, Range local, const Arg *args)
{
    (void)local;
    const Function *function = functions;
    while (function->kernel && strcmp(function->kernel, kernel) != 0)
        function++;
    if (!function->kernel)
        die("no function stands in for ", kernel);

    int slot = next_slot(&step_count);
    steps[slot].function = function;
    steps[slot].global = global;
    for (int i = 0; args[i].size; i++)
        memcpy(&steps[slot].args[i], args[i].value, args[i].size);
}

void run_steps(void)
{
    for (int i = 0; i < step_count; i++)
        steps[i].function->run(steps[i].args, steps[i].global);
}

void release_workload(const Object *objects, int count)
{
    for (int i = 0; i < count; i++)
        free(objects[i].mem);
    step_count = 0;
}
