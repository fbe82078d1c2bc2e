/* Seeded random commands on one buffer and its sub-buffers, over all devices, with only the order
 * that their bytes need. Some are cancelled and some copies fail. A sequential model then says what
 * each read must have seen. */
#include "rig.h"

#include <string.h>

MIGRATION_SUITE(random_uses);

enum { BLOCK = 128, BLOCKS = 16, SIZE = BLOCK * BLOCKS, STEPS = 80, SEEDS = 120 };
enum { UNSPECIFIED = -1 };

enum action { READ, MAP_FOR_READING, MIGRATE, WRITE, FILL, ADD, COPY, MAP_FOR_WRITING, ACTIONS };

struct range {
    size_t start, size;
};

static struct step {
    enum action action;
    int device;
    struct range read, written;
    cl_uchar bytes[SIZE]; /* those that it read or is to write, or a fill's or an add's operand */
    bool never_started;
    cl_event event;
    cl_event settled; /* a marker after it, made on demand. It does not carry the failure. */
} steps[STEPS];

static uint64_t seed;
static cl_mem buffer;

static size_t below(size_t bound)
{
    return next_random(&seed) % bound;
}

static bool overlap(struct range a, struct range b)
{
    return a.size && b.size && a.start < b.start + b.size && b.start < a.start + a.size;
}

/* ---- Enqueuing ---- */

static void choose(struct step *step)
{
    *step = (struct step){.action = below(ACTIONS), .device = (int)below(DEVICES)};
    if (step > steps && below(2))
        step->device = step[-1].device;
    fill_random(step->bytes, SIZE, next_random(&seed));

    size_t unit = step->action == ADD || step->action == MIGRATE ? BLOCK : 1;
    size_t size = unit * (1 + below(SIZE / unit / (step->action == COPY || below(4) ? 3 : 1)));
    struct range range = {unit * below((SIZE - size) / unit + 1), size};
    if (step->action >= WRITE)
        step->written = range;
    if (step->action < WRITE || step->action == ADD)
        step->read = range;
    while (step->action == COPY && (!step->read.size || overlap(step->read, range)))
        step->read = (struct range){below(SIZE - size + 1), size};
}

static cl_uint list_conflicts(const struct step *step, cl_event *list)
{
    cl_uint count = 0;
    for (struct step *earlier = steps; earlier < step; earlier++) {
        if (earlier->device == step->device ||
            !(overlap(earlier->written, step->read) || overlap(earlier->written, step->written) ||
              overlap(earlier->read, step->written)))
            continue;
        if (!earlier->settled)
            CL_OK(clEnqueueMarkerWithWaitList(queues[earlier->device], 0, NULL, &earlier->settled));
        list[count++] = earlier->settled;
    }
    return count;
}

static void use_mapping(struct step *step, cl_uint count, const cl_event *list)
{
    bool writes = step->action == MAP_FOR_WRITING;
    struct range range = writes ? step->written : step->read;
    cl_map_flags flags = !writes    ? CL_MAP_READ
                         : below(2) ? CL_MAP_WRITE
                                    : CL_MAP_WRITE_INVALIDATE_REGION;
    cl_command_queue queue = queues[step->device];
    void *mapped = CL_MAKE(clEnqueueMapBuffer, queue, buffer, CL_FALSE, flags, range.start,
                           range.size, count, list, &step->event);
    if (step->never_started)
        CL_OK(clCancelEvent(step->event));
    if (final_status(step->event) == CL_COMPLETE)
        memcpy(writes ? mapped : step->bytes, writes ? step->bytes : mapped, range.size);
    CL_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

static void use_sub_buffer(struct step *step, cl_uint count, const cl_event *list)
{
    cl_buffer_region region = {step->read.start, step->read.size};
    cl_mem part = CL_MAKE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    cl_command_queue queue = queues[step->device];
    if (step->action == ADD)
        step->event = enqueue_add(queue, part, step->bytes[0], count, list);
    else
        CL_OK(clEnqueueMigrateMemObjects(queue, 1, &part, 0, count, list, &step->event));
    CL_OK(clReleaseMemObject(part));
}

static void enqueue(struct step *step, cl_uint count, const cl_event *list)
{
    cl_command_queue queue = queues[step->device];
    struct range from = step->read, to = step->written;
    if (step->action == READ)
        CL_OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, from.start, from.size, step->bytes,
                                  count, list, &step->event));
    else if (step->action == WRITE)
        CL_OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, to.start, to.size, step->bytes, count,
                                   list, &step->event));
    else if (step->action == FILL)
        CL_OK(clEnqueueFillBuffer(queue, buffer, step->bytes, 1, to.start, to.size, count, list,
                                  &step->event));
    else if (step->action == COPY)
        CL_OK(clEnqueueCopyBuffer(queue, buffer, buffer, from.start, to.start, to.size, count, list,
                                  &step->event));
    else if (step->action == ADD || step->action == MIGRATE)
        use_sub_buffer(step, count, list);
    else
        use_mapping(step, count, list);
}

