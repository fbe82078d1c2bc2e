/*
 * Set-up, timing and checking for the kernel benchmark.
 *
 *     kernels [workload...]
 *
 * KERNEL_OPTIONS in the environment adds build options.
 * Runs on platform 0, device 0, and prints one tab-separated line per workload:
 * "name median ms", "name SKIP reason" or "name WRONG reason". The exit status is 1 if
 * any workload was wrong and 2 if the benchmark could not run.
 */
#include "harness.h"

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
    MAX_ITEMS = 64      /* of each kind, per workload */
};

/* A buffer or an image. */
typedef struct {
    cl_mem mem;
    size_t bytes;         /* without the guard */
    size_t region[3];     /* zero for a buffer */
    const void *initial;  /* for inout buffers */
    unsigned char *stage; /* host copy, for writable objects */
} Object;

typedef struct {
    cl_kernel kernel;
    cl_uint dimensions;
    Range global, local;
} Step;

int grow = 1;

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

/* The state of the running workload. */
static struct {
    void *blocks[MAX_ITEMS];
    Object objects[MAX_ITEMS];
    Step steps[MAX_ITEMS];
    cl_sampler samplers[MAX_ITEMS];
    int block_count, object_count, step_count, sampler_count;
    cl_program program;
    uint64_t seed;
    int checked_launches;
    double median_ms;
    char reason[200];
    jmp_buf escape;
} job;

static const size_t origin[3];

/* ---- Failure ---- */

static _Noreturn void die(const char *message, const char *detail)
{
    fprintf(stderr, "kernels: %s%s\n", message, detail);
    exit(2);
}

static _Noreturn void wrong(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(job.reason, sizeof job.reason, format, args);
    va_end(args);
    longjmp(job.escape, 1);
}

static void check(cl_int status, const char *action)
{
    if (status != CL_SUCCESS)
        wrong("OpenCL error %d when %s", status, action);
}

static int next_slot(int *count)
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
    cl_int status;
    cl_mem mem = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes,
                                (void *)data, &status);
    check(status, "creating a buffer");
    return add_object(mem, bytes, false)->mem;
}

cl_mem inout(const void *data, size_t bytes)
{
    cl_int status;
    cl_mem mem = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes + GUARD_BYTES, NULL, &status);
    check(status, "creating a buffer");
    add_object(mem, bytes, true)->initial = data;
    return mem;
}

cl_mem output(size_t bytes)
{
    return inout(NULL, bytes);
}

