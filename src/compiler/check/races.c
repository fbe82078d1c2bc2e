#include "compiler/check/races.h"

#include "compiler/check/conflicts.h"

enum { MAX_GRANULE = 16 };

/* What a function works out once, at its start. */
struct shadow {
    LLVMValueRef item, group; /* linear ids */
    LLVMValueRef planes[BT_SHADOW_PLANES], local_bytes;
};

struct checker {
    struct bt_provenance *provenance;
    struct bt_kernel *k;
    LLVMBuilderRef b;
    struct bt_map shadow_of_function;
    uint32_t identity_mask; /* the bits of a tag that tell who may race with whom */

    /* Of the access at hand. */
    const struct bt_checked_access *access;
    const struct shadow *shadow;
    struct bt_fault_values fault;
    LLVMValueRef tag, value;
};

/* ---- Who and what ---- */

static LLVMValueRef linear_id(const struct checker *c, enum bt_item id, enum bt_item size)
{
    LLVMValueRef linear = bt_i64(c->b, 0);
    for (unsigned d = 3; d-- > 0;) {
        bool is_known = size == BT_ITEM_LOCAL_SIZE && c->k->has_full_groups;
        LLVMValueRef factor =
            is_known ? bt_i64(c->b, c->k->local_size[d]) : bt_own_param(c->k, size + d);
        linear = LLVMBuildAdd(c->b, LLVMBuildMul(c->b, linear, factor, ""),
                              bt_own_param(c->k, id + d), "");
    }
    return linear;
}

static LLVMValueRef read_field(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef base, size_t offset)
{
    return bt_load(b, type, bt_offset(b, base, bt_i64(b, offset)), 8);
}

static const struct shadow *shadow_in(struct checker *c, LLVMValueRef function)
{
    LLVMBuilderRef b = c->b;
    struct shadow *shadow = bt_map_get(&c->shadow_of_function, function);
    if (shadow)
        return shadow;
    bt_map_set(&c->shadow_of_function, function, shadow = BT_NEW(struct shadow, 1));

    bt_position_at_start(b, LLVMGetEntryBasicBlock(function));
    shadow->item = LLVMBuildTrunc(b, linear_id(c, BT_ITEM_LOCAL_ID, BT_ITEM_LOCAL_SIZE),
                                  bt_int_type(b, 32), "");
    shadow->group = linear_id(c, BT_ITEM_GROUP_ID, BT_ITEM_GROUP_COUNT);
    LLVMValueRef checks =
        read_field(b, bt_pointer_type(b, BT_CONSTANT), bt_own_param(c->k, BT_PARAM_LAUNCH),
                   offsetof(struct bt_launch, checks));
    for (unsigned i = 0; i < BT_SHADOW_PLANES; i++)
        shadow->planes[i] = read_field(b, bt_pointer_type(b, BT_LOCAL), checks,
                                       offsetof(struct bt_checks, shadow) + i * sizeof(void *));
    shadow->local_bytes =
        read_field(b, bt_int_type(b, 64), checks, offsetof(struct bt_checks, local_bytes));
    return shadow;
}

/* It is exact up to 32 bits. */
static LLVMValueRef hash_of(LLVMBuilderRef b, LLVMValueRef value)
{
    unsigned count = bt_part_count(LLVMTypeOf(value));
    LLVMValueRef *parts = BT_NEW(LLVMValueRef, count), hash = bt_i32(b, 0);
    bt_split_parts(b, value, parts);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef bits = LLVMBuildFreeze(b, parts[i], "");
        bits = bt_is_kind(LLVMTypeOf(bits), LLVMPointerTypeKind)
                   ? LLVMBuildPtrToInt(b, bits, bt_int_type(b, 64), "")
                   : bt_bits_of(b, bits);
        for (unsigned at = 0; at < LLVMGetIntTypeWidth(LLVMTypeOf(bits)); at += 32) {
            LLVMValueRef word = LLVMBuildLShr(b, bits, bt_int_like(bits, at), "");
            hash = LLVMBuildAdd(b, LLVMBuildMul(b, hash, bt_i32(b, 0x9e3779b1), ""),
                                LLVMBuildIntCast2(b, word, LLVMTypeOf(hash), false, ""), "");
        }
    }
    return hash;
}