static void take_step(struct step *step, bool is_upset)
{
    cl_event list[STEPS + 1];
    choose(step);
    cl_uint count = list_conflicts(step, list);
    step->never_started = is_upset && below(10) == 0;
    if (step->never_started)
        list[count++] = CL_MAKE(clCreateUserEvent, cl.context);
    enqueue(step, count, count ? list : NULL);

    if (step->never_started) {
        CL_OK(clCancelEvent(step->event));
        CL_OK(clReleaseEvent(list[count - 1]));
    }
    if (is_upset && below(6) == 0)
        CL_OK(clCancelEvent((step - below(BT_MIN(step - steps + 1, 4)))->event));
    if (is_upset && below(25) == 0)
        controls->copies_to_fail = 1;
}

/* ---- The model ---- */

static void expect_bytes(const int *model, const cl_uchar *bytes, size_t size, int trial)
{
    for (size_t i = 0; i < size; i++)
        if (model[i] != UNSPECIFIED && model[i] != bytes[i])
            cr_assert_fail("seed %d: a byte is %d, not %d", trial, bytes[i], model[i]);
}

static int value_after(const struct step *step, const int *model, size_t i)
{
    int before = model[step->read.start + i];
    if (step->action == ADD)
        return before == UNSPECIFIED ? before : (cl_uchar)(before + step->bytes[0]);
    return step->action == COPY ? before : step->bytes[step->action == FILL ? 0 : i];
}

static void replay(const struct step *step, int *model, int trial)
{
    bool is_complete = status_of(step->event) == CL_COMPLETE;
    if (is_complete && (step->action == READ || step->action == MAP_FOR_READING))
        expect_bytes(model + step->read.start, step->bytes, step->read.size, trial);
    for (size_t i = 0; i < step->written.size && !step->never_started; i++)
        model[step->written.start + i] = is_complete ? value_after(step, model, i) : UNSPECIFIED;
}

static void run_trial(int trial, bool is_upset)
{
    cl_uchar bytes[SIZE];
    int model[SIZE];
    fill_random(bytes, SIZE, seed = trial);
    for (size_t i = 0; i < SIZE; i++)
        model[i] = trial % 4 ? bytes[i] : UNSPECIFIED;
    buffer = CL_MAKE(clCreateBuffer, cl.context, trial % 4 ? CL_MEM_COPY_HOST_PTR : 0, SIZE,
                     trial % 4 ? bytes : NULL);

    for (int i = 0; i < STEPS; i++)
        take_step(&steps[i], is_upset);
    for (int i = 0; i < STEPS; i++)
        cr_assert(final_status(steps[i].event) == CL_COMPLETE || is_upset);
    for (int i = 0; i < DEVICES; i++) {
        cl_int err =
            clFinish(queues[i]); /* which speaks for the unmaps, since they have no events */
        cr_assert(err == CL_SUCCESS || (is_upset && err == CL_OUT_OF_RESOURCES));
    }
    controls->copies_to_fail = 0;

    for (struct step *step = steps; step < steps + STEPS; step++) {
        replay(step, model, trial);
        CL_OK(clReleaseEvent(step->event));
        if (step->settled)
            CL_OK(clReleaseEvent(step->settled));
    }
    for (int i = 0; i < DEVICES; i++) {
        CL_OK(clEnqueueReadBuffer(queues[i], buffer, CL_TRUE, 0, SIZE, bytes, 0, NULL, NULL));
        expect_bytes(model, bytes, SIZE, trial);
    }
    CL_OK(clReleaseMemObject(buffer));
}

Test(random_uses, see_what_the_model_does)
{
    for (int trial = 1; trial <= SEEDS; trial++)
        run_trial(trial, false);
}

Test(random_uses, lose_only_what_a_cancelled_or_failed_command_could_have_written)
{
    for (int trial = 1; trial <= SEEDS; trial++)
        run_trial(trial, true);
}
