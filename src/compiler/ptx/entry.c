/* Makes the function that the driver launches, in which a thread works out who it is.
 *
 *   after:   kernel entry({struct bt_gpu_launch, arguments, image views} p)
 *            { id = p.first_id + block * size + thread; item(id, ..., arguments, locals); }
 *
 * In ungrouped code a thread first tests that it is within the range. A block of coarse code runs
 * a tile of groups, as far as the grid has them.
 */
#include "compiler/ptx/passes.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct entry {
    struct bt_kernel *k;
    LLVMBuilderRef b;
    LLVMValueRef *args;    /* of the item function */
    LLVMValueRef place[3]; /* of the thread's first work-item in the grid, in 32 bits */
    LLVMValueRef block_size[3];
    LLVMValueRef first_group[3]; /* of the block in the grid */
    LLVMValueRef *local_args;    /* for each argument: its offset among a group's, or NULL */
};

static bool is_ungrouped(const struct bt_kernel *k)
{
    return k->variant->flags & BT_VARIANT_UNGROUPED;
}

static bool knows_block_size(const struct bt_kernel *k)
{
    return k->local_size[0] && (k->has_full_groups || is_ungrouped(k));
}

/* Of one group's local variables. */
static uint64_t variable_bytes(const struct bt_kernel *k)
{
    return bt_round_up(k->local_bytes, BT_MAX_ALIGNMENT);
}

/* ---- The parameter ---- */

static LLVMValueRef parameter_at(const struct entry *e, uint64_t offset)
{
    return bt_offset(e->b, LLVMGetParam(e->k->gpu->entry, 0), bt_i64(e->b, offset));
}

static LLVMValueRef read_number(const struct entry *e, size_t offset, size_t size)
{
    return bt_load(e->b, bt_int_type(e->b, 8 * size), parameter_at(e, offset), size);
}

#define FIELD_SIZE(field) sizeof((struct bt_gpu_launch){0}.field)
#define READ(e, field) read_number(e, offsetof(struct bt_gpu_launch, field), FIELD_SIZE(field))
#define READ_ALONG(e, field, d)                                                                    \
    read_number(e, offsetof(struct bt_gpu_launch, field) + (d) * FIELD_SIZE(field) / 3,            \
                FIELD_SIZE(field) / 3)

/* Told that a pointer is to global memory, LLVM uses the faster instructions for it. */
static LLVMValueRef read_pointer(const struct entry *e, uint64_t offset, LLVMTypeRef type,
                                 bool is_aligned)
{
    LLVMValueRef global =
        bt_load(e->b, bt_pointer_type(e->b, BT_GLOBAL), parameter_at(e, offset), 8);
    if (is_aligned)
        bt_set_metadata(global, "align",
                        LLVMMDNodeInContext(LLVMGetBuilderContext(e->b),
                                            BT_VALUES(bt_i64(e->b, BT_MAX_ALIGNMENT))));
    return LLVMBuildPointerCast(e->b, global, type, "");
}

static LLVMValueRef read_copy(const struct entry *e, uint64_t offset, uint64_t size,
                              LLVMTypeRef type)
{
    LLVMValueRef copy = bt_variable(e->b, LLVMArrayType2(bt_int_type(e->b, 8), size));
    LLVMSetAlignment(copy, BT_MAX_ALIGNMENT);
    LLVMBuildMemCpy(e->b, copy, BT_MAX_ALIGNMENT, parameter_at(e, offset), BT_ARG_ALIGNMENT,
                    bt_i64(e->b, size));
    return LLVMBuildPointerCast(e->b, copy, type, "");
}

static uint64_t size_of_argument(const struct bt_kernel *k, unsigned arg)
{
    LLVMTypeRef copied = k->copied_types[arg];
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(k->module),
                             copied ? copied : LLVMTypeOf(bt_param(k, BT_PARAM_ARGS + arg)));
}

