#include "compiler/cpu/llvm_passes.h"

#define COMBINE "instcombine<no-verify-fixpoint>"
#define ROTATE_AND_HOIST "loop-mssa(loop-instsimplify,loop-simplifycfg,loop-rotate,licm)"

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

static const char *final_passes(const struct bt_kernel *k)
{
    unsigned max_blocks = 0;
    BT_FOR_FUNCTIONS (function, k->module)
        max_blocks = BT_MAX(max_blocks, LLVMCountBasicBlocks(function));
    if (k->is_unoptimised || max_blocks > HUGE_BLOCK_COUNT * (k->cpu->lanes > 1 ? 3 : 1))
        return optimise_huge;
    if (k->cpu->lanes == 1)
        return "default<O2>";
    return k->cpu->target->has_mask_registers ? optimise_vectors : optimise_forked_vectors;
}

void bt_tidy_item(struct bt_kernel *k)
{
    bt_run_passes(k->machine, k->module, tidy_item);
}

void bt_optimise_item(struct bt_kernel *k)
{
    bt_run_passes(k->machine, k->module, optimise_item);
}

void bt_optimise_loops(struct bt_kernel *k)
{
    bt_run_passes(k->machine, k->module, final_passes(k));
}
