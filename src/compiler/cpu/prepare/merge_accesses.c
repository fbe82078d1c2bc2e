/* Joins a work-item's accesses to neighbouring bytes, so that lanes move whole records.
 *
 *   before:  %x = load float, ptr %p;  %y = load float, ptr (%p + 4)      ; %p has stride 8
 *   after:   %xy = load <2 x float>, ptr %p
 *
 * Joined loads happen at the first of them, and joined stores at the last.
 * Requires: bt_canonicalise_flow().
 */
#include "compiler/cpu/analysis/address.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/ir/debug_options.h"

#include <stdlib.h>

enum { MAX_ELEMENTS = 16, MAX_OPEN_GROUPS = 16 };

struct member {
    LLVMValueRef inst;
    int64_t offset;
    unsigned position, count; /* in its group's program order; of elements */
};

/* Accesses of one kind and element size, whose addresses differ by constants. */
struct group {
    struct bt_address address;
    bool is_store;
    unsigned element_bytes;
    uint64_t stride; /* between lanes, or 0 if there is none to count on */
    struct bt_list members;
};

static void join(LLVMBuilderRef b, const struct group *group, struct member *const *run,
                 unsigned length, unsigned count)
{
    const struct member *anchor = run[0];
    for (unsigned i = 1; i < length; i++)
        if ((run[i]->position > anchor->position) == group->is_store)
            anchor = run[i];
    LLVMValueRef at = anchor->inst, elements[MAX_ELEMENTS];
    LLVMTypeRef element = bt_scalar_type(bt_accessed_type(at)),
                type = LLVMVectorType(element, count);
    LLVMPositionBuilderBefore(b, at);
    LLVMValueRef address =
        bt_offset(b, bt_address_of(at), bt_i64(b, run[0]->offset - anchor->offset));
    if (!group->is_store)
        bt_split_parts(b, bt_inherit_aliasing(bt_load(b, type, address, 1), at), elements);

    LLVMValueRef *own = elements;
    for (unsigned i = 0; i < length; own += run[i++]->count) {
        LLVMTypeRef own_type = bt_accessed_type(run[i]->inst);
        if (group->is_store)
            bt_split_parts(b, LLVMGetOperand(run[i]->inst, 0), own);
        for (unsigned e = 0; e < run[i]->count; e++)
            own[e] = LLVMBuildBitCast(b, own[e],
                                      group->is_store ? element : bt_scalar_type(own_type), "");
        if (!group->is_store)
            LLVMReplaceAllUsesWith(run[i]->inst, bt_join_parts(b, own_type, own));
    }
    if (group->is_store)
        bt_inherit_aliasing(bt_store(b, bt_join_parts(b, type, elements), address, 1), at);
}

static int by_offset(const void *a, const void *c)
{
    int64_t x = (*(struct member *const *)a)->offset, y = (*(struct member *const *)c)->offset;
    return (x > y) - (x < y);
}

/* The most members from `run[0]` on that make a record which shuffles well. */
static unsigned longest_run(const struct group *group, struct member *const *run,
                            unsigned available, unsigned *count_ret)
{
    unsigned best = 1;
    for (unsigned length = 1, count = 0; length <= available; length++) {
        if (run[length - 1]->offset != run[0]->offset + count * group->element_bytes)
            break;
        count += run[length - 1]->count;
        uint64_t bytes = count * group->element_bytes;
        if (count > MAX_ELEMENTS || (group->stride && bytes > group->stride))
            break;
        if (count <= 4 || (count & (count - 1)) == 0 || bytes == group->stride) {
            best = length;
            *count_ret = count;
        }
    }
    return best;
}

struct merger {
    LLVMBuilderRef b;
    const struct bt_shapes *shapes;
    struct bt_list open, closed; /* groups */
};