/* Where the view of image argument `arg` lies; for the count of arguments, the parameter's end. */
static uint64_t offset_of_view(const struct bt_kernel *k, unsigned arg)
{
    unsigned last = k->arg_count - 1;
    uint64_t end = k->arg_count ? k->arg_offsets[last] + size_of_argument(k, last) : 0;
    uint64_t offset = sizeof(struct bt_gpu_launch) + bt_round_up(end, BT_ARG_ALIGNMENT);
    for (unsigned i = 0; i < arg; i++)
        offset += k->opaque_kinds[i] == BT_ARG_IMAGE ? sizeof(struct bt_image_view) : 0;
    return offset;
}

static LLVMValueRef shared_at(const struct entry *e, LLVMValueRef offset)
{
    return bt_offset(e->b, bt_shared_memory(e->k), offset);
}

/* NULL for a local one. */
static LLVMValueRef read_argument(const struct entry *e, unsigned arg)
{
    const struct bt_kernel *k = e->k;
    LLVMValueRef parameter = bt_param(k, BT_PARAM_ARGS + arg);
    LLVMTypeRef type = LLVMTypeOf(parameter);
    uint64_t offset = sizeof(struct bt_gpu_launch) + k->arg_offsets[arg];
    if (k->copied_types[arg])
        return read_copy(e, offset, size_of_argument(k, arg), type);
    if (k->opaque_kinds[arg] == BT_ARG_IMAGE)
        return read_copy(e, offset_of_view(k, arg), sizeof(struct bt_image_view), type);
    if (k->opaque_kinds[arg] == BT_ARG_SAMPLER || !bt_is_kind(type, LLVMPointerTypeKind))
        return bt_load(e->b, type, parameter_at(e, offset), BT_ARG_ALIGNMENT);
    if (bt_space_of(parameter) != BT_LOCAL)
        return read_pointer(e, offset, type,
                            bt_has_attribute(k->item, BT_PARAM_ARGS + arg + 1, "align") &&
                                k->variant->flags & BT_VARIANT_OWN_BUFFERS);
    e->local_args[arg] = read_number(e, offset, 4);
    return NULL;
}

static void read_pointers_and_arguments(struct entry *e)
{
    const struct bt_kernel *k = e->k;
    LLVMTypeRef pointer = bt_pointer_type(e->b, BT_PRIVATE);
    e->args[BT_PARAM_TICKET] = LLVMBuildIntToPtr(e->b, READ(e, ticket), pointer, "");
    e->args[BT_PARAM_SIGNALS] = LLVMBuildIntToPtr(e->b, READ(e, signals), pointer, "");
    e->args[BT_PARAM_PROGRAM_DATA] =
        read_pointer(e, offsetof(struct bt_gpu_launch, program_data), pointer, false);
    for (unsigned i = 0; i < k->arg_count; i++)
        e->args[BT_PARAM_ARGS + i] = read_argument(e, i);
}

/* ---- Ids ---- */

static LLVMValueRef widen(const struct entry *e, LLVMValueRef number)
{
    return LLVMBuildZExt(e->b, number, bt_int_type(e->b, 64), "");
}

/* Of a 64-bit id or count, and 32 bits. */
static LLVMValueRef add_to_id(const struct entry *e, LLVMValueRef first, LLVMValueRef distance)
{
    if (!(e->k->variant->flags & BT_VARIANT_SMALL_RANGE))
        return LLVMBuildAdd(e->b, first, widen(e, distance), "");
    first = LLVMBuildTrunc(e->b, first, LLVMTypeOf(distance), "");
    return widen(e, LLVMBuildNSWAdd(e->b, first, distance, ""));
}

static LLVMValueRef multiply_add(LLVMBuilderRef b, LLVMValueRef x, LLVMValueRef y, LLVMValueRef z)
{
    return LLVMBuildNUWAdd(b, LLVMBuildNUWMul(b, x, y, ""), z, "");
}

