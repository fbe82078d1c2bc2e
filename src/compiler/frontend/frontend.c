#include "compiler/frontend/frontend.h"

#include "abi/features.h"
#include "abi/kernel.h"
#include "compiler/frontend/clang.h"
#include "compiler/ir/kernel_attributes.h"

#include <string.h>

// clang-format off
static const char *const fixed_arguments[] = {
    /* The host's triple would coerce vector and struct arguments, and tie binaries to x86. */
    "-triple", "spir64", "-x", "cl", "-U__SPIR__", "-U__SPIR", "-U__SPIR64__", "-U__SPIR64",
    /* Unoptimised, but with what optimisation needs later. */
    "-O2", "-disable-llvm-passes", "-disable-llvm-verifier",
    "-fdeclare-opencl-builtins", "-finclude-default-header", "-cl-kernel-arg-info",
    "-nostdsysteminc", "-nobuiltininc", "-internal-isystem", BT_CLANG_INCLUDE_DIRECTORY,
    "-ferror-limit", "50",
    "-Wno-unknown-attributes", "-Wno-unknown-pragmas",
    "-Wno-pass-failed", "-Wno-format", "-Wno-stack-exhausted",
    "-D__OPENCL_VERSION__=310", "-DCL_VERSION_3_1=310", "-D__IMAGE_SUPPORT__",
};

/* Remarks name lines, and so does checked mode, even of a binary that was built without it. */
static const char *const line_table_arguments[] = {
    "-debug-info-kind=line-tables-only", "-gno-column-info", "-fdebug-compilation-dir=.",
};

/* Programs in use rely on what were warnings before Clang 15, and enable other vendors' extensions.
 * Only -Werror holds them to the letter. */
static const char *const lenient_arguments[] = {
    "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int",
    "-Wno-ignored-pragmas",
};
// clang-format on

static const struct {
    enum bt_option flag;
    const char *argument;
} flag_arguments[] = {
    {BT_OPTION_SINGLE_CONSTANTS, "-cl-single-precision-constant"},
    {BT_OPTION_NO_SIGNED_ZEROS, "-cl-no-signed-zeros"},
    {BT_OPTION_FINITE_MATH, "-cl-finite-math-only"},
    {BT_OPTION_UNSAFE_MATH, "-cl-unsafe-math-optimizations"},
    {BT_OPTION_FAST_MATH, "-cl-fast-relaxed-math"},
    {BT_OPTION_NO_WARNINGS, "-w"},
    {BT_OPTION_WARNINGS_FAIL, "-Werror"},
    {BT_OPTION_DEBUG, "-debug-info-kind=limited"},
    {BT_OPTION_DEBUG, "-dwarf-version=5"},
};

static const char *language_argument(unsigned language)
{
    switch (language) {
    case 100: return "-cl-std=CL1.0";
    case 110: return "-cl-std=CL1.1";
    case 120: return "-cl-std=CL1.2";
    case 200: return "-cl-std=CL2.0";
    default: return "-cl-std=CL3.0";
    }
}

static void add(struct bt_buffer *arguments, const char *argument)
{
    bt_buffer_append(arguments, &argument, sizeof argument);
}

/* Clang defines the macros of the later extensions only from OpenCL C 2.0 on, and their functions
 * hang on those macros. `enabled` keeps the text of one argument. */
static void add_features(struct bt_buffer *arguments, unsigned language, bt_feature_set absent,
                         struct bt_buffer *enabled)
{
    bt_buffer_printf(enabled, "-cl-ext=-all");
    for (size_t i = 0; i < bt_feature_count; i++) {
        const struct bt_feature *feature = &bt_features[i];
        if (!(feature->flags & BT_IN_LANGUAGE) || absent >> i & 1)
            continue;
        bt_buffer_printf(enabled, ",+%s", feature->name);
        if (language >= 200 || feature->flags & BT_EXTENSION ||
            strstr(feature->name, "integer_dot_product")) {
            add(arguments, "-D");
            add(arguments, feature->name);
        }
    }
    add(arguments, enabled->data);
    arguments->failed |= enabled->failed;
}

static void add_options(struct bt_buffer *arguments, const struct bt_options *options)
{
    add(arguments, language_argument(options->language));
    /* Clang knows nothing past 3.0, to which 3.1 only adds what were extensions. */
    if (options->language == 310) {
        add(arguments, "-U__OPENCL_C_VERSION__");
        add(arguments, "-D__OPENCL_C_VERSION__=310");
    }
    if (!(options->flags & BT_OPTION_WARNINGS_FAIL))
        bt_buffer_append(arguments, lenient_arguments, sizeof lenient_arguments);
    if (!(options->flags & BT_OPTION_DEBUG))
        bt_buffer_append(arguments, line_table_arguments, sizeof line_table_arguments);
    for (size_t i = 0; i < BT_COUNT(flag_arguments); i++)
        if (options->flags & flag_arguments[i].flag)
            add(arguments, flag_arguments[i].argument);

    /* Each value stands apart from its option, where nothing can take it for another. */
    const struct bt_buffer *words = &options->preprocessor;
    for (size_t at = 0; at < words->size; at += strlen(words->data + at) + 1) {
        add(arguments, words->data[at + 1] == 'D' ? "-D" : "-I");
        add(arguments, words->data + at + 2);
    }
}

static bool has_address_taken(LLVMValueRef variable)
{
    BT_FOR_USES (use, variable)
        if (bt_address_of(LLVMGetUser(use)) != variable &&
            !bt_calls(LLVMGetUser(use), "llvm.lifetime."))
            return true;
    return false;
}

