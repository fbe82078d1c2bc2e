#include "compiler/driver/jobs.h"

#include "abi/dependencies.h"
#include "compiler/backend/target.h"
#include "compiler/driver/bitcode.h"
#include "compiler/driver/describe.h"
#include "compiler/driver/frontend.h"
#include "compiler/ir/ir.h"

#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Modules belong to the context, and go with it. */
struct job {
    const struct bt_request *request;
    struct bt_results *results;
    struct bt_options options;
    LLVMContextRef context;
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

static bool write_program(struct job *job, LLVMModuleRef module, enum bt_binary_type type)
{
    struct bt_results *results = job->results;
    if (type == BT_BINARY_EXECUTABLE) {
        prune(module);
        if (!bt_describe_program(module, &results->description, &results->log))
            return false;
    }
    bt_write_module(module, type, &results->output);
    return true;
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

    LLVMModuleRef module = bt_compile_source(job->context, request->inputs, request->input_count,
                                             &job->options, &results->log, &results->dependencies);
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
        return bt_describe_program(program, &job->results->description, &job->results->log);
    }

    /* The math options of a link only give leave. They act on whole kernels, so they are declined
     * wherever they could reach a library's code. */
    if (types == BT_BINARY_OBJECT)
        bt_record_options(program, &job->options);
    return write_program(job, program, BT_BINARY_EXECUTABLE);
}

/* Copies the request's variant to aligned memory, with a word for each of `arg_count` arguments. */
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

static bool generate(struct job *job, enum bt_output form)
{
    const struct bt_request *request = job->request;
    struct bt_results *results = job->results;
    LLVMModuleRef module = read_input(job, 0, request->kernel, &(enum bt_binary_type){0});
    if (!module)
        return false;

    LLVMValueRef kernel = LLVMGetNamedFunction(module, request->kernel);
    struct bt_buffer variant = {0};
    struct bt_generate_job details = {
        .kernel = request->kernel,
        .variant =
            complete_variant(request->variant, kernel ? LLVMCountParams(kernel) : 0, &variant),
        .cpu = request->cpu && *request->cpu ? request->cpu : NULL,
        .output = form,
        .remarks = request->job == BT_JOB_EXPLAIN ? &results->log : NULL};
    bool done = details.variant && bt_generate(module, &details, &results->output, &results->log);
    bt_buffer_free(&variant);
    return done;
}

/* Code is generated later, but it is a build that has a log to say this in. */
static bool check_processor(const char *cpu, struct bt_buffer *log)
{
    if (!cpu || !*cpu)
        return true;

    struct bt_target wanted, own;
    bool is_usable = bt_target_open(&wanted, cpu, log) && bt_target_open(&own, NULL, log);
    if (is_usable) {
        is_usable = wanted.vector_bytes <= own.vector_bytes && wanted.has_fma <= own.has_fma;
        bt_target_close(&wanted);
        bt_target_close(&own);
    }
    if (!is_usable)
        bt_buffer_printf(log, "error: this machine cannot run code for BATON_CPU=%s\n", cpu);
    return is_usable;
}

static bool dispatch(struct job *job, enum bt_output form)
{
    const char *cpu = job->request->cpu;
    struct bt_buffer *log = &job->results->log;
    switch (job->request->job) {
    case BT_JOB_COMPILE: return compile(job, BT_BINARY_OBJECT);
    case BT_JOB_BUILD: return check_processor(cpu, log) && compile(job, BT_BINARY_EXECUTABLE);
    case BT_JOB_LINK: return check_processor(cpu, log) && link_inputs(job);
    default: return generate(job, form);
    }
}

bool bt_run_job(const struct bt_request *request, enum bt_output form, struct bt_results *results)
{
    struct job job = {.request = request, .results = results, .context = LLVMContextCreate()};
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