/* Returns the thread's id in the block. */
static LLVMValueRef read_dimension(struct entry *e, unsigned d)
{
    const struct bt_kernel *k = e->k;
    LLVMBuilderRef b = e->b;
    LLVMValueRef known = bt_i32(b, k->local_size[d]), block = bt_read_register_along(b, "ctaid", d);
    LLVMValueRef size = knows_block_size(k) ? known : bt_read_register_along(b, "ntid", d);
    LLVMValueRef thread =
        k->local_size[d] == 1 ? bt_i32(b, 0) : bt_read_register_along(b, "tid", d);
    LLVMValueRef items = bt_i32(b, d < 2 ? k->gpu->code.items[d] : 1);

    /* A grid of short groups has only one along their short side. */
    e->block_size[d] = size;
    block = LLVMBuildNUWMul(b, block, items, "");
    e->first_group[d] = block;
    e->place[d] = multiply_add(b, block, size, thread);
    e->args[BT_ITEM_LOCAL_ID + d] = widen(e, thread);
    e->args[BT_ITEM_LOCAL_SIZE + d] = widen(e, size);
    e->args[BT_ITEM_ENQUEUED_SIZE + d] = widen(e, READ_ALONG(e, local_size, d));
    e->args[BT_ITEM_GLOBAL_SIZE + d] = READ_ALONG(e, global_size, d);
    e->args[BT_ITEM_GLOBAL_OFFSET + d] = READ_ALONG(e, global_offset, d);
    e->args[BT_ITEM_GROUP_COUNT + d] = READ_ALONG(e, group_count, d);
    return thread;
}

static void read_ids(struct entry *e)
{
    LLVMBuilderRef b = e->b;
    LLVMValueRef linear = bt_i32(b, 0);
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef thread = read_dimension(e, d);
        linear = multiply_add(b, linear, e->block_size[d], thread);
    }
    e->args[BT_ITEM_LINEAR_ID] = widen(e, linear);
    e->args[BT_ITEM_WORK_DIM] = widen(e, READ(e, work_dim));
    e->args[BT_ITEM_LANE] =
        widen(e, LLVMBuildAnd(b, linear, bt_i32(b, bt_sub_group_size(e->k) - 1), ""));
    if (e->k->recurses)
        e->args[BT_ITEM_STACK_START] = bt_frame_address(b);
}

/* ---- The items ---- */

/* How many groups along a dimension lie between a thread's first item and number `index`. */
static LLVMValueRef groups_before(const struct entry *e, LLVMValueRef index, unsigned d)
{
    LLVMValueRef width = bt_i32(e->b, e->k->gpu->code.items[0]);
    return d == 2 || e->k->gpu->code.items[d] == 1
               ? bt_i32(e->b, 0)
               : LLVMBuildBinOp(e->b, d == 0 ? LLVMURem : LLVMUDiv, index, width, "");
}

static LLVMValueRef group_of_item(const struct entry *e, LLVMValueRef index, unsigned d)
{
    return LLVMBuildNUWAdd(e->b, e->first_group[d], groups_before(e, index, d), "");
}

static LLVMValueRef place_of_item(const struct entry *e, LLVMValueRef index, unsigned d)
{
    return multiply_add(e->b, groups_before(e, index, d), e->block_size[d], e->place[d]);
}

/* Sets those of the arguments that differ between a thread's items. */
static void choose_item(struct entry *e, LLVMValueRef index)
{
    const struct bt_kernel *k = e->k;
    LLVMBuilderRef b = e->b;
    for (unsigned d = 0; d < 3; d++) {
        e->args[BT_ITEM_GLOBAL_ID + d] =
            add_to_id(e, READ_ALONG(e, first_id, d), place_of_item(e, index, d));
        e->args[BT_ITEM_GROUP_ID + d] =
            add_to_id(e, READ_ALONG(e, first_group, d), group_of_item(e, index, d));
    }

    LLVMValueRef variables = shared_at(
        e, multiply_add(b, index, bt_i32(b, variable_bytes(k)), bt_i32(b, BT_GPU_LOCALS_OFFSET)));
    e->args[BT_PARAM_LOCALS] = variables;
    BT_FOR_EACH (struct bt_placed *, local, k->locals)
        e->args[BT_PARAM_ARGS + k->arg_count + local_index] =
            bt_offset(b, variables, bt_i32(b, local->offset));

    LLVMValueRef arguments =
        multiply_add(b, index, READ(e, local_arg_bytes), bt_i32(b, k->gpu->code.shared_bytes));
    for (unsigned i = 0; i < k->arg_count; i++)
        if (e->local_args[i])
            e->args[BT_PARAM_ARGS + i] =
                shared_at(e, LLVMBuildNUWAdd(b, arguments, e->local_args[i], ""));
}