static cl_mem image(const void *data, cl_channel_type type, size_t width, size_t height)
{
    cl_image_format format = {CL_RGBA, type};
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    cl_mem_flags flags = data ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR : CL_MEM_WRITE_ONLY;
    cl_int status;
    cl_mem mem = clCreateImage(context, flags, &format, &shape, (void *)data, &status);
    check(status, "creating an image");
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

cl_sampler sampler(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter)
{
    cl_int status;
    cl_sampler made = clCreateSampler(context, normalized, addressing, filter, &status);
    check(status, "creating a sampler");
    return job.samplers[next_slot(&job.sampler_count)] = made;
}

/* Gives a writable object its initial data, if it has any, and poison everywhere else. */
static void reset(const Object *object)
{
    size_t kept = object->initial ? object->bytes : 0, total = object->bytes + GUARD_BYTES;
    if (kept)
        memcpy(object->stage, object->initial, kept);
    memset(object->stage + kept, POISON, total - kept);
    if (object->region[0])
        check(clEnqueueWriteImage(queue, object->mem, CL_TRUE, origin, object->region, 0, 0,
                                  object->stage, 0, NULL, NULL),
              "writing an image");
    else
        check(clEnqueueWriteBuffer(queue, object->mem, CL_TRUE, 0, total, object->stage, 0, NULL,
                                   NULL),
              "writing a buffer");
}

/* Copies a writable object to the host and checks its guard. */
static void read_back(const Object *object)
{
    size_t total = object->bytes + GUARD_BYTES;
    if (object->region[0])
        check(clEnqueueReadImage(queue, object->mem, CL_TRUE, origin, object->region, 0, 0,
                                 object->stage, 0, NULL, NULL),
              "reading an image");
    else
        check(clEnqueueReadBuffer(queue, object->mem, CL_TRUE, 0, total, object->stage, 0, NULL,
                                  NULL),
              "reading a buffer");
    for (size_t i = object->bytes; i < total; i++)
        if (object->stage[i] != POISON)
            wrong("byte %zu of a %zu-byte buffer was written", i, object->bytes);
}

/* ---- Building and launching ---- */

static void print_build_log(void)
{
    size_t size = 0;
    clGetProgramBuildInfo(job.program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1);
    clGetProgramBuildInfo(job.program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    fprintf(stderr, "%s\n", log);
}

void build(const char *source, const char *options)
{
    cl_int status;
    job.program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "creating the program");
    const char *more = getenv("KERNEL_OPTIONS");
    char all[256];
    snprintf(all, sizeof all, "%s %s", options, more ? more : "");
    status = clBuildProgram(job.program, 1, &device, all, NULL, NULL);
    if (status != CL_SUCCESS)
        print_build_log();
    check(status, "building the program");
}

void add_step(const char *kernel, Range global, Range local, const Arg *args)
{
    cl_int status;
    cl_kernel made = clCreateKernel(job.program, kernel, &status);
    check(status, "creating a kernel");
    Step *step = &job.steps[next_slot(&job.step_count)];
    *step = (Step){made, 0, global, local};
    for (int d = 0; d < 3 && global.size[d]; d++) {
        size_t group = local.size[d] ? local.size[d] : 1;
        step->global.size[d] = (global.size[d] + group - 1) / group * group;
        step->dimensions++;
    }
    for (cl_uint i = 0; args[i].size; i++)
        check(clSetKernelArg(made, i, args[i].size, args[i].value), "setting an argument");
}

static double now_ms(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e3 + (double)t.tv_nsec * 1e-6;
}

/* Runs every step once; returns the time from the first enqueue until all have finished. */
static double run_steps(bool checked)
{
    for (const Object *o = job.objects; o < job.objects + job.object_count; o++)
        if (o->initial || (checked && o->stage))
            reset(o);
    check(clFinish(queue), "preparing a launch");

    double start = now_ms();
    for (const Step *s = job.steps; s < job.steps + job.step_count; s++)
        check(clEnqueueNDRangeKernel(queue, s->kernel, s->dimensions, NULL, s->global.size,
                                     s->local.size[0] ? s->local.size : NULL, 0, NULL, NULL),
              "enqueuing a kernel");
    check(clFinish(queue), "finishing a launch");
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
        times[n++] = run_steps(false);
    qsort(times, n, sizeof *times, compare_doubles);
    return (times[(n - 1) / 2] + times[n / 2]) / 2;
}

bool launch(void)
{
    if (job.checked_launches == 2)
        return false;
    if (job.checked_launches++ == 1)
        job.median_ms = median_launch_ms();
    run_steps(true);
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

static void open_device(void)
{
    cl_platform_id platform;
    cl_int status;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS)
        die("no OpenCL ", "platform");
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        die("no OpenCL ", "device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (status != CL_SUCCESS)
        die("cannot create ", "a context");
    queue = clCreateCommandQueue(context, device, 0, &status);
    if (status != CL_SUCCESS)
        die("cannot create ", "a queue");
}

/* Names the optional feature that the device lacks, or returns NULL. */
static const char *missing_feature(Needs needs)
{
    cl_bool images = CL_FALSE;
    cl_device_fp_config doubles = 0;
    clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, NULL);
    clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    if (needs == NEEDS_IMAGES && !images)
        return "images";
    if (needs == NEEDS_DOUBLE && !doubles)
        return "double precision";
    return NULL;
}

static void release_job(void)
{
    clFinish(queue);
    for (int i = 0; i < job.step_count; i++)
        clReleaseKernel(job.steps[i].kernel);
    for (int i = 0; i < job.object_count; i++)
        clReleaseMemObject(job.objects[i].mem);
    for (int i = 0; i < job.sampler_count; i++)
        clReleaseSampler(job.samplers[i]);
    if (job.program)
        clReleaseProgram(job.program);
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
    open_device();

    bool all_right = true;
    size_t count = argc > 1 ? (size_t)argc - 1 : workload_count;
    for (size_t i = 0; i < count; i++)
        all_right &= run_workload(argc > 1 ? find_workload(argv[i + 1]) : &workloads[i]);

    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return all_right ? 0 : 1;
}
