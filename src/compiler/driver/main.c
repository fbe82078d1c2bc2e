/* baton-cc's command line. */
#include "abi/binary.h"
#include "abi/dependencies.h"
#include "abi/description.h"
#include "abi/spirv.h"
#include "compiler/driver/jobs.h"
#include "compiler/driver/pass_tools.h"
#include "compiler/driver/resources.h"
#include "compiler/driver/server.h"
#include "compiler/ir/debug_options.h"
#include "util/file.h"
#include "util/options.h"

#include <err.h>
#include <fcntl.h>
#include <llvm-c/Core.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: baton-cc FILE [build options] [options]\n"
    "Compiles OpenCL C, SPIR-V or a program binary as Baton would. A FILE of - is standard input.\n"
    "\n"
    "  -o FILE             where to write; by default, to standard output\n"
    "  --emit=binary       a program binary, for clCreateProgramWithBinary (the default)\n"
    "  --emit=ir           the optimised LLVM IR of each kernel\n"
    "  --emit=assembly     the assembly of each kernel\n"
    "  --emit=object       the shared object of one kernel\n"
    "  --kernel=NAME       only this kernel\n"
    "  --gpu               for an NVIDIA GPU, whose assembly is PTX\n"
    "  --cpu=NAME          for this processor, such as x86-64-v3; by default, this machine's\n"
    "  --local-size=X,Y,Z  as for a hot kernel: this group size, and small separate buffers\n"
    "  --scalar            one work-item at a time\n"
    "  --explain           say what the vectoriser decided, and why\n"
    "  --help, --version\n"
    "\n"
    "For working on the compiler:\n"
    "  --list-passes       the passes, in order\n"
    "  --print-after=PASS  print the IR after this pass, or after `all`, to standard output\n"
    "  --run-pass=PASS     run only this pass, on a FILE of IR that --print-after wrote\n"
    "  --skip-pass=PASS    leave out an optional pass\n"
    "  --verify-each       check the IR after each pass\n"
    "\n"
    "Build options are those of clBuildProgram, such as -D NAME=VALUE, -I DIRECTORY and\n"
    "-cl-std=CL3.0. Without -o or --emit, the program is only checked.\n";

#ifdef __SANITIZE_ADDRESS__
enum { LIMITS_MEMORY = false }; /* the sanitizer has terabytes mapped already */
#else
enum { LIMITS_MEMORY = true };
#endif

struct command {
    const char *input, *output, *kernel, *cpu, *only_pass;
    struct bt_buffer options;
    bool emits, emits_code, explains;
    enum bt_target_kind target;
    enum bt_output form;
    uint32_t local_size[3], variant_flags;
};

static void parse_form(struct command *command, const char *name)
{
    command->emits = true;
    command->emits_code = strcmp(name, "binary") != 0;
    if (strcmp(name, "ir") == 0)
        command->form = BT_OUTPUT_IR;
    else if (strcmp(name, "assembly") == 0)
        command->form = BT_OUTPUT_ASSEMBLY;
    else if (strcmp(name, "object") == 0)
        command->form = BT_OUTPUT_OBJECT;
    else if (command->emits_code)
        errx(BT_EXIT_USAGE, "--emit takes binary, ir, assembly or object, not '%s'", name);
}

static void parse_local_size(struct command *command, const char *text)
{
    unsigned long items = 1;
    const char *at = text;
    for (int i = 0; i < 3; i++) {
        char *end = (char *)at;
        unsigned long size = *at || i == 0 ? strtoul(at, &end, 10) : 1;
        command->local_size[i] = size;
        items *= size <= BT_MAX_GROUP_SIZE ? size : 0;
        at = end + (*end == ',');
    }
    if (*at || items == 0 || items > BT_MAX_GROUP_SIZE)
        errx(BT_EXIT_USAGE, "--local-size takes X, X,Y or X,Y,Z with 1 to %d work-items, not '%s'",
             BT_MAX_GROUP_SIZE, text);
    command->variant_flags |=
        BT_VARIANT_SMALL_RANGE | BT_VARIANT_SMALL_BUFFERS | BT_VARIANT_DISJOINT;
    if (command->target == BT_TARGET_GPU)
        command->variant_flags |=
            BT_VARIANT_OWN_BUFFERS | BT_VARIANT_OVERLAPS | BT_VARIANT_COARSE |
            (command->local_size[1] > 1 ? BT_VARIANT_TILES_OF_4 | BT_VARIANT_TILES_OF_8 : 0);
}

/* What follows `prefix` in `word`, or NULL. */
static const char *after(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0 ? word + strlen(prefix) : NULL;
}

