/* Emits control flow for lanes that may disagree. Uniform branches stay branches.
 *
 *   before:  if (varying) A; else B;      after:  if (any(mask & varying)) A, under that mask;
 *            C                                    if (any(mask & ~varying)) B, under that mask;
 *                                                 C, under mask
 *
 * (1) A node at which lanes arrive together is jumped to. At any other, lanes *wait*: an edge adds
 *     them to its mask, blends their values into its phis, and control moves on.
 * (2) Control visits the waiting nodes in the preorder of their scope's dominator tree, which is
 *     after all that can send them lanes.
 * (3) A node without lanes is skipped with all that it dominates, so definitions still dominate
 *     their uses.
 * (4) A divergent loop repeats while any lane takes the back edge; the others wait at its exits.
 *
 * Phis and masks live in variables, for mem2reg to sort out.
 */
#include "compiler/cpu/vectorise/control.h"

#include "compiler/cpu/vectorise/instructions.h"
#include "compiler/ir/debug_options.h"

/* A block this short costs less to run without lanes than a test that may be mispredicted. */
enum { MAX_UNGUARDED_INSTRUCTIONS = 12 };

struct place {
    LLVMBasicBlockRef entry;
    LLVMBasicBlockRef next;  /* the first waiting node after this one */
    LLVMBasicBlockRef after; /* the first one after all that this one dominates */
    LLVMValueRef mask;
    LLVMValueRef waiting; /* a variable, for a waiting node and the header of a divergent loop */
};

struct emitter {
    struct bt_widener *w;
    const struct bt_flow *flow;
    struct place *places; /* by node id */
    struct bt_map variables_of_phi;
    LLVMValueRef *results; /* a variable for each part */
    unsigned result_count;
};

static bool diverges(const struct emitter *e, const struct bt_flow_node *node)
{
    return e->w->shapes->nodes[node->id].diverges;
}

static enum bt_arrival arrival_at(const struct emitter *e, const struct bt_flow_node *node)
{
    return e->w->shapes->nodes[node->id].arrival;
}

/* ---- Phis ---- */

static struct bt_wide *variables_of(struct emitter *e, LLVMValueRef phi)
{
    struct bt_wide *variables = bt_map_get(&e->variables_of_phi, phi);
    if (variables)
        return variables;
    variables = BT_NEW(struct bt_wide, 1);
    bt_map_set(&e->variables_of_phi, phi, variables);

    LLVMBuilderRef b = e->w->b;
    LLVMTypeRef type = LLVMTypeOf(phi);
    enum bt_certainty certainty = bt_shape_of(e->w->shapes, phi).certainty;
    if (certainty != BT_VARYING)
        variables->base = bt_variable(b, type);
    if (certainty != BT_VARYING && certainty != BT_PROVEN)
        variables->guard = bt_variable(b, bt_int_type(b, 1));
    if (certainty != BT_PROVEN) {
        variables->parts = BT_NEW(LLVMValueRef, bt_wide_part_count(e->w, type));
        for (unsigned i = 0; i < bt_wide_part_count(e->w, type); i++)
            variables->parts[i] = bt_variable(b, bt_wide_part_type(e->w, type, i));
    }
    return variables;
}

static void blend_into(struct bt_widener *w, LLVMValueRef variable, LLVMValueRef value,
                       LLVMValueRef mask)
{
    if (mask)
        value = LLVMBuildSelect(w->b, bt_spread(w, mask, LLVMTypeOf(value)), value,
                                bt_read(w->b, variable), "");
    LLVMBuildStore(w->b, value, variable);
}