/* The builder goes on where the condition holds. */
static void go_on_if(const struct entry *e, LLVMValueRef condition, LLVMBasicBlockRef otherwise)
{
    LLVMBasicBlockRef next = bt_new_block(e->b, "");
    LLVMBuildCondBr(e->b, condition, next, otherwise);
    LLVMPositionBuilderAtEnd(e->b, next);
}

/* With `whole_group`, that must be within the range, which is the same for the whole block. */
static void test_range(const struct entry *e, LLVMValueRef index, bool whole_group,
                       LLVMBasicBlockRef otherwise)
{
    const struct bt_kernel *k = e->k;
    LLVMBuilderRef b = e->b;
    for (unsigned d = 0; d < 3; d++) {
        bool is_tiled = d < 2 && k->gpu->code.items[d] > 1;
        if (!is_tiled && (!is_ungrouped(k) || k->local_size[d] == 1))
            continue;
        LLVMValueRef size = e->block_size[d];
        LLVMValueRef place = whole_group && is_tiled
                                 ? multiply_add(b, group_of_item(e, index, d), size,
                                                LLVMBuildSub(b, size, bt_i32(b, 1), ""))
                                 : place_of_item(e, index, d);
        go_on_if(e, LLVMBuildICmp(b, LLVMIntULT, place, READ_ALONG(e, extent, d), ""), otherwise);
    }
}

static void call_item(struct entry *e, LLVMValueRef index)
{
    LLVMBasicBlockRef after = bt_new_block(e->b, "after");
    test_range(e, index, !is_ungrouped(e->k), after);
    choose_item(e, index);
    bt_call(e->b, e->k->item, e->args, LLVMCountParams(e->k->item));
    LLVMBuildBr(e->b, after);
    LLVMPositionBuilderAtEnd(e->b, after);
}

/* The builder goes on where they are yet to be run. */
static void call_items_side_by_side(struct entry *e, LLVMBasicBlockRef end)
{
    const struct bt_gpu_kernel *gpu = e->k->gpu;
    const struct bt_tile tile = {gpu->code.items[0], gpu->code.items[1]};
    unsigned count = bt_items_per_thread(&gpu->code);
    LLVMBasicBlockRef in_turn = bt_new_block(e->b, "in_turn");
    test_range(e, bt_i32(e->b, count - 1), true, in_turn);

    struct bt_list args = {0};
    for (unsigned item = 0; item < count; item++) {
        choose_item(e, bt_i32(e->b, item));
        for (unsigned i = 0; i < LLVMCountParams(e->k->item); i++)
            if (bt_first_alike(tile, gpu->axes[i], item) == item)
                bt_list_add(&args, e->args[i]);
    }
    LLVMBuildCondBr(e->b, bt_call(e->b, gpu->items, (LLVMValueRef *)args.items, args.count), end,
                    in_turn);
    LLVMPositionBuilderAtEnd(e->b, in_turn);
}

static void call_items(struct entry *e, LLVMBasicBlockRef end)
{
    LLVMBuilderRef b = e->b;
    unsigned count = bt_items_per_thread(&e->k->gpu->code);
    if (count == 1) {
        call_item(e, bt_i32(b, 0));
        return;
    }
    if (e->k->gpu->items)
        call_items_side_by_side(e, end);
    struct bt_counted_loop loop = bt_begin_loop(b);
    call_item(e, LLVMBuildTrunc(b, loop.index, bt_int_type(b, 32), ""));
    bt_request_unroll_count(bt_end_loop(b, loop, 1, bt_i64(b, count)), 1);
}

/* ---- The function ---- */

/* Profilers show it. PTX takes only plain names. */
static void name_entry(struct bt_kernel *k)
{
    char *name = k->gpu->code.entry;
    snprintf(name, sizeof k->gpu->code.entry, "cl$%s", k->name);
    for (char *c = name + strlen("cl$"); *c; c++)
        if (!isalnum((unsigned char)*c))
            *c = '_';
}

