/* Makes the function that runs the regions for every vector of every group that it is given.
 *
 *   after:   for each group:
 *                region 0: for z, y, and x in steps of `lanes`: region_0(...)
 *                          go on to the region that it named, or to the next group
 *                region 1: ...
 *
 * Scratch memory holds the local arguments, the local variables, and then each vector's private
 * arrays and saved values. Without barriers all vectors use the same place.
 */
#include "compiler/cpu/debug/variables.h"
#include "compiler/cpu/workgroup/passes.h"
#include "compiler/cpu/workgroup/polls.h"
#include "compiler/cpu/workgroup/signature.h"
#include "compiler/ir/debug_options.h"

#include <llvm-c/DebugInfo.h>

/* LLVM's time grows with the square of what it can hoist out of a loop. So a long region is called,
 * not inlined, and where regions are many, each has its loops in a function of their own. Neither
 * is done with -g, where only one function can stand for the kernel. */
enum { MAX_INLINED_INSTRUCTIONS = 4000, MAX_INLINED_BLOCKS = 300, MAX_REGIONS_TOGETHER = 24 };

/* LLVM would write out dozens of iterations of a short region, which only takes time to compile. */
enum { MAX_UNROLLED_ITERATIONS = 4 };

struct builder {
    struct bt_kernel *k;
    LLVMBuilderRef b;
    LLVMValueRef function;
    LLVMValueRef *args; /* of the next call of a region */
    unsigned arg_count;
    LLVMValueRef contexts;  /* the first vector's part of scratch memory */
    LLVMValueRef origin[3]; /* the group's first global id */
    LLVMValueRef shown;     /* where a debugger looks for the work-item's private memory, or NULL */
};

static LLVMValueRef entry_param(const struct builder *g, enum bt_entry_parameter which)
{
    return LLVMGetParam(g->function, which);
}

static LLVMValueRef launch_field(const struct builder *g, size_t offset, LLVMTypeRef type)
{
    return bt_load(g->b, type,
                   bt_offset(g->b, entry_param(g, BT_ENTRY_LAUNCH), bt_i64(g->b, offset)), 4);
}

static LLVMValueRef launch_number(const struct builder *g, size_t offset, size_t size)
{
    return LLVMBuildZExt(g->b, launch_field(g, offset, bt_int_type(g->b, 8 * size)),
                         bt_int_type(g->b, 64), "");
}

#define LAUNCH_NUMBER(g, field)                                                                    \
    launch_number(g, offsetof(struct bt_launch, field), sizeof((struct bt_launch){0}.field))

static LLVMValueRef smaller(LLVMBuilderRef b, LLVMValueRef x, LLVMValueRef y)
{
    return bt_intrinsic(b, "llvm.umin", BT_TYPES(LLVMTypeOf(x)), BT_VALUES(x, y));
}

/* ---- Once for each call ---- */

static void read_launch(struct builder *g)
{
    for (unsigned d = 0; d < 3; d++) {
        uint32_t known = g->k->local_size[d];
        /* The bound changes nothing, but tells LLVM that the loops over a group are short. */
        g->args[BT_ITEM_ENQUEUED_SIZE + d] =
            known ? bt_i64(g->b, known)
                  : smaller(g->b, LAUNCH_NUMBER(g, local_size[d]), bt_i64(g->b, BT_MAX_GROUP_SIZE));
        g->args[BT_ITEM_GLOBAL_SIZE + d] = LAUNCH_NUMBER(g, global_size[d]);
        g->args[BT_ITEM_GLOBAL_OFFSET + d] = LAUNCH_NUMBER(g, global_offset[d]);
        g->args[BT_ITEM_GROUP_COUNT + d] = LAUNCH_NUMBER(g, group_count[d]);
    }
    g->args[BT_ITEM_WORK_DIM] = LAUNCH_NUMBER(g, work_dim);
    g->args[BT_ITEM_LANE] = bt_i64(g->b, 0);
    g->args[BT_PARAM_LAUNCH] = entry_param(g, BT_ENTRY_LAUNCH);
    g->args[BT_PARAM_STOP] = entry_param(g, BT_ENTRY_STOP);
    g->args[BT_PARAM_PROGRAM_DATA] = launch_field(g, offsetof(struct bt_launch, program_data),
                                                  bt_pointer_type(g->b, BT_PRIVATE));
}

