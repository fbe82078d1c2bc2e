#include "compiler/driver/jobs.h"

#include "compiler/driver/assembly.h"
#include "compiler/driver/bitcode.h"
#include "compiler/driver/describe.h"
#include "compiler/driver/targets.h"
#include "compiler/frontend/frontend.h"
#include "compiler/ir/kernel_attributes.h"
#include "compiler/spirv/spirv.h"

#include "abi/dependencies.h"
#include "abi/processor.h"

#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Modules belong to the context, and go with it. */
struct job {
    const struct bt_request *request;
    struct bt_results *results;
    struct bt_options options;
    LLVMContextRef context;
    const struct bt_code_generator *generator;
    const char *host_cpu; /* LLVM's name for the client's processor; NULL if that is ours */
    const char *cpu;      /* what code is for: the one that the request names, or else that */
};

/* Without a handler, LLVM prints its diagnostics, and exits after an error. */
static void log_error(LLVMDiagnosticInfoRef diagnostic, void *log)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    bt_buffer_printf(log, "error: %s\n", text);
    LLVMDisposeMessage(text);
}

/* Nothing more is linked to an executable, so only its kernels and variables are of use. Programs
 * that include large libraries of functions shrink to a small part. */
static void prune(LLVMModuleRef program)
{
    BT_FOR_FUNCTIONS (f, program)
        if (!LLVMIsDeclaration(f) && !bt_is_kernel(f))
            LLVMSetLinkage(f, LLVMInternalLinkage);
    BT_FOR_GLOBALS (g, program)
        if (LLVMIsGlobalConstant(g) && !LLVMIsDeclaration(g))
            LLVMSetLinkage(g, LLVMInternalLinkage);

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPasses(program, "globaldce", NULL, options));
    LLVMDisposePassBuilderOptions(options);
}

/* Copies a variant to aligned memory, with a word for each of `arg_count` arguments. */
static const struct bt_variant *complete_variant(struct bt_span given, unsigned arg_count,
                                                 struct bt_buffer *storage)
{
    size_t size = sizeof(struct bt_variant) + arg_count * sizeof(uint32_t);
    struct bt_variant *variant = bt_buffer_extend(storage, size);
    if (variant) {
        memset(variant, 0, size);
        if (given.size)
            memcpy(variant, given.data, BT_MIN(given.size, size));
        variant->arg_count = arg_count;
    }
    return variant;
}

/* Consumes `module`. */
static bool generate_code(struct job *job, LLVMModuleRef module, const char *name,
                          struct bt_span given, enum bt_output form, struct bt_buffer *code)
{
    LLVMValueRef kernel = LLVMGetNamedFunction(module, name);
    struct bt_buffer variant = {0}, *log = &job->results->log;
    struct bt_generate_job details = {
        .kernel = name,
        .variant = complete_variant(given, kernel ? LLVMCountParams(kernel) : 0, &variant),
        .cpu = job->cpu,
        .output = form,
        .remarks = job->request->job == BT_JOB_EXPLAIN ? log : NULL};
    bool done = details.variant && job->generator->generate(module, &details, code, log);
    LLVMDisposeModule(module);
    bt_buffer_free(&variant);
    return done;
}

static bool try_assembly(struct job *job, struct bt_span bitcode, const char *kernel)
{
    struct bt_buffer *log = &job->results->log;
    LLVMModuleRef module = bt_read_module(job->context, bitcode, kernel, log);
    if (!module || !bt_has_assembly(module)) {
        LLVMDisposeModule(module);
        return module != NULL;
    }

    /* Said beforehand, since some assembly is a fatal error to the back end. */
    size_t said = log->size;
    bt_buffer_printf(log, "error: kernel '%s' reaches inline assembly that fails for x86-64:\n",
                     kernel);

    struct bt_variant general = {.flags = bt_variant_flags(job->options.flags)};
    struct bt_buffer code = {0};
    bool done =
        bt_prepare_assembly(module, log) &&
        generate_code(job, module, kernel, (struct bt_span){(const char *)&general, sizeof general},
                      BT_OUTPUT_OBJECT, &code);
    if (done)
        log->size = said;
    bt_buffer_free(&code);
    return done;
}

/* Whether a kernel reaches its assembly, and whether that assembles, shows only in generating its
 * code. It is a build that has a log, so that is tried now, on the binary in the job's output.
 * But only the driver can assemble PTX. */
static bool check_assembly(struct job *job, LLVMModuleRef program)
{
    if (job->request->target != BT_TARGET_CPU || !bt_has_assembly(program))
        return true;

    struct bt_binary binary;
    bool is_usable = bt_read_binary(bt_buffer_span(&job->results->output), &binary);
    BT_FOR_FUNCTIONS (f, program)
        is_usable =
            is_usable && (!bt_is_kernel(f) || try_assembly(job, binary.bitcode, bt_name(f)));
    return is_usable;
}

static bool write_program(struct job *job, LLVMModuleRef module, enum bt_binary_type type)
{
    struct bt_results *results = job->results;
    if (type == BT_BINARY_EXECUTABLE) {
        prune(module);
        if (!bt_describe_program(module, &results->description, &results->log))
            return false;
    }
    bt_write_module(module, type, &results->output);
    return type != BT_BINARY_EXECUTABLE || check_assembly(job, module);
}

