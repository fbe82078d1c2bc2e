/* Checks Baton's compiler on random kernels. "Testing" in docs/internals/compiler.md has the
 * outline. */
#include "random/device.h"
#include "random/jobs.h"
#include "random/oracle.h"
#include "util/file.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: random_kernels [options]\n"
    "Runs random kernels on Baton and as plain C, and prints those whose results differ.\n\n"
    "  --seeds=FIRST[,COUNT]  which kernels; by default, a few from 0\n"
    "  --cpu=NAME             only for x86-64-v2, x86-64-v3 or x86-64-v4; or none, to run\n"
    "                         just the plain C. By default, all that this machine can run.\n"
    "  --gpu                  compare the first GPU with the CPU device instead\n"
    "  --plant                plant a fault in each, which checked mode must find\n"
    "  --with=FEATURE         only the kernels that have it, such as calls or wrapping\n"
    "  --without=FEATURE      only those that do not\n"
    "  --library=FILE         another build's libbaton.so\n"
    "  --print                print each kernel and its launch, and run nothing\n"
    "  --source=FILE          run this edited source instead, with the seed's launch\n"
    "  --sanitize             make undefined behaviour trap in the plain C\n";

enum { QUICK_COUNT = 36, BATCH_SIZE = 100 };

static struct {
    size_t first, count;
    unsigned with, without; /* features */
    const char *cpu, *library;
    struct bt_buffer source;
    bool only_prints, sanitizes, uses_gpu, plants;
} options = {.count = QUICK_COUNT, .library = BATON_BUILD_DIR "/libbaton.so"};

/* Kernels that share one run of the C compiler. Its results serve every processor. */
struct batch {
    struct random_kernel kernels[BATCH_SIZE];
    size_t count;
    struct snapshot *expected;
    bool has_result[BATCH_SIZE], has_failed[BATCH_SIZE];
    const char *target; /* that is being checked, or NULL for the reference */
};

static void run_kernel(size_t index, void *context)
{
    struct batch *batch = context;
    if (options.plants)
        catch_on_device(&batch->kernels[index]);
    else if (!batch->target)
        (options.uses_gpu ? run_on_device : run_oracle)(&batch->kernels[index],
                                                        &batch->expected[index]);
    else if (batch->has_result[index])
        check_on_device(&batch->kernels[index], &batch->expected[index]);
}

static void report(size_t index, void *context, const char *stage, const char *problem)
{
    struct batch *batch = context;
    const char *reference = options.uses_gpu ? "the CPU" : "plain C";
    printf("seed %zu, %s, %s: %s\n", batch->kernels[index].seed,
           batch->target ? batch->target : reference, stage, problem);
    if (!batch->has_failed[index])
        print_kernel(&batch->kernels[index]);
    batch->has_failed[index] = true;
    if (!batch->target)
        batch->has_result[index] = false;
}

/* Returns how many there are. */
static size_t choose_targets(const char **chosen)
{
    if (options.uses_gpu) {
        *chosen = "the GPU";
        return 1;
    }
    const struct {
        const char *name;
        bool can_run;
    } cpus[] = {{"x86-64-v2", __builtin_cpu_supports("sse4.2")},
                {"x86-64-v3", __builtin_cpu_supports("avx2")},
                {"x86-64-v4", __builtin_cpu_supports("avx512vl")}};
    size_t count = 0;
    for (size_t i = 0; i < BT_COUNT(cpus); i++)
        if (cpus[i].can_run && (!options.cpu || strcmp(options.cpu, cpus[i].name) == 0))
            chosen[count++] = cpus[i].name;
    if (count == 0 && !(options.cpu && strcmp(options.cpu, "none") == 0))
        errx(2, "this machine cannot run code for that processor");
    return count;
}

static void check_batch(struct batch *batch, const char **targets, size_t target_count)
{
    if (!options.uses_gpu && !options.plants &&
        !compile_oracle(batch->kernels, batch->count, options.sanitizes))
        errx(2, "the kernels do not compile as C");
    struct jobs jobs = {batch->count, run_kernel, report, batch};
    batch->target = NULL;
    setenv("BATON_DEVICES", "cpu", true);
    if (!options.plants)
        run_jobs(&jobs);
    for (size_t i = 0; i < target_count; i++) {
        batch->target = targets[i];
        if (options.uses_gpu)
            setenv("BATON_DEVICES", "gpu", true);
        else
            setenv("BATON_CPU", targets[i], true);
        run_jobs(&jobs);
    }
}

