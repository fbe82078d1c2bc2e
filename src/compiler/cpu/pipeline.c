/* The pipeline. */
#include "compiler/cpu/pipeline.h"

#include "compiler/builtins/library.h"
#include "compiler/cpu/vectorise/aos.h"
#include "compiler/cpu/vectorise/vectorise.h"
#include "compiler/cpu/x86/emit.h"
#include "compiler/lower/subroutines.h"

#include <llvm-c/Analysis.h>
#include <string.h>

#define COMBINE "instcombine<no-verify-fixpoint>"
#define ROTATE_AND_HOIST "loop-mssa(loop-instsimplify,loop-simplifycfg,loop-rotate,licm)"

/* Each function is tidied before its callers get copies of it. */
static const char inline_tidily[] =
    "function(lower-expect),cgscc(inline<only-mandatory>,function(sroa,early-cse,simplifycfg))";
static const char inline_plainly[] = "function(sroa,early-cse),always-inline,function(sroa)";

/* These keep the shape that the source has, which is the one that vectorises best: no loop is
 * versioned, partly unrolled or given wider counters. */
static const char tidy_item[] = "function(sroa,early-cse<memssa>,simplifycfg," COMBINE
                                ",simplifycfg," ROTATE_AND_HOIST ",simplifycfg)";
static const char optimise_item[] =
    "function(loop(loop-unroll-full),sroa,gvn," COMBINE ",correlated-propagation,memcpyopt,dse,"
    "simplifycfg<hoist-common-insts>," ROTATE_AND_HOIST ",adce," COMBINE ",simplifycfg),globaldce";

#define OPTIMISE_VECTORS(unswitch)                                                                 \
    "function(sroa,early-cse<memssa>,simplifycfg," COMBINE ",jump-threading,"                      \
    "correlated-propagation,simplifycfg,loop-mssa(licm," unswitch "),"                             \
    "loop(indvars,loop-deletion,loop-unroll-full),sroa,gvn,sccp," COMBINE ",dse,adce,"             \
    "simplifycfg," ROTATE_AND_HOIST "," COMBINE ",simplifycfg)"
static const char optimise_vectors[] = OPTIMISE_VECTORS("simple-loop-unswitch");

/* Where accesses test for a full mask, a short loop gets a copy for each answer. */
static const char optimise_forked_vectors[] = OPTIMISE_VECTORS("simple-loop-unswitch<nontrivial>");

/* The others take time that grows faster than the number of blocks. */
static const char optimise_huge[] = "function(sroa,early-cse,simplifycfg," COMBINE ",adce)";
enum { HUGE_BLOCK_COUNT = 900 };

static void verify(const struct bt_kernel *k)
{
    LLVMVerifyModule(k->module, LLVMAbortProcessAction, NULL);
}

static void optimise_item_functions(struct bt_kernel *k)
{
    struct bt_list functions = bt_item_functions(k);
    BT_FOR_EACH (LLVMValueRef, function, functions)
        bt_annotate_aliasing(k, function);
    bt_run_passes(k->target, k->module, tidy_item);
    bt_pass_item_parameters(k);
    bt_guard_recursion(k);
    BT_FOR_EACH (LLVMValueRef, function, functions)
        bt_unroll_private_loops(function);
    if (functions.count > 1)
        bt_run_passes(k->target, k->module, "ipsccp");
    bt_run_passes(k->target, k->module, optimise_item);
    bt_privatise_atomics(k);
}

static void build_item_function(struct bt_kernel *k)
{
    bt_make_item_function(k);
    bt_retarget(k);
    bt_make_division_safe(k);
    bt_plan_inlining(k);
    bt_run_passes(k->target, k->module, k->is_unoptimised ? inline_plainly : inline_tidily);
    bt_lower_primitives(k);
    bt_run_passes(k->target, k->module, "globaldce");
    if (k->is_unoptimised) {
        bt_pass_item_parameters(k);
        bt_guard_recursion(k);
    } else {
        optimise_item_functions(k);
    }
}

/* A region that has no AoS form after all is SoA by itself: its saved values lie alike. */
static const struct bt_shapes *prepare_region(struct bt_kernel *k, LLVMValueRef scalar)
{
    bt_canonicalise_flow(k->target, scalar);
    bt_merge_accesses(k, scalar, bt_item_shapes(k, scalar, false));
    const struct bt_shapes *shapes = bt_item_shapes(k, scalar, false);
    if (!k->is_aos || bt_has_aos_form(k->target, shapes))
        return shapes;
    struct bt_kernel soa = *k;
    soa.is_aos = false;
    bt_scalarise(k->target, scalar);
    return prepare_region(&soa, scalar);
}

static void vectorise_region(struct bt_kernel *k, struct bt_region *region,
                             struct bt_callees *callees)
{
    LLVMValueRef scalar = region->function;
    const struct bt_shapes *shapes = prepare_region(k, scalar);
    bt_explain_region(k, scalar, shapes);

