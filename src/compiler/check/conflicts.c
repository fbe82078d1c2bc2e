#include "compiler/check/conflicts.h"

struct object_set {
    struct bt_map objects;
    bool has_unknown;
};

/* All that can be reached from one barrier without passing another; for global memory, all. */
struct interval {
    struct bt_list accesses;
    struct object_set written, plainly_accessed;
    bool acquires, reads_flag, has_fence;
};

struct search {
    const struct bt_kernel *k;
    enum bt_address_space space;
    struct bt_map accesses_of_inst; /* to a list */
    struct bt_map conflicting, ordered;
    struct bt_conflicts found;
};

static struct bt_list roots_of(LLVMValueRef pointer)
{
    struct bt_list roots = {0};
    bt_find_roots(pointer, &roots);
    return roots;
}

bool bt_is_surely_in(LLVMValueRef pointer, enum bt_address_space space)
{
    struct bt_list roots = roots_of(pointer);
    BT_FOR_EACH (LLVMValueRef, root, roots)
        if (bt_space_of(root) != space)
            return bt_space_of(pointer) == space;
    return true;
}

static bool may_be_in(LLVMValueRef pointer, enum bt_address_space space)
{
    if (bt_space_of(pointer) != BT_GENERIC)
        return bt_space_of(pointer) == space;
    struct bt_list roots = roots_of(pointer);
    BT_FOR_EACH (LLVMValueRef, root, roots)
        if (bt_space_of(root) == space || bt_space_of(root) == BT_GENERIC)
            return true;
    return false;
}

/* ---- Sets of objects ---- */

/* Two buffers may be the same memory, whatever `restrict` says. */
static bool is_apart(const struct search *s, LLVMValueRef root)
{
    return bt_is_object(s->k, root) && (s->space == BT_LOCAL || !LLVMIsAArgument(root) ||
                                        s->k->variant->flags & BT_VARIANT_DISJOINT);
}

static void add_objects(const struct search *s, struct object_set *set, LLVMValueRef pointer)
{
    struct bt_list roots = roots_of(pointer);
    BT_FOR_EACH (LLVMValueRef, root, roots) {
        bt_map_add(&set->objects, root);
        set->has_unknown |= !is_apart(s, root);
    }
}

static bool may_reach(const struct search *s, const struct object_set *set, LLVMValueRef pointer)
{
    struct bt_list roots = roots_of(pointer);
    BT_FOR_EACH (LLVMValueRef, root, roots)
        if (is_apart(s, root) ? bt_map_get(&set->objects, root) != NULL : set->objects.count > 0)
            return true;
    return set->has_unknown;
}

/* ---- Intervals ---- */

static bool is_relaxed(LLVMValueRef inst)
{
    return (LLVMIsAAtomicCmpXchgInst(inst) ? LLVMGetCmpXchgSuccessOrdering(inst)
                                           : LLVMGetOrdering(inst)) <= LLVMAtomicOrderingMonotonic;
}

static void note_instruction(struct search *s, struct interval *interval, LLVMValueRef inst)
{
    if (bt_address_of(inst) && bt_synchronises(inst)) {
        interval->reads_flag = true;
        interval->acquires |= !is_relaxed(inst);
    }
    interval->has_fence |= LLVMIsAFenceInst(inst) != NULL;
    s->found.has_sub_group_barriers |= bt_calls(inst, "__bt_lockstep");

    const struct bt_list *accesses = bt_map_get(&s->accesses_of_inst, inst);
    for (unsigned i = 0; accesses && i < accesses->count; i++) {
        struct bt_checked_access *access = accesses->items[i];
        bt_list_add(&interval->accesses, access);
        if (access->writes)
            add_objects(s, &interval->written, access->pointer);
        if (!access->is_atomic)
            add_objects(s, &interval->plainly_accessed, access->pointer);
    }
}

static struct interval survey(struct search *s, LLVMValueRef start)
{
    struct interval interval = {0};
    struct bt_list pending = {0};
    struct bt_map seen = {0};
    bt_list_add(&pending, start);
    BT_FOR_EACH (LLVMValueRef, inst, pending) {
        for (; inst && !(s->space == BT_LOCAL && bt_calls(inst, BT_BARRIER)) &&
               bt_map_add(&seen, inst);
             inst = LLVMGetNextInstruction(inst)) {
            note_instruction(s, &interval, inst);
            if (bt_calls_subroutine(inst))
                bt_list_add(&pending, bt_first_instruction(LLVMGetCalledValue(inst)));
            for (unsigned i = 0; LLVMIsATerminatorInst(inst) && i < LLVMGetNumSuccessors(inst); i++)
                bt_list_add(&pending, LLVMGetFirstInstruction(LLVMGetSuccessor(inst, i)));
        }
    }
    return interval;
}

static void judge(struct search *s, const struct interval *interval)
{
    bool is_ordered = interval->acquires || (interval->reads_flag && interval->has_fence);
    BT_FOR_EACH (struct bt_checked_access *, access, interval->accesses) {
        if (is_ordered)
            bt_map_add(&s->ordered, access);
        else if (may_reach(s, &interval->written, access->pointer) &&
                 may_reach(s, &interval->plainly_accessed, access->pointer))
            bt_map_add(&s->conflicting, access);
    }
}

static bool needs_check(const struct search *s, const struct bt_checked_access *access)
{
    return bt_map_get(&s->conflicting, access) && !bt_map_get(&s->ordered, access);
}

static bool has_check(const struct search *s, const struct interval *interval)
{
    BT_FOR_EACH (struct bt_checked_access *, access, interval->accesses)
        if (needs_check(s, access))
            return true;
    return false;
}

static void index_accesses(struct search *s, const struct bt_list *accesses)
{
    BT_FOR_EACH (struct bt_checked_access *, access, *accesses) {
        if (!may_be_in(access->pointer, s->space))
            continue;
        if (!bt_map_get(&s->accesses_of_inst, access->inst))
            bt_map_set(&s->accesses_of_inst, access->inst, BT_NEW(struct bt_list, 1));
        bt_list_add(bt_map_get(&s->accesses_of_inst, access->inst), access);
    }
}

struct bt_conflicts bt_find_conflicts(const struct bt_kernel *k, const struct bt_list *accesses,
                                      enum bt_address_space space)
{
    struct search s = {.k = k, .space = space};
    index_accesses(&s, accesses);

    struct bt_list starts = {0};
    bt_list_add(&starts, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(k->item)));
    BT_FOR_CODE (inst, k->item)
        if (bt_calls(inst, BT_BARRIER))
            bt_list_add(&starts, LLVMGetNextInstruction(inst));

    unsigned count = space == BT_LOCAL ? starts.count : 1;
    struct interval *intervals = BT_NEW(struct interval, count);
    for (unsigned i = 0; i < count; i++) {
        intervals[i] = survey(&s, starts.items[i]);
        judge(&s, &intervals[i]);
    }
    BT_FOR_EACH (struct bt_checked_access *, access, *accesses)
        if (needs_check(&s, access))
            bt_list_add(&s.found.accesses, access);
    BT_FOR_EACH (LLVMValueRef, start, starts)
        if (has_check(&s, &intervals[start_index % count]))
            bt_list_add(&s.found.starts, start);
    return s.found;
}