static void print_version(void)
{
    unsigned major, minor, patch;
    LLVMGetVersion(&major, &minor, &patch);
    printf("baton-cc %s (LLVM %u.%u.%u)\n", BATON_VERSION, major, minor, patch);
}

/* Returns whether it is one. */
static bool parse_pass_option(struct command *command, const char *word)
{
    const char *name;
    if ((name = after(word, "--print-after=")))
        bt_debug_options.print_after =
            strcmp(name, "all") == 0 ? name : bt_check_pass_name(command->target, name);
    else if ((name = after(word, "--run-pass=")))
        command->only_pass = bt_check_pass_name(command->target, name);
    else if ((name = after(word, "--skip-pass=")))
        bt_debug_options.skipped = bt_check_optimisation_name(command->target, name);
    else if (strcmp(word, "--verify-each") == 0)
        bt_debug_options.verifies_each = true;
    else if (strcmp(word, "--list-passes") == 0) {
        bt_list_passes(command->target);
        exit(EXIT_SUCCESS);
    } else
        return false;
    return true;
}

static void parse_long_option(struct command *command, const char *word)
{
    const char *value;
    if ((value = after(word, "--emit=")))
        parse_form(command, value);
    else if ((value = after(word, "--kernel=")))
        command->kernel = value;
    else if ((value = after(word, "--cpu=")))
        command->cpu = value;
    else if ((value = after(word, "--local-size=")))
        parse_local_size(command, value);
    else if (strcmp(word, "--scalar") == 0)
        command->variant_flags |= BT_VARIANT_SCALAR;
    else if (strcmp(word, "--explain") == 0)
        bt_quote_option(&command->options, "-baton-explain");
    else if (strcmp(word, "--help") == 0)
        exit(fputs(usage, stdout) < 0);
    else if (strcmp(word, "--version") == 0) {
        print_version();
        exit(EXIT_SUCCESS);
    } else if (strcmp(word, "--gpu") != 0 && !parse_pass_option(command, word))
        errx(BT_EXIT_USAGE, "the option '%s' is not known; see --help", word);
}

static void parse_command(struct command *command, char **words)
{
    /* First, since the names of passes depend on it. */
    for (char **word = words; *word; word++)
        if (strcmp(*word, "--gpu") == 0)
            command->target = BT_TARGET_GPU;

    for (const char *word; (word = *words++);) {
        bool has_value = word[0] == '-' && strlen(word) == 2 && strchr("oDI", word[1]);
        if (has_value && !*words)
            errx(BT_EXIT_USAGE, "the option '%s' needs a value", word);

        if (after(word, "--"))
            parse_long_option(command, word);
        else if (strcmp(word, "-o") == 0) {
            command->output = *words++;
            command->emits = true;
        } else if (word[0] == '-' && word[1]) {
            bt_quote_option(&command->options, word);
            if (has_value)
                bt_quote_option(&command->options, *words++);
        } else if (command->input)
            errx(BT_EXIT_USAGE, "one file at a time: '%s' or '%s'", command->input, word);
        else
            command->input = word;
    }
    if (!command->input)
        errx(BT_EXIT_USAGE, "no file to compile; see --help");
}

static void apply_build_options(struct command *command)
{
    struct bt_options options;
    struct bt_buffer log = {0};
    if (!bt_parse_options(command->options.data, BT_STAGE_COMPILE, &options, &log)) {
        fwrite(log.data, 1, log.size, stderr);
        exit(BT_EXIT_USAGE);
    }
    command->explains = (options.flags & BT_OPTION_EXPLAIN) != 0;
    command->variant_flags |= bt_variant_flags(options.flags);
    bt_options_free(&options);
}

static void print_log(const struct bt_buffer *log)
{
    bt_write_descriptor(STDERR_FILENO, bt_buffer_span(log));
}

static void run_or_exit(const struct bt_request *request, enum bt_output form,
                        struct bt_results *results)
{
    bool done = bt_run_job(request, form, results);
    print_log(&results->log);
    if (!done)
        exit(EXIT_FAILURE);
}

static struct bt_input read_input(const struct command *command, struct bt_buffer *bytes)
{
    bool is_stdin = strcmp(command->input, "-") == 0;
    if (!(is_stdin ? bt_read_descriptor(STDIN_FILENO, BT_MAX_SOURCE_SIZE, bytes)
                   : bt_read_file(command->input, BT_MAX_SOURCE_SIZE, bytes)))
        err(EXIT_FAILURE, "cannot read %s", command->input);

    return (struct bt_input){is_stdin ? "<source>" : command->input, bt_buffer_span(bytes)};
}

static struct bt_variant variant_of(const struct command *command)
{
    struct bt_variant variant = {.flags = command->variant_flags};
    memcpy(variant.local_size, command->local_size, sizeof variant.local_size);
    return variant;
}

