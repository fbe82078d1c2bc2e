/* The GPU's passes, in order. */
#include "compiler/ptx/pipeline.h"

#include "compiler/check/passes.h"
#include "compiler/ir/debug_options.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/program_data.h"
#include "compiler/lower/recursion.h"
#include "compiler/lower/subroutines.h"
#include "compiler/ptx/address_spaces.h"
#include "compiler/ptx/alignment.h"
#include "compiler/ptx/machine.h"
#include "compiler/ptx/neighbours.h"
#include "compiler/ptx/passes.h"
#include "compiler/ptx/windows.h"

#include <llvm-c/DebugInfo.h>

// clang-format off
static bool has_name(const struct bt_kernel *k) { return k->name; }
static bool has_source(const struct bt_kernel *k) { return k->source; }
static bool has_item(const struct bt_kernel *k) { return k->item; }
static bool has_entry(const struct bt_kernel *k) { return k->gpu->entry; }
static bool has_locks(const struct bt_kernel *k) { return k->gpu->has_locks; }
static bool is_optimised(const struct bt_kernel *k) { return !k->is_unoptimised; }
static bool is_tuned(const struct bt_kernel *k) { return is_optimised(k) && !bt_is_checked(k); }
static bool has_small_buffers(const struct bt_kernel *k) { return is_tuned(k) && k->has_small_buffers; }
static bool flushes_denormals(const struct bt_kernel *k) { return k->flushes_denormals; }
// clang-format on

static void strip_debug_info(struct bt_kernel *k)
{
    LLVMStripModuleDebugInfo(k->module);
}

static void flush_denormals(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        if (!LLVMIsDeclaration(function))
            LLVMAddTargetDependentFunctionAttr(function, "denormal-fp-math-f32",
                                               "preserve-sign,preserve-sign");
}

/* No optimiser may run before this: to NVPTX, the number of the generic space means "constant". */
static void merge_address_spaces(struct bt_kernel *k)
{
    bt_merge_address_spaces(k->module);
    k->item = LLVMGetNamedFunction(k->module, BT_ITEM_FUNCTION);
}

static void prune_checks(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module)
        if (!LLVMIsDeclaration(function))
            bt_prune_checks(k, function);
}

static void fix_windows(struct bt_kernel *k)
{
    bt_run_function_passes(k->machine, k->item, "loop-simplify");
    bt_fix_windows(k->item);
}

static void version_for_alignment(struct bt_kernel *k)
{
    if (bt_version_for_alignment(bt_entry_poll_request(k)))
        bt_remark(k, "wider accesses where rows are multiples of 4 elements");
}

static void deduce_alignment(struct bt_kernel *k)
{
    bt_deduce_alignment(k->gpu->entry);
}

static void share_addresses(struct bt_kernel *k)
{
    bt_share_addresses(k->gpu->entry);
}

/* Enough to show how often each loop runs. */
static const char tidy_item[] =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate))";

/* LLVM's usual passes, short of its vectorisers: the GPU has no vectors. */
#define SIMPLIFY "thinlto-pre-link<O2>"

static bool calculates_with_vectors_of_halves(const struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        BT_FOR_CODE (inst, function) {
            bool calculates = LLVMIsABinaryOperator(inst) || bt_calls(inst, "llvm.fma.") ||
                              bt_calls(inst, "llvm.fmuladd.");
            if (calculates && bt_is_half(inst) && bt_element_count(LLVMTypeOf(inst)) > 1)
                return true;
        }
    }
    return false;
}

#define OPTIMISE_ITEM(scalarise)                                                                   \
    SIMPLIFY                                                                                       \
    ",function(loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa," scalarise ",gvn,"           \
    "instcombine<no-verify-fixpoint>,simplifycfg,adce,infer-alignment),cgscc(function-attrs)"

/* Loops of few rounds are unrolled whole, and vectors taken apart. One instruction takes a pair of
 * halves, so where there are such, the parts are words. */
static void optimise_item(struct bt_kernel *k)
{
    bool keeps_pairs = calculates_with_vectors_of_halves(k) && !bt_is_skipped("pair-halves");
    bt_run_passes(k->machine, k->module,
                  keeps_pairs ? OPTIMISE_ITEM("scalarizer<min-bits=32>")
                              : OPTIMISE_ITEM("scalarizer"));
}