static void begin_access(struct checker *c, const struct bt_checked_access *access)
{
    LLVMBuilderRef b = c->b;
    LLVMValueRef inst = access->inst;
    c->access = access;
    c->shadow = shadow_in(c, bt_function_of(inst));
    c->fault = bt_fault_of(access, bt_reach_of(c->provenance, access->pointer), BT_FAULT_RACE);
    c->fault.details[3] = c->shadow->group;

    LLVMPositionBuilderBefore(b, inst);
    uint32_t rest =
        access->place << BT_TAG_PLACE_SHIFT | (access->is_atomic ? BT_TAG_IS_ATOMIC : 0);
    c->tag = LLVMBuildAdd(b, c->shadow->item, bt_i32(b, rest), "");
    if (LLVMIsAStoreInst(inst) && !access->is_atomic)
        c->value = hash_of(b, LLVMGetOperand(inst, 0));
    else if (LLVMIsAMemSetInst(inst) ||
             (LLVMIsAMemIntrinsic(inst) && !bt_is_surely_in(LLVMGetOperand(inst, 1), BT_PRIVATE)))
        c->value = hash_of(b, LLVMGetOperand(inst, 1)); /* copies of one thing are alike */
    else
        c->value = LLVMBuildNot(b, c->tag, "");
}

/* Leaves the builder in a new block, which runs before `inst` if the condition holds. */
static void begin_if(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef condition)
{
    LLVMBasicBlockRef rest = bt_open_gap(b, inst), then = bt_new_block(b, "");
    LLVMBuildCondBr(b, condition, then, rest);
    LLVMPositionBuilderAtEnd(b, then);
    LLVMPositionBuilderBefore(b, LLVMBuildBr(b, rest));
}

/* ---- Local memory. The builder stays before the last instruction of its block. ---- */

static LLVMValueRef end_of_block(LLVMBuilderRef b)
{
    return LLVMGetBasicBlockTerminator(LLVMGetInsertBlock(b));
}

static LLVMValueRef cell_of(const struct checker *c, enum bt_shadow_plane plane, LLVMValueRef index)
{
    return LLVMBuildInBoundsGEP2(c->b, bt_int_type(c->b, 32), c->shadow->planes[plane], &index, 1,
                                 "");
}

static LLVMValueRef read_cell(const struct checker *c, enum bt_shadow_plane plane,
                              LLVMValueRef index)
{
    return bt_load(c->b, bt_int_type(c->b, 32), cell_of(c, plane, index), 4);
}

static LLVMValueRef is_mine(const struct checker *c, LLVMValueRef tag)
{
    LLVMValueRef difference = LLVMBuildXor(c->b, tag, c->shadow->item, "");
    return LLVMBuildIsNull(c->b, LLVMBuildAnd(c->b, difference, bt_i32(c->b, c->identity_mask), ""),
                           "");
}

static LLVMValueRef is_harmless(const struct checker *c, LLVMValueRef tag)
{
    LLVMBuilderRef b = c->b;
    LLVMValueRef is_atomic = LLVMBuildIsNotNull(
        b, LLVMBuildAnd(b, tag, bt_i32(b, c->access->is_atomic ? BT_TAG_IS_ATOMIC : 0), ""), "");
    return LLVMBuildOr(b, LLVMBuildOr(b, LLVMBuildIsNull(b, tag, ""), is_mine(c, tag), ""),
                       is_atomic, "");
}

static void check_against(struct checker *c, LLVMValueRef holds, LLVMValueRef tag, bool writes)
{
    c->fault.details[2] = LLVMBuildOr(c->b, LLVMBuildZExt(c->b, tag, bt_int_type(c->b, 64), ""),
                                      bt_i64(c->b, (uint64_t)writes << 32), "");
    bt_build_check(c->k, holds, &c->fault);
}