/* With a mask, other lanes keep what earlier edges gave them. */
static void write_phis(struct emitter *e, const struct bt_flow_node *from,
                       const struct bt_flow_node *to, LLVMValueRef mask)
{
    struct bt_widener *w = e->w;
    BT_FOR_PHIS (phi, to->block) {
        const struct bt_wide *variables = variables_of(e, phi);
        LLVMValueRef value = bt_incoming_from(phi, from->block),
                     guard = bt_wide_of(w, value)->guard;
        if (variables->base)
            LLVMBuildStore(w->b, bt_base_of(w, value), variables->base);
        if (variables->guard)
            LLVMBuildStore(w->b, guard ? guard : LLVMConstAllOnes(bt_int_type(w->b, 1)),
                           variables->guard);
        if (variables->parts) {
            const LLVMValueRef *parts = bt_parts_of(w, value);
            for (unsigned i = 0; i < bt_wide_part_count(e->w, LLVMTypeOf(phi)); i++)
                blend_into(w, variables->parts[i], parts[i], mask);
        }
    }
}

static void read_phi(struct emitter *e, LLVMValueRef phi)
{
    LLVMBuilderRef b = e->w->b;
    const struct bt_wide *variables = variables_of(e, phi);
    struct bt_wide *wide = bt_wide_of(e->w, phi);
    wide->base = variables->base ? bt_read(b, variables->base) : NULL;
    wide->guard = variables->guard ? bt_read(b, variables->guard) : NULL;
    if (variables->parts) {
        wide->parts = BT_NEW(LLVMValueRef, bt_wide_part_count(e->w, LLVMTypeOf(phi)));
        for (unsigned i = 0; i < bt_wide_part_count(e->w, LLVMTypeOf(phi)); i++)
            wide->parts[i] = bt_read(b, variables->parts[i]);
    }
}

/* ---- Edges ---- */

static void fill(LLVMBuilderRef b, LLVMValueRef variable, LLVMValueRef (*with)(LLVMTypeRef))
{
    LLVMBuildStore(b, with(LLVMGetAllocatedType(variable)), variable);
}

/* Empties the waiting nodes that `node` dominates, and links them in order (2). */
static void open_dominated(struct emitter *e, const struct bt_flow_node *node)
{
    struct place *place = &e->places[node->id];
    place->next = place->after;
    for (unsigned i = node->dominated.count; i-- > 0;) {
        const struct bt_flow_node *child = node->dominated.items[i];
        e->places[child->id].after = place->next;
        if (arrival_at(e, child) == BT_TOGETHER)
            continue;
        place->next = e->places[child->id].entry;
        fill(e->w->b, e->places[child->id].waiting, LLVMConstNull);
        BT_FOR_PHIS (phi, child->block)
            for (unsigned part = 0; part < bt_wide_part_count(e->w, LLVMTypeOf(phi)); part++)
                fill(e->w->b, variables_of(e, phi)->parts[part], LLVMGetPoison);
    }
}

static bool is_back_edge(const struct bt_flow_node *from, const struct bt_flow_node *to)
{
    return to->order <= from->order;
}

/* Hands the lanes of `mask` over to `to`, without moving control. */
static void send_lanes(struct emitter *e, const struct bt_flow_node *from,
                       const struct bt_flow_node *to, LLVMValueRef mask)
{
    LLVMBuilderRef b = e->w->b;
    bool they_wait = arrival_at(e, to) != BT_TOGETHER;
    LLVMValueRef waiting = e->places[to->id].waiting, lanes = bt_mask_or_all(e->w, mask);
    write_phis(e, from, to, they_wait ? mask : NULL);
    if (waiting)
        LLVMBuildStore(b, they_wait ? LLVMBuildOr(b, bt_read(b, waiting), lanes, "") : lanes,
                       waiting);
}

/* For an edge that all active lanes take. */
static void jump(struct emitter *e, const struct bt_flow_node *from, const struct bt_flow_node *to)
{
    send_lanes(e, from, to, e->w->mask);
    if (arrival_at(e, to) == BT_TOGETHER) {
        bool enters_loop = bt_flow_is_header(to) && !is_back_edge(from, to);
        LLVMBuildBr(e->w->b, e->places[(enters_loop ? to->scope : to)->id].entry);
        return;
    }
    while (from->scope && !diverges(e, from->scope) && !bt_flow_contains(from->scope, to))
        from = from->scope;
    LLVMBuildBr(e->w->b, e->places[from->id].next);
}