// clang-format off
const struct bt_pass bt_ptx_passes[] = {
    {"a module", BT_STAGE, .when = has_name},
    {"strip-debug-info", .run = strip_debug_info, .when = bt_is_unchecked},
    {"place-program-data", .run = bt_place_program_data},

    {"a kernel", BT_STAGE, .when = has_source},
    {"approximate-division", BT_OPTIMISATION, .run = bt_approximate_division},
    {"mark-own-code", .run = bt_mark_own_code, .when = bt_is_checked},
    {"link-builtins", .run = bt_link_library},
    {"make-item-function", .run = bt_make_item_function},

    {"an item function", BT_STAGE, .when = has_item},
    {"retarget", .run = bt_retarget},
    {"lower-space-tests", .run = bt_lower_space_tests},
    {"make-division-safe", .run = bt_make_division_safe},
    {"plan-inlining", .run = bt_plan_inlining, .when = bt_is_unchecked},
        {"limit-inlining", .kind = BT_PART},
        {"outline-builtins", .kind = BT_PART},
    {"inline", .run = bt_inline, .when = bt_is_unchecked},
    {"inline-for-checks", .run = bt_inline_for_checks, .when = bt_is_checked},
    {"insert-checks", .run = bt_insert_checks, .when = bt_is_checked},
    {"strip-lines", .run = strip_debug_info, .when = bt_is_checked},
    {"lower-primitives", .run = bt_lower_primitives},
        {"known-image-formats", .kind = BT_PART},
    {"drop-dead-branches", .llvm = "function(instsimplify,simplifycfg)"},
    {"annotate-aliasing", BT_OPTIMISATION, .run_on_each = bt_annotate_aliasing,
     .when = is_optimised},
    {"pass-item-parameters", .run = bt_pass_item_parameters},
    {"guard-recursion", .run = bt_guard_recursion},
    {"keep-null-pointers", .run = bt_keep_null_pointers},
    {"lower-gpu-primitives", .run = bt_lower_gpu_primitives},
    {"record-prints", .run = bt_record_prints},
    {"scope-atomics", .run = bt_scope_atomics},
    {"find-locks", .run_on_each = bt_find_locks},
    {"request-polls", .run_on_each = bt_request_polls_in_subroutine},
    {"merge-address-spaces", .run = merge_address_spaces},
    {"state-alignment", BT_OPTIMISATION, .run = bt_state_alignment},
    {"fix-windows", BT_OPTIMISATION, .run = fix_windows, .when = is_tuned},
    {"tidy-item", .llvm = tidy_item, .when = is_optimised},
    {"prune-checks", .run_on_each = bt_prune_checks, .when = bt_is_checked},
    {"unroll-private-loops", BT_OPTIMISATION, .run_on_each = bt_unroll_private_loops,
     .when = is_optimised},
    {"optimise-item", .run = optimise_item, .when = is_optimised},
        {"pair-halves", .kind = BT_PART},
    {"blend-small-arrays", BT_OPTIMISATION, .run_on_each = bt_blend_gpu_arrays,
     .when = is_optimised},
    {"find-global-accesses", BT_OPTIMISATION, .llvm = "function(infer-address-spaces,infer-alignment)",
     .when = is_optimised},
    {"mark-read-only-loads", BT_OPTIMISATION, .run = bt_mark_read_only_loads},
    {"widen-loads", BT_OPTIMISATION, .run = bt_widen_loads, .when = is_optimised},
    {"separate-lock-holders", .run = bt_separate_lock_holders, .when = has_locks},
    {"coarsen", BT_OPTIMISATION, .run = bt_coarsen, .when = is_tuned},
        {"jam", .kind = BT_PART},
        {"tile", .kind = BT_PART},
    {"make-entry", .run = bt_make_gpu_entry},

    {"an entry function", BT_STAGE, .when = has_entry},
    {"verify", .run = bt_verify},
    {"flush-denormals", .run = flush_denormals, .when = flushes_denormals},
    {"inline-item", .llvm = "always-inline,globaldce,function(sroa),deadargelim"},
    {"optimise-entry", .llvm = SIMPLIFY ",function(div-rem-pairs),globaldce", .when = is_optimised},
    {"prune-checks-again", .run = prune_checks, .when = bt_is_checked},
    {"version-for-alignment", BT_OPTIMISATION, .run = version_for_alignment, .when = is_tuned},
    {"insert-polls", .run = bt_insert_gpu_polls},
        {"unpolled-short-loops", .kind = BT_PART},
        {"version-tight-loops", .kind = BT_PART},
        {"unroll-tight-loops", .kind = BT_PART},
    {"deduce-alignment", BT_OPTIMISATION, .run = deduce_alignment, .when = is_optimised},
    {"share-addresses", BT_OPTIMISATION, .run = share_addresses, .when = has_small_buffers},
    {"allow-overlap", BT_OPTIMISATION, .run = bt_allow_overlap},
    {"cheapen-conversions", BT_OPTIMISATION, .run = bt_cheapen_conversions},
    {"pool-constants", BT_OPTIMISATION, .run = bt_pool_constants, .when = is_optimised},
    {"make-reductions", BT_OPTIMISATION, .run = bt_make_reductions},
    {"lower-textures", .run = bt_lower_textures},
    {"lower-stack-guards", .run = bt_lower_stack_guards},
    {"lower-checks", .run = bt_lower_gpu_checks, .when = bt_is_checked},
    {0},
};
// clang-format on

static void transfer_state(struct bt_state *s, struct bt_kernel *k)
{
    bt_state_record(s, "items");
    bt_state_value(s, &k->gpu->items);
    bt_state_record(s, "entry");
    bt_state_value(s, &k->gpu->entry);
    BT_STATE_FIELD(s, k->gpu, has_locks);
    BT_STATE_FIELD(s, &k->gpu->code, items[0]);
    BT_STATE_FIELD(s, &k->gpu->code, items[1]);
    if (k->gpu->items && !k->gpu->axes)
        k->gpu->axes = BT_NEW(unsigned, LLVMCountParams(k->item));
    for (unsigned i = 0; k->gpu->items && i < LLVMCountParams(k->item); i++)
        BT_STATE_FIELD(s, k->gpu, axes[i]);
}

bool bt_generate_ptx(LLVMModuleRef program, const struct bt_generate_job *job,
                     struct bt_buffer *output, struct bt_buffer *log)
{
    static const struct bt_pipeline pipeline = {bt_ptx_passes, transfer_state};
    struct bt_machine machine;
    bt_ptx_machine_open(&machine, &(struct bt_gpu_code){0});

    struct bt_kernel k = bt_kernel_begin(program, job, &machine, log);
    k.gpu = BT_NEW(struct bt_gpu_kernel, 1);
    k.gpu->code.items[0] = k.gpu->code.items[1] = 1;
    bool done = job->only_pass
                    ? bt_run_one_pass(&pipeline, job->only_pass, &k, output)
                    : bt_run_pipeline(&pipeline, &k) && bt_emit_ptx(&k, job->output, output);
    bt_kernel_end(&k, done ? job->remarks : NULL);
    bt_ptx_machine_close(&machine);
    return done;
}