/* A write that repeats the last one changes nothing for anybody. */
static void record_write(struct checker *c, LLVMValueRef index)
{
    LLVMBuilderRef b = c->b;
    LLVMValueRef writer = read_cell(c, BT_SHADOW_WRITER, index);
    LLVMValueRef is_same =
        LLVMBuildICmp(b, LLVMIntEQ, read_cell(c, BT_SHADOW_VALUE, index), c->value, "");
    check_against(c, LLVMBuildOr(b, is_harmless(c, writer), is_same, ""), writer, true);

    LLVMValueRef reader = read_cell(c, BT_SHADOW_READER, index);
    reader = LLVMBuildSelect(b, is_harmless(c, reader), read_cell(c, BT_SHADOW_OTHER_READER, index),
                             reader, "");
    LLVMValueRef is_repeated = LLVMBuildAnd(b, is_same, LLVMBuildIsNotNull(b, writer, ""), "");
    check_against(c, LLVMBuildOr(b, is_harmless(c, reader), is_repeated, ""), reader, false);

    /* An atomic write must not hide a plain one. */
    LLVMValueRef latest = c->tag;
    if (c->access->is_atomic)
        latest = LLVMBuildSelect(b, LLVMBuildIsNull(b, writer, ""), latest, writer, "");
    bt_store(b, latest, cell_of(c, BT_SHADOW_WRITER, index), 4);
    bt_store(b, c->value, cell_of(c, BT_SHADOW_VALUE, index), 4);
    if (c->access->is_atomic)
        return;

    bt_call_marker(b, BT_LANES_MEET, NULL, 0);
    is_same = LLVMBuildICmp(b, LLVMIntEQ, read_cell(c, BT_SHADOW_VALUE, index), c->value, "");
    check_against(c, is_same, read_cell(c, BT_SHADOW_WRITER, index), true);
}

/* Of two different readers, one is not whoever writes later. A work-item may read again what it has
 * read, since any write that changed that has been reported. */
static void record_read(struct checker *c, LLVMValueRef index)
{
    LLVMBuilderRef b = c->b;
    LLVMValueRef writer = read_cell(c, BT_SHADOW_WRITER, index);
    LLVMValueRef reader = read_cell(c, BT_SHADOW_READER, index), end = end_of_block(b);
    LLVMValueRef is_repeated =
        LLVMBuildAnd(b, LLVMBuildIsNotNull(b, reader, ""), is_mine(c, reader), "");
    check_against(c, LLVMBuildOr(b, is_harmless(c, writer), is_repeated, ""), writer, true);

    bt_store(b, LLVMBuildSelect(b, LLVMBuildIsNull(b, reader, ""), c->tag, reader, ""),
             cell_of(c, BT_SHADOW_READER, index), 4);
    bt_call_marker(b, BT_LANES_MEET, NULL, 0);
    begin_if(b, end, LLVMBuildNot(b, is_mine(c, read_cell(c, BT_SHADOW_READER, index)), ""));
    bt_store(b, c->tag, cell_of(c, BT_SHADOW_OTHER_READER, index), 4);
    LLVMPositionBuilderBefore(b, end);
}

static void record(struct checker *c, LLVMValueRef index)
{
    (c->access->writes ? record_write : record_read)(c, index);
}

static void record_in_loop(struct checker *c, LLVMValueRef first, LLVMValueRef count)
{
    LLVMBuilderRef b = c->b;
    LLVMBasicBlockRef rest = bt_open_gap(b, end_of_block(b));
    struct bt_counted_loop loop = bt_begin_loop(b);
    LLVMValueRef placeholder = LLVMBuildUnreachable(b);
    LLVMPositionBuilderBefore(b, placeholder);
    record(c, LLVMBuildAdd(b, first, loop.index, ""));

    LLVMPositionBuilderAtEnd(b, LLVMGetInstructionParent(placeholder));
    LLVMInstructionEraseFromParent(placeholder);
    bt_request_unroll_count(bt_end_loop(b, loop, 1, count), 1);
    LLVMBuildBr(b, rest);
}