static bool is_only_way_out(const struct emitter *e, const struct bt_flow_node *latch)
{
    BT_FOR_EACH (struct bt_flow_node *, node, e->flow->nodes)
        if (node->scope == latch->scope && node->leaves_scope && node != latch)
            return false;
    return true;
}

static void emit_branch(struct emitter *e, const struct bt_flow_node *node, LLVMValueRef branch)
{
    struct bt_widener *w = e->w;
    const struct bt_flow_node *to[2];
    for (unsigned i = 0; i < 2; i++)
        to[i] = bt_flow_node_of(e->flow, LLVMGetSuccessor(branch, i));

    if (!diverges(e, node)) {
        LLVMBasicBlockRef edges[] = {bt_new_block(w->b, ""), bt_new_block(w->b, "")};
        LLVMValueRef condition = bt_base_of(w, LLVMGetCondition(branch));
        bt_set_metadata(LLVMBuildCondBr(w->b, condition, edges[0], edges[1]), "prof",
                        bt_metadata(branch, "prof"));
        for (unsigned i = 0; i < 2; i++) {
            LLVMPositionBuilderAtEnd(w->b, edges[i]);
            jump(e, node, to[i]);
        }
        return;
    }

    /* Frozen, so that a mask is never poison and masks can be combined freely. */
    LLVMValueRef condition = LLVMBuildFreeze(w->b, bt_vector_of(w, LLVMGetCondition(branch)), "");
    LLVMValueRef masks[] = {condition, LLVMBuildNot(w->b, condition, "")};
    unsigned back = is_back_edge(node, to[1]);
    bool repeats = is_back_edge(node, to[back]);
    for (unsigned i = 0; i < 2 && w->mask; i++)
        masks[i] = LLVMBuildAnd(w->b, w->mask, masks[i], "");
    /* Lanes that are sure to come this way may be sent early, and again: that saves a mask. */
    if (repeats && is_only_way_out(e, node) && !bt_is_skipped("early-exits"))
        masks[!back] = w->mask;
    for (unsigned i = 0; i < 2; i++)
        send_lanes(e, node, to[i], masks[i]);
    if (repeats)
        LLVMBuildCondBr(w->b, bt_any(w, masks[back]), e->places[to[back]->id].entry,
                        e->places[node->id].next);
    else
        LLVMBuildBr(w->b, e->places[node->id].next);
}

static void emit_terminator(struct emitter *e, const struct bt_flow_node *node, LLVMValueRef inst)
{
    if (LLVMGetNumSuccessors(inst) == 2) {
        emit_branch(e, node, inst);
    } else if (LLVMGetNumSuccessors(inst) == 1) {
        jump(e, node, bt_flow_node_of(e->flow, LLVMGetSuccessor(inst, 0)));
    } else {
        if (e->result_count && LLVMIsAReturnInst(inst)) {
            const LLVMValueRef *parts = bt_parts_of(e->w, LLVMGetOperand(inst, 0));
            for (unsigned i = 0; i < e->result_count; i++)
                LLVMBuildStore(e->w->b, parts[i], e->results[i]); /* there is one return */
        }
        LLVMBuildBr(e->w->b, e->places[node->id].next);
    }
}

/* ---- Nodes ---- */

static bool runs_unguarded(const struct emitter *e, const struct bt_flow_node *node)
{
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(node->block);
    if (node->dominated.count > 0 || node->successors.count != 1 ||
        LLVMGetNumSuccessors(terminator) != 1 || bt_is_skipped("unguarded-blocks"))
        return false;
    unsigned length = 0;
    BT_FOR_INSTRUCTIONS (inst, node->block)
        if (inst != terminator && !LLVMIsAPHINode(inst) &&
            (++length > MAX_UNGUARDED_INSTRUCTIONS || !bt_runs_without_lanes(e->w, inst)))
            return false;
    return true;
}

