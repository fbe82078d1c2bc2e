/* The CPU's passes, in order. */
#include "compiler/cpu/pipeline.h"

#include "compiler/check/passes.h"
#include "compiler/cpu/debug/variables.h"
#include "compiler/cpu/llvm_passes.h"
#include "compiler/cpu/prepare/address_spaces.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/cpu/vectorise/pass.h"
#include "compiler/cpu/workgroup/passes.h"
#include "compiler/cpu/workgroup/polls.h"
#include "compiler/cpu/x86/emit.h"
#include "compiler/cpu/x86/halves.h"
#include "compiler/cpu/x86/passes.h"
#include "compiler/lower/line_tables.h"
#include "compiler/lower/passes.h"
#include "compiler/lower/program_data.h"
#include "compiler/lower/recursion.h"
#include "compiler/lower/subroutines.h"

#include <llvm-c/DebugInfo.h>

// clang-format off
static bool has_name(const struct bt_kernel *k) { return k->name; }
static bool has_source(const struct bt_kernel *k) { return k->source; }
static bool has_item(const struct bt_kernel *k) { return k->item; }
static bool has_regions(const struct bt_kernel *k) { return k->cpu->regions.count > 0; }
static bool has_loops(const struct bt_kernel *k) { return k->cpu->loops; }
static bool is_optimised(const struct bt_kernel *k) { return !k->is_unoptimised; }
static bool is_unoptimised(const struct bt_kernel *k) { return k->is_unoptimised; }
static bool optimises_calls(const struct bt_kernel *k)
    { return is_optimised(k) && bt_item_functions(k).count > 1; }
static bool has_barriers(const struct bt_kernel *k) { return k->has_barriers; }
static bool has_sub_groups(const struct bt_kernel *k) { return k->has_sub_groups; }
static bool is_scalar(const struct bt_kernel *k) { return k->cpu->lanes == 1; }
static bool is_vector(const struct bt_kernel *k) { return k->cpu->lanes > 1; }
static bool has_barriers_or_lanes(const struct bt_kernel *k)
    { return has_barriers(k) || is_vector(k); }
static bool is_linear(const struct bt_kernel *k) { return is_vector(k) && k->cpu->is_linear; }
static bool is_soa(const struct bt_kernel *k) { return is_vector(k) && !k->cpu->is_aos; }
static bool lacks_mask_registers(const struct bt_kernel *k)
    { return !k->is_unoptimised && !k->cpu->target->has_mask_registers; }
// clang-format on

static void mirror_variables(struct bt_kernel *k)
{
    bt_mirror_variables(k->module);
}

/* The back end then leaves each line's instructions together. */
static void keep_order(struct bt_kernel *k)
{
    BT_FOR_FUNCTIONS (function, k->module) {
        if (!LLVMGetSubprogram(function))
            continue;
        bt_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
        bt_add_attribute(function, LLVMAttributeFunctionIndex, "optnone", 0);
    }
}

static void infer_address_spaces(BT_UNUSED struct bt_kernel *k, LLVMValueRef function)
{
    bt_infer_address_spaces(function, BT_GENERIC);
}

static void canonicalise(struct bt_kernel *k, LLVMValueRef function)
{
    bt_canonicalise_flow(k->machine, function);
}

static void canonicalise_item(struct bt_kernel *k)
{
    canonicalise(k, k->item);
}

static void canonicalise_regions(struct bt_kernel *k)
{
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions)
        canonicalise(k, region->function);
}

static void scalarise_item(struct bt_kernel *k)
{
    bt_scalarise(k->machine, k->item);
}

static void lower_halves(struct bt_kernel *k)
{
    bt_lower_halves(k, k->cpu->target);
}