static void check_local_access(struct checker *c)
{
    LLVMBuilderRef b = c->b;
    const struct bt_checked_access *access = c->access;
    LLVMValueRef granule = bt_i64(b, c->k->local_granule);
    LLVMValueRef offset =
        LLVMBuildSub(b, LLVMBuildPtrToInt(b, access->pointer, bt_int_type(b, 64), ""),
                     bt_own_param(c->k, BT_ITEM_LOCAL_START), "");
    LLVMValueRef applies = LLVMBuildIsNotNull(b, access->bytes, "");
    if (!bt_is_surely_in(access->pointer, BT_LOCAL))
        applies = LLVMBuildAnd(
            b, applies, LLVMBuildICmp(b, LLVMIntULT, offset, c->shadow->local_bytes, ""), "");
    begin_if(b, access->inst, applies);

    LLVMValueRef first = LLVMBuildUDiv(b, offset, granule, "");
    if (access->bytes == granule)
        record(c, first);
    else
        record_in_loop(c, first, LLVMBuildUDiv(b, access->bytes, granule, ""));
}

/* ---- Global memory ---- */

static void check_global_access(struct checker *c)
{
    LLVMTypeRef word = bt_int_type(c->b, 64);
    LLVMValueRef words[BT_FAULT_WORDS + 2];
    c->fault.kind |= (uint64_t)c->identity_mask << BT_FAULT_DETAIL_SHIFT;
    c->fault.details[2] = LLVMBuildZExt(c->b, c->tag, word, "");
    bt_spell_fault(c->k, &c->fault, words);
    words[BT_FAULT_WORDS] = LLVMBuildPtrToInt(c->b, c->access->pointer, word, "");
    words[BT_FAULT_WORDS + 1] = LLVMBuildZExt(c->b, c->value, word, "");
    bt_call_checks(c->k, BT_NOTE_GLOBAL_ACCESS, NULL, words, BT_COUNT(words));
}

/* ---- The pass ---- */

/* The most bytes that none of the accesses splits. */
static unsigned granule_of(const struct bt_list *accesses)
{
    uint64_t bits = MAX_GRANULE;
    BT_FOR_EACH (struct bt_checked_access *, access, *accesses)
        bits |= access->alignment |
                (LLVMIsAConstantInt(access->bytes) ? LLVMConstIntGetZExtValue(access->bytes) : 1);
    return accesses->count ? bits & -bits : 0;
}

/* A group's first work-item runs before its others, or in one vector with them. */
static void begin_interval(struct checker *c, LLVMValueRef start)
{
    LLVMValueRef item = shadow_in(c, c->k->item)->item;
    LLVMPositionBuilderBefore(c->b, start);
    begin_if(c->b, start, LLVMBuildIsNull(c->b, item, ""));
    bt_call_checks(c->k, BT_BEGIN_INTERVAL, NULL, NULL, 0);
}

static void check_all(struct checker *c, const struct bt_conflicts *conflicts,
                      void (*check)(struct checker *c))
{
    /* Such barriers are not followed, so the work-items of a sub-group count as one. */
    unsigned together = conflicts->has_sub_group_barriers ? bt_sub_group_size(c->k) : 1;
    c->identity_mask = BT_TAG_ITEM & ~(together - 1);
    BT_FOR_EACH (struct bt_checked_access *, access, conflicts->accesses) {
        begin_access(c, access);
        check(c);
    }
}

void bt_check_races(struct bt_provenance *provenance, const struct bt_list *accesses)
{
    struct bt_kernel *k = provenance->k;
    struct checker c = {.provenance = provenance, .k = k, .b = k->b};
    struct bt_conflicts local = {0}, global = {0};
    if (k->variant->flags & BT_VARIANT_CHECK_LOCAL_RACES)
        local = bt_find_conflicts(k, accesses, BT_LOCAL);
    if (k->variant->flags & BT_VARIANT_CHECK_GLOBAL_RACES)
        global = bt_find_conflicts(k, accesses, BT_GLOBAL);
    k->local_granule = granule_of(&local.accesses);

    struct bt_list *starts = global.starts.count ? &global.starts : &local.starts;
    BT_FOR_EACH (LLVMValueRef, start, *starts)
        begin_interval(&c, start);
    check_all(&c, &local, check_local_access);
    check_all(&c, &global, check_global_access);
}