static void run_pass(const struct command *command, struct bt_buffer *output)
{
    struct bt_buffer bytes = {0};
    struct bt_input input = read_input(command, &bytes);
    struct bt_variant variant = variant_of(command);
    struct bt_generate_job job = {.kernel = command->kernel,
                                  .variant = &variant,
                                  .cpu = command->cpu,
                                  .only_pass = command->only_pass};
    bt_run_pass_on_text(command->target, input.name, input.bytes, &job, output);
    bt_buffer_free(&bytes);
}

static void build(const struct command *command, struct bt_results *program)
{
    struct bt_buffer bytes = {0};
    struct bt_input input = read_input(command, &bytes);
    struct bt_request request = {
        .job = BT_JOB_LINK, .target = command->target, .input_count = 1, .inputs = &input};
    if (!bt_looks_like_binary(input.bytes)) {
        request.job = BT_JOB_BUILD;
        request.options = command->options.data;
        request.is_spirv = bt_looks_like_spirv(input.bytes);
    }
    run_or_exit(&request, command->form, program);
    bt_buffer_free(&bytes);
}

static void generate_kernel(const struct command *command, const struct bt_results *program,
                            const struct bt_kernel_info *info, struct bt_buffer *code)
{
    struct bt_variant variant = variant_of(command);
    if (command->target == BT_TARGET_GPU && !bt_sees_groups(info))
        variant.flags |= BT_VARIANT_UNGROUPED;
    struct bt_request request = {.job = command->explains ? BT_JOB_EXPLAIN : BT_JOB_GENERATE,
                                 .target = command->target,
                                 .kernel = info->name,
                                 .cpu = command->cpu,
                                 .variant = {(const char *)&variant, sizeof variant},
                                 .input_count = 1,
                                 .inputs =
                                     &(struct bt_input){.bytes = bt_buffer_span(&program->output)}};

    struct bt_results results = {0};
    run_or_exit(&request, command->form, &results);
    bt_buffer_append(code, results.output.data, results.output.size);
    bt_results_free(&results);
}

static void generate(const struct command *command, const struct bt_results *program,
                     struct bt_buffer *code)
{
    struct bt_description description;
    if (!bt_read_description(bt_buffer_span(&program->description), &description))
        errx(EXIT_FAILURE, "out of memory");
    if (command->emits_code && command->form == BT_OUTPUT_OBJECT && !command->kernel &&
        description.kernel_count != 1)
        errx(BT_EXIT_USAGE, "an object holds one kernel; name it with --kernel");

    bool found = !command->kernel;
    for (size_t i = 0; i < description.kernel_count; i++) {
        const char *name = description.kernels[i].name;
        if (command->kernel && strcmp(name, command->kernel) != 0)
            continue;
        generate_kernel(command, program, &description.kernels[i], code);
        found = true;
    }
    if (!found)
        errx(EXIT_FAILURE, "%s has no kernel '%s'", command->input, command->kernel);
    bt_description_free(&description);
}

static void write_output(const struct command *command, const struct bt_buffer *bytes)
{
    const char *path =
        command->output && strcmp(command->output, "-") != 0 ? command->output : NULL;
    int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666) : STDOUT_FILENO;
    if (fd >= 0 && isatty(fd) && command->form == BT_OUTPUT_OBJECT)
        errx(BT_EXIT_USAGE, "the output is not text; name a file with -o");
    if (fd < 0 || bytes->failed || !bt_write_descriptor(fd, bt_buffer_span(bytes)) || close(fd))
        err(EXIT_FAILURE, "cannot write %s", path ? path : "to standard output");
}

int main(int argc, char **argv)
{
    bt_limit_resources(LIMITS_MEMORY);
    if (argc == 2 && strcmp(argv[1], BT_SERVE_OPTION) == 0)
        return bt_serve();

    bt_on_fatal_error(print_log);
    struct command command = {.form = BT_OUTPUT_OBJECT};
    parse_command(&command, argv + 1);
    apply_build_options(&command);

    struct bt_results program = {0};
    struct bt_buffer code = {0};
    if (command.only_pass) {
        parse_form(&command, "ir");
        run_pass(&command, &code);
    } else {
        build(&command, &program);
        if (bt_debug_options.print_after && !command.emits && !command.explains) {
            bt_debug_options.stops_there = true;
            command.form = BT_OUTPUT_IR;
        }
        if (command.emits_code || command.explains || bt_debug_options.print_after)
            generate(&command, &program, &code);
    }
    if (command.emits)
        write_output(&command, command.emits_code ? &code : &program.output);

    bt_buffer_free(&code);
    bt_results_free(&program);
    bt_buffer_free(&command.options);
    return EXIT_SUCCESS;
}