/* Names would slow every pass down. Checked mode wants only those of variables with an address. */
static void drop_names(LLVMValueRef function)
{
    LLVMContextRef context = LLVMGetValueContext(function);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        LLVMSetValueName2(LLVMGetParam(function, i), "", 0);
    BT_FOR_BLOCKS (block, function)
        LLVMSetValueName2(LLVMBasicBlockAsValue(block), "", 0);
    BT_FOR_CODE (inst, function) {
        const char *name = bt_name(inst);
        if (LLVMIsAAllocaInst(inst) && !strstr(name, ".tmp") && has_address_taken(inst)) {
            LLVMMetadataRef text = LLVMMDStringInContext2(context, name, strcspn(name, "."));
            bt_set_metadata(inst, BT_NAME_METADATA,
                            LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &text, 1)));
        }
        LLVMSetValueName2(inst, "", 0);
    }
}

static bool limit_alignment(LLVMValueRef variable)
{
    if (LLVMGetAlignment(variable) <= BT_MAX_VARIABLE_ALIGNMENT)
        return false;
    LLVMSetAlignment(variable, BT_MAX_VARIABLE_ALIGNMENT);
    return true;
}

/* More would overflow a stack, or be assumed of memory that lacks it. */
static void limit_alignments(LLVMModuleRef module, struct bt_buffer *log)
{
    bool is_cut = false;
    BT_FOR_GLOBALS (global, module)
        is_cut |= limit_alignment(global);
    BT_FOR_FUNCTIONS (function, module)
        BT_FOR_CODE (inst, function)
            is_cut |= LLVMIsAAllocaInst(inst) && limit_alignment(inst);
    if (is_cut)
        bt_buffer_printf(
            log, "warning: a variable asks for more alignment than it gets, which is %d bytes\n",
            BT_MAX_VARIABLE_ALIGNMENT);
}

void bt_finish_module(LLVMModuleRef module, const struct bt_options *options, struct bt_buffer *log)
{
    limit_alignments(module, log);
    BT_FOR_FUNCTIONS (f, module) {
        drop_names(f);
        bt_remove_attribute(f, LLVMAttributeFunctionIndex, "optnone");
        if (!LLVMIsDeclaration(f) && !(options->flags & BT_OPTION_EXACT_DIVISION))
            LLVMAddTargetDependentFunctionAttr(f, BT_INEXACT_DIVISION_ATTRIBUTE, "");
    }
    bt_record_options(module, options);
}

void bt_record_options(LLVMModuleRef module, const struct bt_options *options)
{
    unsigned flags = options->flags;
    BT_FOR_FUNCTIONS (f, module) {
        if (LLVMIsDeclaration(f))
            continue;
        if (flags & BT_OPTION_UNSAFE_MATH)
            LLVMAddTargetDependentFunctionAttr(f, BT_RELAXED_MATH_ATTRIBUTE, "");
        if (flags & BT_OPTION_FLUSH_DENORMALS)
            LLVMAddTargetDependentFunctionAttr(f, BT_FLUSH_DENORMALS_ATTRIBUTE, "");
        if (flags & BT_OPTION_OPT_DISABLE)
            LLVMAddTargetDependentFunctionAttr(f, BT_OPT_DISABLE_ATTRIBUTE, "");
        if (flags & BT_OPTION_CHECK_BOUNDS)
            LLVMAddTargetDependentFunctionAttr(f, BT_CHECK_BOUNDS_ATTRIBUTE, "");
        if (flags & BT_OPTION_CHECK_LOCAL_RACES)
            LLVMAddTargetDependentFunctionAttr(f, BT_CHECK_LOCAL_RACES_ATTRIBUTE, "");
        if (flags & BT_OPTION_CHECK_GLOBAL_RACES)
            LLVMAddTargetDependentFunctionAttr(f, BT_CHECK_GLOBAL_RACES_ATTRIBUTE, "");
        if (options->language >= 200 && !(flags & BT_OPTION_UNIFORM_GROUPS))
            LLVMAddTargetDependentFunctionAttr(f, BT_NON_UNIFORM_ATTRIBUTE, "");
    }
}

LLVMModuleRef bt_compile_source(LLVMContextRef context, const struct bt_request *request,
                                const struct bt_options *options, struct bt_buffer *log,
                                struct bt_buffer *dependencies)
{
    struct bt_buffer arguments = {0}, features = {0}, renaming = {0};
    bt_buffer_append(&arguments, fixed_arguments, sizeof fixed_arguments);
    /* Embedded headers seem to lie in the current directory, and come before any -I. */
    if (request->input_count > 1)
        add(&arguments, "-I.");
    add_features(&arguments, options->language, request->absent_features, &features);
    add_options(&arguments, options);
    if (request->source_copy && *request->source_copy) {
        bt_buffer_printf(&renaming, "-fdebug-prefix-map=%s=%s", request->inputs[0].name,
                         request->source_copy);
        add(&arguments, renaming.data);
        arguments.failed |= renaming.failed;
    }
    add(&arguments, request->inputs[0].name);

    struct bt_clang_job job = {.arguments = (const char *const *)arguments.data,
                               .argument_count = arguments.size / sizeof(char *),
                               .files = request->inputs,
                               .file_count = request->input_count,
                               .will_be_linked = request->job == BT_JOB_COMPILE,
                               .log = log,
                               .dependencies = dependencies};
    LLVMModuleRef module = arguments.failed ? NULL : bt_run_clang(context, &job);
    bt_buffer_free(&arguments);
    bt_buffer_free(&features);
    bt_buffer_free(&renaming);
    if (module)
        bt_finish_module(module, options, log);
    return module;
}