static void read_arguments(struct builder *g, const LLVMTypeRef *types)
{
    LLVMBuilderRef b = g->b;
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(g->k->module);
    for (unsigned i = 0; i < g->k->arg_count; i++) {
        LLVMTypeRef copied = g->k->copied_types[i], type = copied ? copied : types[i];
        LLVMValueRef *arg = &g->args[BT_PARAM_ARGS + i];
        LLVMValueRef address =
            bt_offset(b, entry_param(g, BT_ENTRY_ARGS), bt_i64(b, g->k->arg_offsets[i]));
        if (copied) {
            *arg = bt_variable(b, type);
            LLVMSetAlignment(*arg, BT_MAX_ALIGNMENT);
            LLVMBuildMemCpy(b, *arg, BT_MAX_ALIGNMENT, address, BT_ARG_ALIGNMENT,
                            bt_i64(b, LLVMABISizeOfType(layout, type)));
        } else if (type == bt_pointer_type(b, BT_LOCAL)) {
            LLVMValueRef offset = bt_load(b, bt_int_type(b, 64), address, BT_ARG_ALIGNMENT);
            *arg = LLVMBuildAddrSpaceCast(b, bt_offset(b, entry_param(g, BT_ENTRY_SCRATCH), offset),
                                          type, "");
        } else {
            *arg = bt_load(b, type, address, BT_ARG_ALIGNMENT);
        }
    }
}

static void divide_scratch(struct builder *g)
{
    LLVMBuilderRef b = g->b;
    const struct bt_kernel *k = g->k;
    LLVMValueRef scratch = entry_param(g, BT_ENTRY_SCRATCH);
    LLVMValueRef locals = bt_start_of_locals(k, g->function);
    g->args[BT_PARAM_LOCALS] = LLVMBuildAddrSpaceCast(b, locals, bt_pointer_type(b, BT_LOCAL), "");
    BT_FOR_EACH (struct bt_placed *, local, k->locals)
        g->args[BT_PARAM_ARGS + k->arg_count + local_index] =
            bt_offset(b, g->args[BT_PARAM_LOCALS], bt_i64(b, local->offset));
    g->contexts = bt_offset(b, locals, bt_i64(b, bt_round_up(k->local_bytes, BT_MAX_ALIGNMENT)));
    g->args[BT_ITEM_LOCAL_START] = LLVMBuildPtrToInt(b, scratch, bt_int_type(b, 64), "");
    g->args[BT_ITEM_PRIVATE_START] = LLVMBuildPtrToInt(b, g->contexts, bt_int_type(b, 64), "");

    LLVMTypeRef shared = LLVMArrayType2(bt_int_type(b, 8), k->cpu->shared_bytes);
    for (unsigned i = BT_PARAM_GROUP_IN; i <= BT_PARAM_GROUP_OUT; i++)
        LLVMSetAlignment(g->args[i] = bt_variable(b, shared), BT_CACHE_LINE);
}

static void find_stack(struct builder *g)
{
    LLVMValueRef end = g->args[BT_ITEM_STACK_END] = bt_stack_pointer(g->b);
    g->args[BT_ITEM_STACK_START] =
        LLVMBuildSub(g->b, end, bt_i64(g->b, BT_RECURSION_STACK_SIZE), "");
}

/* ---- Once for each region of each group ---- */