    bool all_are_full = k->has_full_groups && bt_row_length(k) % k->lanes == 0;
    region->function =
        bt_vectorise(k->target, scalar, shapes,
                     all_are_full ? NULL : LLVMGetParam(scalar, BT_ITEM_LIVE_LANES), callees);
    LLVMDeleteFunction(scalar);
    if (k->has_sub_groups)
        bt_cut_at_yields(k, region);
}

static void vectorise_callee(struct bt_kernel *k, const struct bt_callee *form,
                             struct bt_callees *callees)
{
    struct bt_shape_options options = {
        .lanes = k->lanes, .parameters = form->parameters, .small_buffers = k->has_small_buffers};
    LLVMValueRef scalar = bt_clone_function(form->scalar);
    bt_scalarise(k->target, scalar);
    bt_canonicalise_flow(k->target, scalar);
    bt_merge_accesses(k, scalar, bt_analyse_shapes(scalar, &options));
    const struct bt_shapes *shapes = bt_analyse_shapes(scalar, &options);
    bt_vectorise_callee(k->target, form, scalar, shapes, callees);
    if (bt_is_subroutine(scalar)) {
        bt_explain_region(k, scalar, shapes);
        bt_finish_subroutine(k, form->wide, form->scalar);
    }
    LLVMDeleteFunction(scalar);
}

static void build_regions(struct bt_kernel *k)
{
    bt_choose_lanes(k);
    bt_prepare_for_lanes(k);
    struct bt_list functions = bt_item_functions(k);
    for (unsigned i = 1; i < functions.count && k->lanes == 1; i++)
        bt_finish_subroutine(k, functions.items[i], functions.items[i]);
    bt_split_at_barriers(k);
    if (k->lanes == 1)
        return;

    struct bt_callees callees = {.fixed_parameters = BT_PARAM_ARGS};
    BT_FOR_EACH (struct bt_region *, region, k->regions)
        vectorise_region(k, region, &callees);
    BT_FOR_EACH (struct bt_callee *, form, callees.all)
        vectorise_callee(k, form, &callees);
}

static const char *final_passes(const struct bt_kernel *k)
{
    unsigned max_blocks = 0;
    BT_FOR_FUNCTIONS (function, k->module)
        max_blocks = BT_MAX(max_blocks, LLVMCountBasicBlocks(function));
    if (k->is_unoptimised || max_blocks > HUGE_BLOCK_COUNT * (k->lanes > 1 ? 3 : 1))
        return optimise_huge;
    if (k->lanes == 1)
        return "default<O2>";
    return k->target->has_mask_registers ? optimise_vectors : optimise_forked_vectors;
}

static void build_entry_point(struct bt_kernel *k)
{
    bt_lower_scalar_calls(k);
    bt_lower_recursion_guards(k);
    LLVMValueRef loops = bt_make_group_loop(k);
    verify(k);
    bt_run_passes(k->target, k->module, "always-inline,globaldce,ipsccp,deadargelim");
    bt_run_passes(k->target, k->module, final_passes(k));
    bt_insert_polls(k);
    bt_extend_masks(k);
    bt_freeze_dividends(k);
    bt_drop_alignment(k);
    bt_export_entry(k, loops);
}

static bool generate(struct bt_kernel *k, enum bt_output form, struct bt_buffer *output,
                     struct bt_buffer *log)
{
    uint64_t data_bytes = bt_place_program_variables(k->module, &k->program_variables);
    k->has_small_buffers =
        k->variant->flags & BT_VARIANT_SMALL_BUFFERS && data_bytes < BT_SMALL_BUFFER_LIMIT;
    k->source = strcmp(k->name, BT_PROGRAM_INITIALISER) == 0
                    ? bt_make_initialiser(k)
                    : LLVMGetNamedFunction(k->module, k->name);
    if (!k->source || LLVMIsDeclaration(k->source)) {
        bt_buffer_printf(log, "error: there is no kernel named '%s'\n", k->name);
        return false;
    }
    if (!bt_link_builtins(k->module, log))
        return false;

    build_item_function(k);
    build_regions(k);
    build_entry_point(k);
    return bt_emit(k->target, k->module, form, output, log);
}

bool bt_generate(LLVMModuleRef program, const struct bt_generate_job *job, struct bt_buffer *output,
                 struct bt_buffer *log)
{
    struct bt_subtarget target;
    bool done = bt_subtarget_open(&target, job->cpu, log);
    if (done) {
        struct bt_kernel k = {.name = job->kernel,
                              .module = program,
                              .b = LLVMCreateBuilderInContext(LLVMGetModuleContext(program)),
                              .target = &target,
                              .variant = job->variant,
                              .remarks = job->remarks ? BT_NEW(struct bt_list, 1) : NULL};
        done = generate(&k, job->output, output, log);
        if (done && job->remarks)
            bt_write_remarks(&k, job->remarks);
        LLVMDisposeBuilder(k.b);
        bt_subtarget_close(&target);
    }
    LLVMDisposeModule(program);
    bt_arena_free_all();
    return done;
}

uint64_t bt_program_data_size(LLVMModuleRef program)
{
    uint64_t size = bt_place_program_variables(program, &(struct bt_list){0});
    bt_arena_free_all();
    return size;
}