static void close_groups(struct merger *m, LLVMValueRef inst, const struct group *own)
{
    bool is_access = inst && bt_is_plain_access(inst);
    unsigned kept = 0;
    BT_FOR_EACH (struct group *, group, m->open) {
        const struct member *any = group->members.items[0];
        bool commutes = is_access && ((!group->is_store && LLVMIsALoadInst(inst)) ||
                                      bt_cannot_alias(any->inst, inst));
        if (group == own || commutes)
            m->open.items[kept++] = group;
        else
            bt_list_add(&m->closed, group);
    }
    m->open.count = kept;
}

static bool overwrites(const struct group *group, const struct member *member)
{
    int64_t size = group->element_bytes;
    BT_FOR_EACH (struct member *, other, group->members)
        if (group->is_store && member->offset < other->offset + other->count * size &&
            other->offset < member->offset + member->count * size)
            return true;
    return false;
}

/* Returns the access's group, or NULL if joining it would not pay. */
static struct group *add_to_group(struct merger *m, LLVMValueRef inst)
{
    LLVMTypeRef type = bt_accessed_type(inst), scalar = bt_scalar_type(type);
    struct bt_shape shape = bt_shape_of(m->shapes, bt_address_of(inst));
    uint64_t bits = LLVMSizeOfTypeInBits(bt_layout_of(inst), scalar);
    bool has_stride = shape.certainty <= BT_LIKELY;
    if (LLVMGetNumContainedTypes(scalar) > 0 || bt_is_kind(scalar, LLVMPointerTypeKind) ||
        !bt_is_machine_word(bits) ||
        (has_stride && 8 * (uint64_t)llabs(shape.stride) <= bits * bt_element_count(type)))
        return NULL;

    struct group *group = BT_NEW(struct group, 1);
    *group = (struct group){bt_decompose_address(m->shapes, bt_address_of(inst)),
                            LLVMIsAStoreInst(inst),
                            bits / 8,
                            has_stride ? llabs(shape.stride) : 0,
                            {0}};
    struct member *member = BT_NEW(struct member, 1);
    *member = (struct member){inst, group->address.constant, 0, bt_element_count(type)};
    BT_FOR_EACH (struct group *, open, m->open)
        if (open->is_store == group->is_store && open->element_bytes == group->element_bytes &&
            bt_differ_by_constant(&open->address, &group->address) && !overwrites(open, member))
            group = open;
    if (group->members.count == 0) {
        if (m->open.count == MAX_OPEN_GROUPS)
            close_groups(m, NULL, NULL);
        bt_list_add(&m->open, group);
    }
    member->position = group->members.count;
    bt_list_add(&group->members, member);
    return group;
}

void bt_merge_accesses(struct bt_kernel *k, LLVMValueRef function, const struct bt_shapes *shapes)
{
    if (bt_is_skipped("merge-accesses")) /* other passes call this too */
        return;
    struct merger m = {.b = k->b, .shapes = shapes};
    BT_FOR_CODE (inst, function) {
        if (bt_touches_memory(inst) || LLVMIsATerminatorInst(inst))
            close_groups(&m, inst, bt_is_plain_access(inst) ? add_to_group(&m, inst) : NULL);
    }
    struct bt_list joined = {0};
    BT_FOR_EACH (struct group *, group, m.closed) {
        struct member **members = (struct member **)group->members.items;
        qsort(members, group->members.count, sizeof *members, by_offset);
        for (unsigned i = 0, length, count = 0; i < group->members.count; i += length) {
            length = longest_run(group, members + i, group->members.count - i, &count);
            if (length > 1)
                join(k->b, group, members + i, length, count);
            for (unsigned j = 0; j < length && length > 1; j++)
                bt_list_add(&joined, members[i + j]->inst);
        }
    }
    BT_FOR_EACH (LLVMValueRef, inst, joined)
        LLVMInstructionEraseFromParent(inst);
}

void bt_merge_region_accesses(struct bt_kernel *k)
{
    BT_FOR_EACH (struct bt_region *, region, k->cpu->regions) {
        struct bt_kernel own = bt_as_in_region(k, region);
        if (own.cpu->lanes > 1)
            bt_merge_accesses(&own, region->function,
                              bt_item_shapes(&own, region->function, false));
    }
}