// clang-format off
const struct bt_pass bt_cpu_passes[] = {
    {"a module", BT_STAGE, .when = has_name},
    {"drop-line-tables", .run = bt_drop_line_tables, .when = bt_is_unchecked},
    {"place-program-data", .run = bt_place_program_data},

    {"a kernel", BT_STAGE, .when = has_source},
    {"mark-own-code", .run = bt_mark_own_code, .when = bt_is_checked},
    {"link-builtins", .run = bt_link_library},
    {"make-item-function", .run = bt_make_item_function},

    {"an item function", BT_STAGE, .when = has_item},
    {"retarget", .run = bt_retarget},
    {"make-division-safe", .run = bt_make_division_safe},
    {"mirror-variables", .run = mirror_variables, .when = is_unoptimised},
    {"plan-inlining", .run = bt_plan_inlining, .when = bt_is_unchecked},
        {"limit-inlining", .kind = BT_PART},
        {"outline-builtins", .kind = BT_PART},
    {"inline", .run = bt_inline, .when = bt_is_unchecked},
    {"inline-for-checks", .run = bt_inline_for_checks, .when = bt_is_checked},
    {"insert-checks", .run = bt_insert_checks, .when = bt_is_checked},
    {"lower-primitives", .run = bt_lower_primitives},
        {"known-image-formats", .kind = BT_PART},
    {"infer-address-spaces", BT_OPTIMISATION, .run_on_each = infer_address_spaces,
     .when = is_optimised},
    {"annotate-aliasing", BT_OPTIMISATION, .run_on_each = bt_annotate_aliasing,
     .when = is_optimised},
    {"tidy-item", .run = bt_tidy_item, .when = is_optimised},
    {"promote-volatile-ids", BT_OPTIMISATION, .run = bt_promote_volatile_ids, .when = is_optimised},
    {"pass-item-parameters", .run = bt_pass_item_parameters},
    {"guard-recursion", .run = bt_guard_recursion},
    {"prune-checks", .run_on_each = bt_prune_checks, .when = bt_is_checked},
    {"unroll-private-loops", BT_OPTIMISATION, .run_on_each = bt_unroll_private_loops,
     .when = is_optimised},
    {"propagate-constants", .llvm = "ipsccp", .when = optimises_calls},
    {"optimise-item", .run = bt_optimise_item, .when = is_optimised},
    {"prune-checks-again", .run_on_each = bt_prune_checks, .when = bt_is_checked},
    {"narrow-counters", BT_OPTIMISATION, .run_on_each = bt_narrow_counters, .when = is_optimised},
    {"privatise-atomics", BT_OPTIMISATION, .run = bt_privatise_atomics, .when = is_optimised},
    {"split-local-records", BT_OPTIMISATION, .run = bt_split_local_records, .when = is_optimised},
    {"pack-elements", BT_OPTIMISATION, .run = bt_pack_elements, .when = is_optimised},
    {"mark-yields", .run = bt_mark_yields, .when = has_sub_groups},
    {"choose-lanes", .run = bt_choose_lanes},
        {"lanes-along-y", .kind = BT_PART},
        {"lanes-across-rows", .kind = BT_PART},
        {"fewer-lanes", .kind = BT_PART},
        {"more-lanes", .kind = BT_PART},
        {"one-line-per-stream", .kind = BT_PART},
        {"aos", .kind = BT_PART},
    {"jam-rows", BT_OPTIMISATION, .run = bt_jam_rows, .when = is_vector},
    {"linearise-ids", .run = bt_linearise_ids, .when = is_linear},
    {"expand-copies", BT_OPTIMISATION, .run_on_each = bt_expand_copies, .when = is_vector},
    {"canonicalise-flow", .run_on_each = canonicalise, .when = is_vector},
    {"block-loops", BT_OPTIMISATION, .run = bt_block_loops, .when = is_vector},
    {"blend-small-arrays", BT_OPTIMISATION, .run_on_each = bt_blend_small_arrays,
     .when = is_vector},
    {"unroll-rows", BT_OPTIMISATION, .run = bt_unroll_rows, .when = is_vector},
    {"scalarise", .run = scalarise_item, .when = is_soa},
    {"place-private-memory", .run = bt_place_private_memory},
        {"interleave-private", .kind = BT_PART},
        {"interleave-across-calls", .kind = BT_PART},
    {"tidy-subroutines", .run_on_each = bt_tidy_subroutine, .when = is_vector},
    {"finish-scalar-subroutines", .run_on_each = bt_finish_scalar_subroutine, .when = is_scalar},
    {"canonicalise-item", .run = canonicalise_item, .when = has_barriers_or_lanes},
    {"prefetch", BT_OPTIMISATION, .run = bt_insert_prefetches, .when = is_vector},
    {"prefetch-lists", BT_OPTIMISATION, .run = bt_prefetch_lists, .when = is_scalar},
    {"isolate-staging", BT_OPTIMISATION, .run = bt_isolate_staging, .when = has_barriers},
    {"bound-regions", BT_OPTIMISATION, .run = bt_bound_regions, .when = has_barriers},
    {"split-at-barriers", .run = bt_split_at_barriers},
        {"rematerialise", .kind = BT_PART},
        {"uniform-slots", .kind = BT_PART},
        {"strided-slots", .kind = BT_PART},
        {"share-slots", .kind = BT_PART},
        {"drop-redundant-saves", .kind = BT_PART},

    {"regions", BT_STAGE, .when = has_regions},
    {"canonicalise-regions", .run = canonicalise_regions, .when = is_vector},
    {"plan-regions", BT_OPTIMISATION, .run = bt_plan_regions, .when = is_vector},
    {"split-id-bits", BT_OPTIMISATION, .run = bt_split_ids_of_regions, .when = is_vector},
    {"merge-accesses", BT_OPTIMISATION, .run = bt_merge_region_accesses, .when = is_vector},
    {"vectorise", .run = bt_vectorise_regions, .when = is_vector},
        {"full-vectors", .kind = BT_PART},
        {"guards", .kind = BT_PART},
        {"narrow-indices", .kind = BT_PART},
        {"contiguous-accesses", .kind = BT_PART},
        {"reversed-accesses", .kind = BT_PART},
        {"interleaved-accesses", .kind = BT_PART},
        {"tables", .kind = BT_PART},
        {"border-blocks", .kind = BT_PART},
        {"hardware-gathers", .kind = BT_PART},
        {"word-gathers", .kind = BT_PART},
        {"short-offsets", .kind = BT_PART},
        {"full-mask-paths", .kind = BT_PART},
        {"read-within-page", .kind = BT_PART},
        {"combine-atomics", .kind = BT_PART},
        {"add-local-rows", .kind = BT_PART},
        {"unroll-local-atomics", .kind = BT_PART},
        {"divide-as-reals", .kind = BT_PART},
        {"unguarded-blocks", .kind = BT_PART},
        {"early-exits", .kind = BT_PART},
        {"specialise-callees", .kind = BT_PART},
    {"vectorise-own-loops", BT_OPTIMISATION, .run = bt_vectorise_own_loops, .when = is_scalar},
    {"cut-at-yields", .run = bt_cut_at_yields, .when = has_sub_groups},
    {"lower-scalar-calls", .run = bt_lower_scalar_calls},
    {"lower-checks", .run = bt_lower_checks, .when = bt_is_checked},
    {"demote-local-atomics", BT_OPTIMISATION, .run = bt_demote_local_atomics},
    {"lower-recursion-guards", .run = bt_lower_recursion_guards},
    {"make-group-loop", .run = bt_make_group_loop},
        {"outline-long-regions", .kind = BT_PART},
        {"outline-region-loops", .kind = BT_PART},

    {"a function with the loops", BT_STAGE, .when = has_loops},
    {"verify", .run = bt_verify},
    {"inline-regions", .llvm = "always-inline,globaldce,ipsccp,deadargelim"},
    {"optimise-loops", .run = bt_optimise_loops},
    {"lower-halves", .run = lower_halves},
    {"insert-polls", .run = bt_insert_polls},
        {"unpolled-short-loops", .kind = BT_PART},
        {"version-tight-loops", .kind = BT_PART},
    {"extend-masks", BT_OPTIMISATION, .run = bt_extend_masks, .when = lacks_mask_registers},
    {"freeze-dividends", .run = bt_freeze_dividends},
    {"drop-alignment", .run = bt_drop_alignment},
    {"keep-order", .run = keep_order, .when = is_unoptimised},
    {"export-entry", .run = bt_export_entry},
    {0},
};
// clang-format on

bool bt_generate_for_cpu(LLVMModuleRef program, const struct bt_generate_job *job,
                         struct bt_buffer *output, struct bt_buffer *log)
{
    static const struct bt_pipeline pipeline = {bt_cpu_passes, bt_transfer_cpu_state};
    struct bt_subtarget target;
    if (!bt_subtarget_open(&target, job->cpu, log))
        return false;

    struct bt_kernel k = bt_kernel_begin(program, job, &target.machine, log);
    k.cpu = &(struct bt_cpu_kernel){.target = &target, .lanes = 1, .rows = 1};
    bool done = job->only_pass ? bt_run_one_pass(&pipeline, job->only_pass, &k, output)
                               : bt_run_pipeline(&pipeline, &k) &&
                                     bt_emit(&target, program, job->output, output, log);
    bt_kernel_end(&k, done ? job->remarks : NULL);
    bt_subtarget_close(&target);
    return done;
}