static bool compile(struct job *job, enum bt_binary_type type)
{
    const struct bt_request *request = job->request;
    struct bt_results *results = job->results;
    if (!bt_parse_options(request->options, BT_STAGE_COMPILE, &job->options, &results->log))
        return false;
    if (request->inputs[0].bytes.size > BT_MAX_SOURCE_SIZE) {
        bt_buffer_printf(&results->log, "error: the source is over the limit of %d MiB\n",
                         BT_MAX_SOURCE_SIZE >> 20);
        return false;
    }

    LLVMModuleRef module =
        request->is_spirv ? bt_compile_spirv(job->context, request, &job->options, &results->log)
                          : bt_compile_source(job->context, request, &job->options, &results->log,
                                              &results->dependencies);
    return module && bt_check_sub_group_sizes(module, &results->log) &&
           write_program(job, module, type);
}

static LLVMModuleRef read_input(struct job *job, size_t index, const char *kernel,
                                enum bt_binary_type *type)
{
    struct bt_binary binary;
    if (!bt_read_binary(job->request->inputs[index].bytes, &binary)) {
        bt_buffer_printf(&job->results->log, "error: the program binary is damaged\n");
        return NULL;
    }
    *type = binary.type;
    return bt_read_module(job->context, binary.bitcode, kernel, &job->results->log);
}

static bool link_inputs(struct job *job)
{
    const struct bt_request *request = job->request;
    if (!bt_parse_options(request->options, BT_STAGE_LINK, &job->options, &job->results->log))
        return false;

    LLVMModuleRef program = NULL;
    unsigned types = 0;
    for (size_t i = 0; i < request->input_count; i++) {
        enum bt_binary_type type;
        LLVMModuleRef module = read_input(job, i, NULL, &type);
        if (!module || (program && LLVMLinkModules2(program, module)))
            return false;
        program = program ? program : module;
        types |= type;
    }
    if (job->options.flags & BT_OPTION_CREATE_LIBRARY)
        return write_program(job, program, BT_BINARY_LIBRARY);

    /* An executable is linked only to be described, and stays the same, byte for byte. */
    if (types == BT_BINARY_EXECUTABLE && request->input_count == 1) {
        struct bt_span binary = request->inputs[0].bytes;
        bt_buffer_append(&job->results->output, binary.data, binary.size);
        return bt_describe_program(program, &job->results->description, &job->results->log) &&
               check_assembly(job, program);
    }

    /* The math options of a link only give leave. They act on whole kernels, so they are declined
     * wherever they could reach a library's code. */
    if (types == BT_BINARY_OBJECT)
        bt_record_options(program, &job->options);
    return write_program(job, program, BT_BINARY_EXECUTABLE);
}

static bool generate(struct job *job, enum bt_output form)
{
    const struct bt_request *request = job->request;
    LLVMModuleRef module = read_input(job, 0, request->kernel, &(enum bt_binary_type){0});
    return module && generate_code(job, module, request->kernel, request->variant, form,
                                   &job->results->output);
}

/* Code is generated later, but it is a build that has a log to say this in. */
static bool check_processor(const struct job *job)
{
    return !job->generator->host_can_run ||
           job->generator->host_can_run(job->host_cpu, job->cpu, &job->results->log);
}

static bool dispatch(struct job *job, enum bt_output form)
{
    job->generator = bt_find_code_generator(job->request->target, &job->results->log);
    if (!job->generator)
        return false;
    switch (job->request->job) {
    case BT_JOB_COMPILE: return compile(job, BT_BINARY_OBJECT);
    case BT_JOB_BUILD: return check_processor(job) && compile(job, BT_BINARY_EXECUTABLE);
    case BT_JOB_LINK: return check_processor(job) && link_inputs(job);
    case BT_JOB_INSPECT:
        return bt_list_spec_constants(job->request->inputs[0].bytes, &job->results->output,
                                      &job->results->log);
    default: return generate(job, form);
    }
}

static struct bt_buffer *current_log;
static void (*report_log)(const struct bt_buffer *log);

static void die(const char *reason)
{
    bt_buffer_printf(current_log, "error: the compiler failed: %s\n", reason);
    report_log(current_log);
    _exit(EXIT_FAILURE);
}

void bt_on_fatal_error(void (*report)(const struct bt_buffer *log))
{
    report_log = report;
    LLVMInstallFatalErrorHandler(die);
}

bool bt_run_job(const struct bt_request *request, enum bt_output form, struct bt_results *results)
{
    struct job job = {.request = request, .results = results, .context = LLVMContextCreate()};
    current_log = &results->log;
    job.host_cpu = bt_name_processor(request->processor);
    job.cpu = request->cpu && *request->cpu ? request->cpu : job.host_cpu;
    LLVMContextSetDiagnosticHandler(job.context, log_error, &results->log);
    bool done = dispatch(&job, form);
    LLVMContextDispose(job.context);
    bt_options_free(&job.options);

    if (results->output.failed || results->description.failed || results->dependencies.failed) {
        bt_buffer_printf(&results->log, "error: the compiler ran out of memory\n");
        return false;
    }
    return done;
}

void bt_results_free(struct bt_results *results)
{
    bt_buffer_free(&results->output);
    bt_buffer_free(&results->log);
    bt_buffer_free(&results->description);
    bt_buffer_free(&results->dependencies);
}