static void call_region(struct builder *g, const struct bt_region *region,
                        const LLVMValueRef *local_id, LLVMValueRef context)
{
    LLVMBuilderRef b = g->b;
    const LLVMValueRef *size = &g->args[BT_ITEM_LOCAL_SIZE];
    LLVMValueRef linear = bt_i64(b, 0);
    for (int d = 2; d >= 0; d--) {
        LLVMValueRef id = g->k->cpu->is_linear ? bt_i64(b, 0) : local_id[d];
        g->args[BT_ITEM_LOCAL_ID + d] = id;
        g->args[BT_ITEM_GLOBAL_ID + d] = LLVMBuildNUWAdd(b, g->origin[d], id, "");
        linear = LLVMBuildNUWAdd(b, LLVMBuildNUWMul(b, linear, size[d], ""), local_id[d], "");
    }
    g->args[BT_ITEM_LINEAR_ID] = linear;
    g->args[BT_PARAM_PRIVATE] = context;
    if (g->shown)
        LLVMSetVolatile(LLVMBuildStore(b, context, g->shown), true);
    g->args[BT_PARAM_SAVED] = bt_offset(b, context, bt_i64(b, bt_private_size(g->k)));
    g->args[BT_ITEM_PRIVATE_END] =
        LLVMBuildPtrToInt(b, g->args[BT_PARAM_SAVED], bt_int_type(b, 64), "");
    bt_call(b, region->function, g->args, g->arg_count);
}

static void run_vectors(struct builder *g, const struct bt_region *region)
{
    LLVMBuilderRef b = g->b;
    LLVMValueRef extent[3], local_id[3];
    for (unsigned d = 0; d < 3; d++) {
        extent[d] = g->args[BT_ITEM_LOCAL_SIZE + d];
        if (g->k->cpu->is_linear && d > 0) {
            extent[0] = LLVMBuildNUWMul(b, extent[0], extent[d], "");
            extent[d] = bt_i64(b, 1);
        }
    }
    LLVMValueRef next_context = bt_variable(b, LLVMTypeOf(g->contexts));
    LLVMBuildStore(b, g->contexts, next_context);

    const struct bt_cpu_kernel *own = bt_as_in_region(g->k, region).cpu;
    const unsigned axis = own->axis, inner_first[] = {axis, 1 - axis, 2};
    struct bt_counted_loop loops[3];
    for (int i = 2; i >= 0; i--) {
        loops[i] = bt_begin_loop(b);
        local_id[inner_first[i]] = loops[i].index;
    }
    LLVMValueRef context = bt_read(b, next_context);
    if (g->k->cpu->interrupts_vectors)
        LLVMBuildStore(b, bt_offset(b, context, bt_i64(b, bt_context_size(g->k))), next_context);
    g->args[BT_ITEM_LIVE_LANES] = LLVMBuildNUWSub(b, extent[axis], local_id[axis], "");
    call_region(g, region, local_id, context);
    for (unsigned i = 0; i < 3; i++) {
        unsigned step = i == 0 ? own->lanes : i == 1 ? own->rows : 1;
        LLVMValueRef back_edge = bt_end_loop(b, loops[i], step, extent[inner_first[i]]);
        if (g->k->cpu->lanes > 1 &&
            g->k->local_size[inner_first[i]] > MAX_UNROLLED_ITERATIONS * step)
            bt_request_unroll_count(back_edge, 1);
    }
}

static void run_until_all_finish(struct builder *g, const struct bt_region *region)
{
    LLVMBuilderRef b = g->b;
    LLVMTypeRef i32 = bt_int_type(b, 32);
    LLVMValueRef was = bt_offset(b, g->args[BT_PARAM_GROUP_IN], bt_i64(b, BT_UNFINISHED_OFFSET));
    LLVMValueRef is = bt_offset(b, g->args[BT_PARAM_GROUP_OUT], bt_i64(b, BT_UNFINISHED_OFFSET));
    LLVMBasicBlockRef again = bt_new_block(b, "again"), finished = bt_new_block(b, "");
    LLVMBuildBr(b, again);
    LLVMPositionBuilderAtEnd(b, again);
    bt_store(b, bt_load(b, i32, is, 4), was, 4);
    bt_store(b, bt_i32(b, 0), is, 4);
    run_vectors(g, region);
    LLVMBuildCondBr(b, LLVMBuildIsNotNull(b, bt_load(b, i32, is, 4), ""), again, finished);
    LLVMPositionBuilderAtEnd(b, finished);
}

static void run_region(struct builder *g, const struct bt_region *region)
{
    if (region->yields)
        run_until_all_finish(g, region);
    else
        run_vectors(g, region);
}

