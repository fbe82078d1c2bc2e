/* Chooses what a kernel is about and how it is launched. grammar/ writes its source. */
#include "random/grammar/writer.h"

#include <stdio.h>

const char *const feature_names[] = {"aliases",   "arrays",   "atomics", "barriers", "branches",
                                     "calls",     "edges",    "jumps",   "locks",    "loops",
                                     "recursion", "switches", "vectors", "wrapping"};
const char *const buffer_names[] = {"out", "twin", "in", "totals", "source", "target", "bins"};

uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static void choose_features(struct writer *w)
{
    unsigned *features = &w->kernel->features;
    for (unsigned count = 2 + one_in(w, 4); count > 0; count--) {
        /* A kernel with a spin lock stays scalar, so those are rare. */
        *features |= 1u << NUMBER_OF(w, ALIASES, ARRAYS, ARRAYS, ATOMICS, ATOMICS, BARRIERS,
                                     BARRIERS, BRANCHES, BRANCHES, CALLS, CALLS, CALLS, EDGES,
                                     EDGES, JUMPS, JUMPS, LOCKS, LOOPS, LOOPS, RECURSION, SWITCHES,
                                     VECTORS, VECTORS, WRAPPING, WRAPPING, WRAPPING);
    }
    if (has(w, RECURSION))
        *features |= 1u << CALLS;
    if (has(w, LOCKS) && !one_in(w, 4))
        *features |= 1u << BARRIERS;
}

static void choose_options(struct writer *w)
{
    w->is_version_3 = has(w, LOCKS) || one_in(w, 3);
    const char *path = !one_in(w, 5) ? " -baton-vector"
                                     : ONE_OF(w, "", "", "", " -baton-scalar", " -cl-opt-disable");
    bt_buffer_printf(&w->kernel->options, "-w -cl-fp32-correctly-rounded-divide-sqrt%s%s",
                     w->is_version_3 ? " -cl-std=CL3.0" : "", path);
}

static void choose_range(struct writer *w)
{
    struct random_kernel *kernel = w->kernel;
    unsigned x = w->axis = one_in(w, 6), y = 1 - x;
    size_t width = NUMBER_OF(w, 1, 2, 3, 5, 8, 8, 13, 16, 16, 17, 31, 32, 35, 48, 64, 64, 100, 128);
    size_t height = 1 + below(w, width < 8 ? 9 : 2);
    kernel->local_size[x] = width;
    kernel->local_size[y] = height;
    kernel->global_size[x] = width * (1 + below(w, width > 64 ? 2 : width > 17 ? 3 : 6));
    kernel->global_size[y] = height;
    if (2 * item_count(w) <= MAX_ITEMS && one_in(w, 2))
        kernel->global_size[y] *= 2;
    if (w->is_version_3 && kernel->global_size[x] > width && one_in(w, 3))
        kernel->global_size[x] -= below(w, width);

    /* Mostly so that the ids pass a power of two. */
    if (one_in(w, 4)) {
        kernel->offset[x] = (size_t)1 << NUMBER_OF(w, 8, 8, 15, 16, 31, 32, 32);
        kernel->offset[x] -= below(w, kernel->global_size[x]);
    }
}

/* Mostly so that some simple index just reaches the last element, in the middle of a vector. */
static unsigned choose_length(struct writer *w)
{
    unsigned reach = one_in(w, 2) ? item_count(w) : w->kernel->global_size[w->axis];
    switch (below(w, 6)) {
    case 0: return MIN_LENGTH + below(w, 60);
    case 1: return 4000 + below(w, 2000); /* more than a privatised copy holds */
    case 2: reach *= 2 + below(w, 3); break;
    default: break;
    }
    reach -= below(w, BT_MIN(reach, 12));
    return BT_MAX(reach, MIN_LENGTH);
}

static void choose_arguments(struct writer *w)
{
    struct random_kernel *kernel = w->kernel;
    kernel->n = below(w, 12);
    kernel->length = choose_length(w);
    w->element_bytes = NUMBER_OF(w, 1, 2, 4, 4, 8);
    w->bin_bytes = NUMBER_OF(w, 4, 4, 4, 8);

    struct placement *buffers = kernel->buffers;
    buffers[OUT].size = buffers[TWIN].size = sizeof(uint32_t) * OUT_ROWS * MAX_ITEMS;
    buffers[IN].size = sizeof(uint32_t) * IN_WORDS;
    buffers[TOTALS].size = MAX_BUFFER_BYTES;
    buffers[SOURCE].size = buffers[TARGET].size = w->element_bytes * kernel->length;
    buffers[BINS].size = w->bin_bytes * kernel->length;
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffers[i].ends_at_guard = !one_in(w, 3);

    if (has(w, ALIASES))
        kernel->aliasing =
            NUMBER_OF(w, SEPARATE, SAME_BUFFER, SAME_BUFFER, SUB_BUFFER, TWO_SUB_BUFFERS);
    if (kernel->aliasing >= SUB_BUFFER)
        kernel->twin_origin = 128 * below(w, 16);
    kernel->specialises_for_any_buffers = one_in(w, 12);
}

void generate_kernel(uint64_t seed, enum planting planting, struct random_kernel *kernel)
{
    *kernel = (struct random_kernel){.seed = seed};
    struct writer w = {.state = seed, .kernel = kernel, .text = &kernel->source};
    choose_features(&w);
    choose_options(&w);
    choose_range(&w);
    choose_arguments(&w);
    choose_owned_index(&w);
    if (planting != NO_FAULT) {
        choose_fault(&w, planting);
        bt_buffer_printf(&kernel->options, " -baton-check");
    }
    write_program(&w);
}

void free_kernel(struct random_kernel *kernel)
{
    bt_buffer_free(&kernel->source);
    bt_buffer_free(&kernel->options);
}

void print_kernel(const struct random_kernel *kernel)
{
    printf("/* Seed %zu:", kernel->seed);
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (kernel->features >> i & 1)
            printf(" %s", feature_names[i]);
    printf("\n * Options: %s\n * %zux%zu work-items from (%zu, %zu), in groups of %zux%zu\n"
           " * n = %d, length = %u\n",
           kernel->options.data, kernel->global_size[0], kernel->global_size[1], kernel->offset[0],
           kernel->offset[1], kernel->local_size[0], kernel->local_size[1], kernel->n,
           kernel->length);
    for (int i = 0; i < BUFFER_COUNT; i++) {
        if (i == TWIN && kernel->aliasing != SEPARATE)
            printf(" * twin: out, from byte %zu\n", kernel->twin_origin);
        else
            printf(" * %s: %zu bytes %s a guard page\n", buffer_names[i], kernel->buffers[i].size,
                   kernel->buffers[i].ends_at_guard ? "before" : "after");
    }
    printf(" */\n%s\n", kernel->source.data);
}