/* Finds the node's mask, and skips it (3) if that is empty. */
static void enter(struct emitter *e, const struct bt_flow_node *node)
{
    struct bt_widener *w = e->w;
    struct place *place = &e->places[node->id];
    const struct bt_flow_node *outer = node->dominator ? node->dominator : node->scope;
    enum bt_arrival arrival = arrival_at(e, node);
    LLVMPositionBuilderAtEnd(w->b, place->entry);
    LLVMValueRef waiting = place->waiting ? bt_read(w->b, place->waiting) : NULL;
    if (waiting && arrival != BT_REJOINED)
        place->mask = waiting;
    else if (outer)
        place->mask = e->places[outer->id].mask;
    w->mask = place->mask;

    if (arrival == BT_TOGETHER ||
        (arrival == BT_REJOINED ? outer->post_dominator == node : runs_unguarded(e, node)))
        return;
    LLVMBasicBlockRef body = bt_new_block(w->b, "");
    LLVMValueRef test = LLVMBuildCondBr(w->b, bt_any(w, waiting), body, place->after);
    if (bt_flow_is_rare(node))
        bt_expect(test, false);
    LLVMPositionBuilderAtEnd(w->b, body);
}

static void emit_loop(struct emitter *e, const struct bt_flow_node *loop)
{
    LLVMBuilderRef b = e->w->b;
    struct place *header = &e->places[loop->header->id];
    LLVMBuildBr(b, header->entry);
    if (diverges(e, loop)) {
        header->after = e->places[loop->id].next;
    } else {
        /* Its lanes only ever leave together, by a jump. */
        header->after = bt_new_block(b, "");
        LLVMPositionBuilderAtEnd(b, header->after);
        LLVMBuildUnreachable(b);
    }
}

static void emit_block(struct emitter *e, const struct bt_flow_node *node)
{
    BT_FOR_INSTRUCTIONS (inst, node->block) {
        if (LLVMIsAPHINode(inst))
            read_phi(e, inst);
        else if (LLVMIsATerminatorInst(inst))
            emit_terminator(e, node, inst);
        else
            bt_widen_instruction(e->w, inst);
    }
}

LLVMValueRef *bt_widen_body(struct bt_widener *w, LLVMValueRef function)
{
    const struct bt_flow *flow = w->shapes->flow;
    LLVMTypeRef result = bt_result_type(function);
    struct emitter e = {.w = w,
                        .flow = flow,
                        .places = BT_NEW(struct place, flow->nodes.count),
                        .results = BT_NEW(LLVMValueRef, bt_part_count(result)),
                        .result_count = bt_part_count(result)};
    for (unsigned i = 0; i < e.result_count; i++)
        e.results[i] = bt_variable(w->b, bt_wide_part_type(w, result, i));

    BT_FOR_EACH (struct bt_flow_node *, node, flow->nodes) {
        /* The scalar function's allocas must stay in the entry block. */
        e.places[node->id].entry = node->id ? bt_new_block(w->b, "") : LLVMGetInsertBlock(w->b);
        if (arrival_at(&e, node) != BT_TOGETHER ||
            (bt_flow_is_header(node) && diverges(&e, node->scope)))
            e.places[node->id].waiting = bt_variable(w->b, bt_wide_type(w, bt_int_type(w->b, 1)));
    }
    e.places[0].mask = w->mask;
    e.places[0].after = bt_new_block(w->b, "end");

    BT_FOR_EACH (struct bt_flow_node *, node, flow->nodes) {
        enter(&e, node);
        open_dominated(&e, node);
        if (node->header)
            emit_loop(&e, node);
        else
            emit_block(&e, node);
    }
    LLVMPositionBuilderAtEnd(w->b, e.places[0].after);
    for (unsigned i = 0; i < e.result_count; i++)
        e.results[i] = bt_read(w->b, e.results[i]);
    return e.results;
}