/* Returns the next seed. */
static size_t fill_batch(struct batch *batch, size_t seed)
{
    for (batch->count = 0; batch->count < BATCH_SIZE && seed - options.first < options.count;) {
        struct random_kernel *kernel = &batch->kernels[batch->count];
        generate_kernel(seed++,
                        !options.plants    ? NO_FAULT
                        : options.uses_gpu ? WRONG_ACCESS
                                           : ANY_FAULT,
                        kernel);
        if (options.source.size) {
            bt_buffer_free(&kernel->source);
            bt_buffer_append(&kernel->source, options.source.data, options.source.size);
        }
        if (kernel->features & options.without || ~kernel->features & options.with) {
            free_kernel(kernel);
            continue;
        }
        batch->has_result[batch->count] = true;
        batch->has_failed[batch->count++] = false;
    }
    return seed;
}

static char directory[] = P_tmpdir "/random_kernels.XXXXXX";

static void remove_directory(void)
{
    unlink("oracle.c");
    unlink("oracle.so");
    unlink("baton.icd");
    rmdir(directory);
}

/* The directory holds the oracle's files, and tells the ICD loader which library to use. */
static void enter_directory(void)
{
    char *library = realpath(options.library, NULL);
    if (!library)
        err(2, "%s", options.library);
    if (!mkdtemp(directory) || chdir(directory) != 0)
        err(2, "%s", directory);
    atexit(remove_directory);
    FILE *icd = fopen("baton.icd", "w");
    if (!icd || fprintf(icd, "%s\n", library) < 0 || fclose(icd) != 0)
        err(2, "baton.icd");
    free(library);
    setenv("OCL_ICD_VENDORS", directory, true);
    setenv("BATON_CACHE", "0", true);
    setenv("BATON_THREADS", "2", false);
}

static void read_seeds(const char *text)
{
    char *end;
    options.first = strtoul(text, &end, 10);
    options.count = *end == ',' ? strtoul(end + 1, &end, 10) : 1;
    if (end == text || *end || options.count == 0)
        errx(2, "--seeds takes FIRST or FIRST,COUNT");
}

static void read_source(const char *path)
{
    if (!bt_read_file(path, SIZE_MAX, &options.source))
        err(2, "%s", path);
    if (options.source.size == 0)
        errx(2, "%s holds no source", path);
}

static unsigned feature_called(const char *name)
{
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (strcmp(name, feature_names[i]) == 0)
            return 1u << i;
    errx(2, "there is no feature called %s", name);
}

static void read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"seeds", required_argument, NULL, 's'},   {"cpu", required_argument, NULL, 'c'},
        {"with", required_argument, NULL, 'w'},    {"without", required_argument, NULL, 'x'},
        {"library", required_argument, NULL, 'l'}, {"print", no_argument, NULL, 'p'},
        {"source", required_argument, NULL, 'f'},  {"sanitize", no_argument, NULL, 'u'},
        {"gpu", no_argument, NULL, 'g'},           {"plant", no_argument, NULL, 'b'},
        {"help", no_argument, NULL, 'h'},          {0}};
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (letter) {
        case 's': read_seeds(optarg); break;
        case 'c': options.cpu = optarg; break;
        case 'g': options.uses_gpu = true; break;
        case 'b': options.plants = true; break;
        case 'w': options.with |= feature_called(optarg); break;
        case 'x': options.without |= feature_called(optarg); break;
        case 'l': options.library = optarg; break;
        case 'p': options.only_prints = true; break;
        case 'f': read_source(optarg); break;
        case 'u': options.sanitizes = true; break;
        default: fputs(usage, stdout); exit(letter == 'h' ? 0 : 2);
        }
    }
    if (optind < argc)
        errx(2, "%s is not an option", argv[optind]);
}

int main(int argc, char **argv)
{
    read_options(argc, argv);
    const char *targets[3];
    size_t target_count = choose_targets(targets), total = 0, failed = 0;
    if (!options.only_prints)
        enter_directory();

    static struct batch batch;
    batch.expected = map_shared(BATCH_SIZE * sizeof *batch.expected);
    for (size_t seed = options.first; seed - options.first < options.count;) {
        seed = fill_batch(&batch, seed);
        if (!options.only_prints)
            check_batch(&batch, targets, target_count);
        for (size_t i = 0; i < batch.count; i++) {
            if (options.only_prints)
                print_kernel(&batch.kernels[i]);
            failed += batch.has_failed[i];
            free_kernel(&batch.kernels[i]);
        }
        total += batch.count;
    }
    if (!options.only_prints)
        printf("%zu of %zu kernels failed, on %zu instruction sets\n", failed, total, target_count);
    return failed > 0;
}