static void limit_block_size(const struct bt_kernel *k, LLVMValueRef entry)
{
    const uint32_t *size = k->local_size;
    char text[64];
    if (size[0])
        snprintf(text, sizeof text, "%u,%u,%u", size[0], size[1], size[2]);
    else
        snprintf(text, sizeof text, "%d", BT_GPU_MAX_GROUP_SIZE);
    LLVMAddTargetDependentFunctionAttr(entry, knows_block_size(k) ? "nvvm.reqntid" : "nvvm.maxntid",
                                       text);
}

/* Half as many threads as the GPU could hold keep it busy, when each runs a tile of work-items. The
 * driver would rather spill registers to hold them all. */
static void allow_registers(const struct bt_kernel *k, LLVMValueRef entry)
{
    enum { BUSY_THREADS = 1024, MOST_BLOCKS = 16 };
    unsigned threads = k->local_size[0] * k->local_size[1] * k->local_size[2];
    char text[16];
    snprintf(text, sizeof text, "%u", BT_MIN(BUSY_THREADS / threads, MOST_BLOCKS));
    LLVMAddTargetDependentFunctionAttr(entry, "nvvm.minctasm", text);
}

static LLVMValueRef begin_entry(struct bt_kernel *k)
{
    LLVMContextRef context = LLVMGetModuleContext(k->module);
    LLVMTypeRef pointer = bt_pointer_type(k->b, BT_PRIVATE);
    LLVMValueRef entry =
        bt_begin_function(k, LLVMFunctionType(LLVMVoidTypeInContext(context), &pointer, 1, false));
    LLVMTypeRef bytes = LLVMArrayType2(bt_int_type(k->b, 8), k->gpu->code.parameter_size);
    LLVMAddAttributeAtIndex(entry, 1,
                            LLVMCreateTypeAttribute(context, bt_attribute_kind("byval"), bytes));
    bt_add_attribute(entry, 1, "align", 16);
    bt_add_attribute(entry, LLVMAttributeFunctionIndex, "convergent", 0);
    LLVMSetFunctionCallConv(entry, LLVMPTXKernelCallConv);
    LLVMSetValueName(entry, k->gpu->code.entry);
    limit_block_size(k, entry);
    if (k->gpu->items && k->gpu->code.items[1] > 1)
        allow_registers(k, entry);
    return entry;
}

static void mark_for_inlining(LLVMValueRef function)
{
    LLVMSetLinkage(function, LLVMInternalLinkage);
    bt_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
}

void bt_make_gpu_entry(struct bt_kernel *k)
{
    struct bt_gpu_code *code = &k->gpu->code;
    code->shared_bytes = BT_GPU_LOCALS_OFFSET + bt_items_per_thread(code) * variable_bytes(k);
    code->parameter_size = offset_of_view(k, k->arg_count);
    code->grows_stack = k->recurses;
    BT_FOR_FUNCTIONS (function, k->module)
        code->grows_stack |= bt_has_variable_alloca(function);
    name_entry(k);
    k->gpu->entry = begin_entry(k);

    unsigned count = LLVMCountParams(k->item);
    struct entry e = {.k = k,
                      .b = k->b,
                      .args = BT_NEW(LLVMValueRef, count),
                      .local_args = BT_NEW(LLVMValueRef, k->arg_count)};
    for (unsigned i = 0; i < count; i++)
        e.args[i] = LLVMConstNull(LLVMTypeOf(bt_param(k, i)));
    read_pointers_and_arguments(&e);
    bt_request_gpu_polls(k, e.args[BT_PARAM_TICKET], e.args[BT_PARAM_SIGNALS],
                         LLVMBuildIsNotNull(k->b, READ(&e, may_be_halted), ""));
    read_ids(&e);

    LLVMBasicBlockRef end = bt_new_block(k->b, "end");
    call_items(&e, end);
    LLVMBuildBr(k->b, end);
    LLVMPositionBuilderAtEnd(k->b, end);
    LLVMBuildRetVoid(k->b);

    mark_for_inlining(k->item);
    if (k->gpu->items)
        mark_for_inlining(k->gpu->items);
    k->item = k->gpu->items = NULL;
}
