/*
 * Set-up, timing and checking for the kernel benchmark.
 *
 *     kernels [workload...]
 *
 * Prints one tab-separated line per workload:
 * "name median ms", "name SKIP reason" or "name WRONG reason". The exit status is 1 if
 * any workload was wrong and 2 if the benchmark could not run.
 */
#include "backend.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MIN_TIMED = 7,      /* timed launches: at least this many, */
    MAX_TIMED = 31,     /* at most this many, */
    TIMED_MS = 100,     /* and in between, as many as fill this time */
    GUARD_BYTES = 1024, /* poison after each writable buffer, to catch overruns */
    POISON = 0xFE,      /* a hugely negative float or double when repeated */
};

int grow = 1;

/* The state of the running workload. */
static struct {
    void *blocks[MAX_ITEMS];
    Object objects[MAX_ITEMS];
    int block_count, object_count;
    uint64_t seed;
    int checked_launches;
    double median_ms;
    char reason[200];
    jmp_buf escape;
} job;

/* ---- Failure ---- */

_Noreturn void die(const char *message, const char *detail)
{
    fprintf(stderr, "kernels: %s%s\n", message, detail);
    exit(2);
}

_Noreturn void wrong(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(job.reason, sizeof job.reason, format, args);
    va_end(args);
    longjmp(job.escape, 1);
}

int next_slot(int *count)
{
    if (*count == MAX_ITEMS)
        die("a workload exceeds ", "MAX_ITEMS");
    return (*count)++;
}

/* ---- Host data ---- */

void *allocate(size_t bytes)
{
    void *block = calloc(1, bytes);
    if (!block)
        die("out of memory", "");
    return job.blocks[next_slot(&job.block_count)] = block;
}

/* The high half of a 64-bit linear congruential generator. */
uint32_t random_word(void)
{
    job.seed = job.seed * 6364136223846793005u + 1;
    return (uint32_t)(job.seed >> 32);
}

int random_below(int limit)
{
    return (int)((uint64_t)random_word() * (uint64_t)limit >> 32);
}

float random_float(float low, float high)
{
    return low + (high - low) * ((float)(random_word() >> 8) * 0x1p-24f);
}

float *random_floats(size_t count, float low, float high)
{
    float *data = allocate(count * sizeof *data);
    for (size_t i = 0; i < count; i++)
        data[i] = random_float(low, high);
    return data;
}

void *random_bytes(size_t bytes)
{
    size_t count = (bytes + 3) / 4;
    uint32_t *data = allocate(count * sizeof *data);
    for (size_t i = 0; i < count; i++)
        data[i] = random_word();
    return data;
}

/* ---- Device data ---- */

static Object *add_object(cl_mem mem, size_t bytes, bool writable)
{
    Object *object = &job.objects[next_slot(&job.object_count)];
    *object = (Object){.mem = mem, .bytes = bytes};
    if (writable)
        object->stage = allocate(bytes + GUARD_BYTES);
    return object;
}

cl_mem input(const void *data, size_t bytes)
{
    return add_object(create_buffer(data, bytes), bytes, false)->mem;
}

cl_mem inout(const void *data, size_t bytes)
{
    cl_mem mem = create_buffer(NULL, bytes + GUARD_BYTES);
    add_object(mem, bytes, true)->initial = data;
    return mem;
}

cl_mem output(size_t bytes)
{
    return inout(NULL, bytes);
}

static cl_mem image(const void *data, cl_channel_type type, size_t width, size_t height)
{
    cl_mem mem = create_image(data, type, width, height);
    Object *object = add_object(mem, width * height * (type == CL_FLOAT ? 16 : 4), !data);
    memcpy(object->region, (size_t[]){width, height, 1}, sizeof object->region);
    return mem;
}

cl_mem input_image(const void *data, cl_channel_type type, size_t width, size_t height)
{
    return image(data, type, width, height);
}

cl_mem output_image(cl_channel_type type, size_t width, size_t height)
{
    return image(NULL, type, width, height);
}

/* Gives a writable object its initial data, if it has any, and poison everywhere else. */
static void reset(const Object *object)
{
    size_t kept = object->initial ? object->bytes : 0, total = object->bytes + GUARD_BYTES;
    if (kept)
        memcpy(object->stage, object->initial, kept);
    memset(object->stage + kept, POISON, total - kept);
    write_object(object, total);
}