/* The new function takes what the region takes for the group's first vector. */
static void run_region_outlined(struct builder *g, const struct bt_region *region)
{
    LLVMBasicBlockRef here = LLVMGetInsertBlock(g->b);
    struct builder apart = *g;
    apart.function = bt_begin_function(g->k, LLVMGlobalGetValueType(region->function));
    bt_name_after_kernel(g->k, apart.function);
    LLVMSetLinkage(apart.function, LLVMInternalLinkage);
    for (unsigned i = BT_PARAM_GROUP_IN; i <= BT_PARAM_GROUP_OUT; i++) {
        bt_add_attribute(apart.function, i + 1, "noalias", 0);
        bt_add_attribute(apart.function, i + 1, "dereferenceable", g->k->cpu->shared_bytes);
    }
    apart.args = BT_NEW(LLVMValueRef, g->arg_count);
    LLVMGetParams(apart.function, apart.args);
    apart.contexts = apart.args[BT_PARAM_PRIVATE];
    g->args[BT_PARAM_PRIVATE] = g->contexts;
    for (unsigned d = 0; d < 3; d++) {
        apart.origin[d] = apart.args[BT_ITEM_GLOBAL_ID + d];
        g->args[BT_ITEM_GLOBAL_ID + d] = g->origin[d];
    }
    bt_request_polls(g->k, apart.args[BT_PARAM_STOP]);
    run_region(&apart, region);
    LLVMBuildRetVoid(g->b);

    LLVMPositionBuilderAtEnd(g->b, here);
    bt_call(g->b, apart.function, g->args, g->arg_count);
}

static void run_regions(struct builder *g)
{
    LLVMBuilderRef b = g->b;
    const struct bt_list *regions = &g->k->cpu->regions;
    LLVMValueRef in = g->args[BT_PARAM_GROUP_IN], out = g->args[BT_PARAM_GROUP_OUT];
    LLVMBasicBlockRef *starts = BT_NEW(LLVMBasicBlockRef, regions->count);
    for (unsigned i = 0; i < regions->count; i++)
        starts[i] = bt_new_block(b, "region");
    LLVMBasicBlockRef done = bt_new_block(b, "done");
    LLVMBuildBr(b, starts[0]);

    BT_FOR_EACH (struct bt_region *, region, *regions) {
        LLVMPositionBuilderAtEnd(b, starts[region->number]);
        LLVMBuildMemCpy(b, in, 1, out, 1, bt_i64(b, g->k->cpu->shared_bytes));
        bt_store(b, LLVMConstNull(bt_int_type(b, 8 * BT_SHARED_HEADER_BYTES)), out, 4);
        if (regions->count > MAX_REGIONS_TOGETHER && !g->k->debug_scope &&
            !bt_is_skipped("outline-region-loops"))
            run_region_outlined(g, region);
        else
            run_region(g, region);

        /* A region that cannot end the kernel goes to its first successor if to no other. */
        struct bt_region *const *next = (struct bt_region *const *)region->successors.items;
        unsigned count = region->successors.count, first = count > 0 && !region->may_end;
        LLVMValueRef choice = LLVMBuildSwitch(b, bt_load(b, bt_int_type(b, 32), out, 4),
                                              first ? starts[next[0]->number] : done, count);
        for (unsigned i = first; i < count; i++)
            LLVMAddCase(choice, bt_i32(b, next[i]->number), starts[next[i]->number]);
    }
    LLVMPositionBuilderAtEnd(b, done);
}

/* ---- Once for each group ---- */

static void enter_group(struct builder *g, const LLVMValueRef *group_id)
{
    LLVMBuilderRef b = g->b;
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef id = bt_read(b, group_id[d]), size = g->args[BT_ITEM_ENQUEUED_SIZE + d];
        LLVMValueRef before = LLVMBuildNUWMul(b, id, size, "");
        LLVMValueRef left = LLVMBuildNUWSub(b, g->args[BT_ITEM_GLOBAL_SIZE + d], before, "");
        g->args[BT_ITEM_GROUP_ID + d] = id;
        g->args[BT_ITEM_LOCAL_SIZE + d] =
            g->k->has_full_groups || g->k->local_size[d] == 1 ? size : smaller(b, size, left);
        g->origin[d] = LLVMBuildNUWAdd(b, g->args[BT_ITEM_GLOBAL_OFFSET + d], before, "");
    }
}