/* Copies a writable object to the host and checks its guard. */
static void read_back(const Object *object)
{
    size_t total = object->bytes + GUARD_BYTES;
    read_object(object, total);
    for (size_t i = object->bytes; i < total; i++)
        if (object->stage[i] != POISON)
            wrong("byte %zu of a %zu-byte buffer was written", i, object->bytes);
}

/* ---- Launching ---- */

static double now_ms(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e3 + (double)t.tv_nsec * 1e-6;
}

/* Runs every step once; returns the time from the first enqueue until all have finished. */
static double launch_once(bool checked)
{
    for (const Object *o = job.objects; o < job.objects + job.object_count; o++)
        if (o->initial || (checked && o->stage))
            reset(o);

    double start = now_ms();
    run_steps();
    double elapsed = now_ms() - start;

    for (const Object *o = job.objects; o < job.objects + job.object_count; o++)
        if (checked && o->stage)
            read_back(o);
    return elapsed;
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median_launch_ms(void)
{
    double times[MAX_TIMED], start = now_ms();
    size_t n = 0;
    while (n < MIN_TIMED || (n < MAX_TIMED && now_ms() - start < TIMED_MS))
        times[n++] = launch_once(false);
    qsort(times, n, sizeof *times, compare_doubles);
    return (times[(n - 1) / 2] + times[n / 2]) / 2;
}

bool launch(void)
{
    if (job.checked_launches == 2)
        return false;
    if (job.checked_launches++ == 1)
        job.median_ms = median_launch_ms();
    launch_once(true);
    return true;
}

/* ---- Checking ---- */

const void *result(cl_mem mem)
{
    for (const Object *o = job.objects; o < job.objects + job.object_count; o++)
        if (o->mem == mem && o->stage)
            return o->stage;
    die("result() needs ", "a writable object");
}

void expect_equal(size_t index, int64_t got, int64_t want)
{
    if (got != want)
        wrong("element %zu is %lld, expected %lld", index, (long long)got, (long long)want);
}

void expect_between(size_t index, double got, double low, double high)
{
    if (!(got >= low && got <= high)) /* also rejects NaN */
        wrong("element %zu is %.12g, expected %.12g to %.12g", index, got, low, high);
}

void expect_near(size_t index, double got, double want, double tolerance)
{
    expect_between(index, got, want - tolerance, want + tolerance);
}

int next_sample(int index, int n, int count)
{
    if (index == n - 1)
        return n;
    return clamp_int(index + 1 + random_below(2 * (n / count)), 0, n - 1);
}

/* ---- Running the suite ---- */

static void release_job(void)
{
    release_workload(job.objects, job.object_count);
    for (int i = 0; i < job.block_count; i++)
        free(job.blocks[i]);
    memset(&job, 0, sizeof job);
}

/* Prints the workload's line; returns false if it was wrong. */
static bool run_workload(const Workload *workload)
{
    const char *missing = missing_feature(workload->needs);
    if (missing) {
        printf("%s\tSKIP\tthe device has no %s\n", workload->name, missing);
        return true;
    }
    for (const char *c = workload->name; *c; c++)
        job.seed = job.seed * 131 + (unsigned char)*c;
    if (setjmp(job.escape)) {
        printf("%s\tWRONG\t%s\n", workload->name, job.reason);
        release_job();
        return false;
    }
    workload->run();
    printf("%s\t%.3f\tms\n", workload->name, job.median_ms);
    release_job();
    return true;
}

static const Workload *find_workload(const char *name)
{
    for (size_t i = 0; i < workload_count; i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    die("unknown workload: ", name);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        find_workload(argv[i]); /* reject a bad name before any work is done */
    const char *factor = getenv("KERNEL_GROW");
    if (factor && ((grow = (int)strtol(factor, NULL, 10)) < 1 || grow > 8))
        die("KERNEL_GROW takes 1 to 8, not ", factor);
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    open_backend();

    bool all_right = true;
    size_t count = argc > 1 ? (size_t)argc - 1 : workload_count;
    for (size_t i = 0; i < count; i++)
        all_right &= run_workload(argc > 1 ? find_workload(argv[i + 1]) : &workloads[i]);

    close_backend();
    return all_right ? 0 : 1;
}