static void step_group_id(struct builder *g, const LLVMValueRef *group_id)
{
    LLVMBuilderRef b = g->b;
    LLVMValueRef carry = bt_i64(b, 1);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef id = LLVMBuildAdd(b, g->args[BT_ITEM_GROUP_ID + d], carry, "");
        LLVMValueRef wraps = LLVMBuildICmp(b, LLVMIntEQ, id, g->args[BT_ITEM_GROUP_COUNT + d], "");
        LLVMBuildStore(b, d < 2 ? LLVMBuildSelect(b, wraps, bt_i64(b, 0), id, "") : id,
                       group_id[d]);
        carry = LLVMBuildZExt(b, wraps, LLVMTypeOf(id), "");
    }
}

static void run_groups(struct builder *g)
{
    LLVMBuilderRef b = g->b;
    LLVMValueRef group_id[3], rest = entry_param(g, BT_ENTRY_FIRST);
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef count = g->args[BT_ITEM_GROUP_COUNT + d];
        group_id[d] = bt_variable(b, LLVMTypeOf(rest));
        LLVMBuildStore(b, d < 2 ? LLVMBuildURem(b, rest, count, "") : rest, group_id[d]);
        rest = LLVMBuildUDiv(b, rest, count, "");
    }
    struct bt_counted_loop groups = bt_begin_loop(b);
    enter_group(g, group_id);
    run_regions(g);
    step_group_id(g, group_id);
    /* Volatile, because the polls that return early are not there yet. */
    LLVMValueRef finished = LLVMBuildAdd(b, groups.index, bt_i64(b, 1), "");
    LLVMSetVolatile(LLVMBuildStore(b, finished, entry_param(g, BT_ENTRY_FINISHED)), true);
    bt_end_loop(b, groups, 1, entry_param(g, BT_ENTRY_COUNT));
    LLVMBuildRetVoid(b);
}

static void prepare_to_call(struct builder *g, LLVMValueRef region)
{
    LLVMSetLinkage(region, LLVMInternalLinkage);
    bool is_short = bt_instruction_count(region) <= MAX_INLINED_INSTRUCTIONS &&
                    (g->k->cpu->lanes > 1 || LLVMCountBasicBlocks(region) <= MAX_INLINED_BLOCKS);
    if (is_short || g->k->debug_scope || bt_is_skipped("outline-long-regions")) {
        bt_add_attribute(region, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        return;
    }
    bt_name_after_kernel(g->k, region);
    bt_add_attribute(region, LLVMAttributeFunctionIndex, "noinline", 0);
    bt_request_polls_in(g->k, region);
}

void bt_make_group_loop(struct bt_kernel *k)
{
    const struct bt_region *first = k->cpu->regions.items[0];
    struct builder g = {.k = k, .b = k->b, .arg_count = LLVMCountParams(first->function)};
    LLVMTypeRef *types = BT_NEW(LLVMTypeRef, g.arg_count);
    LLVMGetParamTypes(LLVMGlobalGetValueType(first->function), types);
    g.args = BT_NEW(LLVMValueRef, g.arg_count);
    for (unsigned i = 0; i < g.arg_count; i++)
        g.args[i] = LLVMConstNull(types[i]);

    g.function = bt_begin_function(
        k, bt_entry_type(k, LLVMVoidTypeInContext(LLVMGetBuilderContext(k->b)), true));
    bt_name_after_kernel(k, g.function);
    LLVMSetSubprogram(g.function, k->debug_scope);
    g.shown = bt_declare_moved_variables(g.function);
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions)
        prepare_to_call(&g, region->function);

    LLVMPositionBuilderAtEnd(k->b, LLVMGetEntryBasicBlock(g.function));
    LLVMSetCurrentDebugLocation2(k->b, NULL);
    bt_request_polls(k, entry_param(&g, BT_ENTRY_STOP));
    read_launch(&g);
    read_arguments(&g, types + BT_PARAM_ARGS);
    divide_scratch(&g);
    if (k->recurses)
        find_stack(&g);
    run_groups(&g);
    k->cpu->loops = g.function;
    k->cpu->regions = (struct bt_list){0};
}
