#include "compiler/analysis/flow.h"

struct bt_list bt_blocks_in_order(LLVMValueRef function)
{
    unsigned total = LLVMCountBasicBlocks(function), depth = 0;
    struct visit {
        LLVMBasicBlockRef block;
        unsigned successors_seen;
    } *stack = BT_NEW(struct visit, total);
    struct bt_map seen = {0};
    struct bt_list postorder = {0}, order = {0};

    stack[depth++].block = LLVMGetEntryBasicBlock(function);
    while (depth > 0) {
        struct visit *top = &stack[depth - 1];
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(top->block);
        unsigned left = LLVMGetNumSuccessors(terminator) - top->successors_seen++;
        if (left == 0) {
            bt_list_add(&postorder, top->block);
            depth--;
        } else if (bt_map_add(&seen, LLVMGetSuccessor(terminator, left - 1))) {
            stack[depth++] = (struct visit){LLVMGetSuccessor(terminator, left - 1), 0};
        }
    }
    while (postorder.count > 0)
        bt_list_add(&order, postorder.items[--postorder.count]);
    return order;
}

struct bt_list bt_predecessors(LLVMBasicBlockRef block)
{
    struct bt_list blocks = {0};
    BT_FOR_USES (use, LLVMBasicBlockAsValue(block))
        bt_list_add(&blocks, LLVMGetInstructionParent(LLVMGetUser(use)));
    return blocks;
}

bool bt_flow_contains(const struct bt_flow_node *loop, const struct bt_flow_node *node)
{
    while (node && node->scope != loop)
        node = node->scope;
    return node != NULL;
}

bool bt_flow_is_rare(const struct bt_flow_node *node)
{
    if (node->predecessors.count != 1 || node->dominator->header)
        return false;
    return bt_is_rare_edge(LLVMGetBasicBlockTerminator(node->dominator->block), node->block);
}

static struct bt_flow_node *outermost(struct bt_flow_node *node)
{
    while (node->scope)
        node = node->scope;
    return node;
}

static void add_predecessors(const struct bt_flow *flow, const struct bt_flow_node *node,
                             unsigned least_order, struct bt_list *list)
{
    struct bt_list blocks = bt_predecessors(node->block);
    BT_FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        struct bt_flow_node *predecessor = bt_flow_node_of(flow, block);
        if (predecessor && predecessor->order >= least_order)
            bt_list_add(list, predecessor);
    }
}

/* If `header` heads a loop, makes its node. Inner loops have been found already. */
static void find_loop(const struct bt_flow *flow, struct bt_flow_node *header)
{
    struct bt_list reached = {0};
    add_predecessors(flow, header, header->order, &reached);
    if (reached.count == 0)
        return;

    struct bt_flow_node *loop = BT_NEW(struct bt_flow_node, 1);
    *loop = (struct bt_flow_node){.block = header->block, .order = header->order, .header = header};
    header->scope = loop;
    BT_FOR_EACH (struct bt_flow_node *, node, reached) {
        struct bt_flow_node *member = outermost(node);
        if (member != loop) {
            member->scope = loop;
            add_predecessors(flow, member, 0, &reached);
        }
    }
}

static void add_edge(struct bt_flow_node *from, struct bt_flow_node *to)
{
    if (to->order <= from->order)
        return;
    if (bt_flow_is_header(to))
        to = to->scope;
    for (; from->scope != to->scope; from = from->scope)
        from->leaves_scope = true;
    bt_list_add(&from->successors, to);
    bt_list_add(&to->predecessors, from);
}

static struct bt_flow_node *common_dominator(struct bt_flow_node *a, struct bt_flow_node *c)
{
    while (a != c) {
        if (a->order > c->order)
            a = a->dominator;
        else
            c = c->dominator;
    }
    return a;
}

static struct bt_flow_node *common_post_dominator(struct bt_flow_node *a, struct bt_flow_node *c)
{
    while (a && c && a != c) {
        if (a->order < c->order)
            a = a->post_dominator;
        else
            c = c->post_dominator;
    }
    return a == c ? a : NULL;
}

static void find_dominators(const struct bt_flow *flow)
{
    BT_FOR_EACH (struct bt_flow_node *, node, flow->nodes) {
        if (node->predecessors.count == 0)
            continue;
        node->dominator = node->predecessors.items[0];
        BT_FOR_EACH (struct bt_flow_node *, predecessor, node->predecessors)
            node->dominator = common_dominator(node->dominator, predecessor);
        bt_list_add(&node->dominator->dominated, node);
    }
    for (unsigned i = flow->nodes.count; i-- > 0;) {
        struct bt_flow_node *node = flow->nodes.items[i];
        if (node->leaves_scope || node->successors.count == 0)
            continue;
        node->post_dominator = node->successors.items[0];
        BT_FOR_EACH (struct bt_flow_node *, successor, node->successors)
            node->post_dominator = common_post_dominator(node->post_dominator, successor);
    }
}

static void add_node(struct bt_flow *flow, struct bt_flow_node *node)
{
    node->id = flow->nodes.count;
    node->depth = node->scope ? node->scope->depth + 1 : 0;
    bt_list_add(&flow->nodes, node);
}

struct bt_flow *bt_analyse_flow(LLVMValueRef function)
{
    struct bt_flow *flow = BT_NEW(struct bt_flow, 1);
    struct bt_list blocks = bt_blocks_in_order(function);
    BT_FOR_EACH (LLVMBasicBlockRef, block, blocks) {
        struct bt_flow_node *node = BT_NEW(struct bt_flow_node, 1);
        node->block = block;
        node->order = flow->blocks.count;
        bt_list_add(&flow->blocks, node);
        bt_map_set(&flow->node_of_block, block, node);
    }
    for (unsigned i = flow->blocks.count; i-- > 0;)
        find_loop(flow, flow->blocks.items[i]);

    BT_FOR_EACH (struct bt_flow_node *, node, flow->blocks) {
        if (bt_flow_is_header(node))
            add_node(flow, node->scope);
        add_node(flow, node);
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(node->block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
            add_edge(node, bt_flow_node_of(flow, LLVMGetSuccessor(terminator, i)));
    }
    find_dominators(flow);
    return flow;
}

LLVMBasicBlockRef bt_preheader_of(const struct bt_flow *flow, const struct bt_flow_node *loop)
{
    struct bt_list entries = bt_predecessors(loop->block);
    BT_FOR_EACH (LLVMBasicBlockRef, block, entries)
        if (!bt_flow_contains(loop, bt_flow_node_of(flow, block)))
            return block;
    return NULL;
}

LLVMBasicBlockRef bt_block_of_use(LLVMUseRef use)
{
    LLVMValueRef user = LLVMGetUser(use);
    if (!LLVMIsAPHINode(user))
        return LLVMGetInstructionParent(user);
    unsigned i = 0;
    while (LLVMGetOperandUse(user, i) != use)
        i++;
    return LLVMGetIncomingBlock(user, i);
}

struct bt_list bt_blocks_where_live(LLVMValueRef inst)
{
    LLVMBasicBlockRef home = LLVMGetInstructionParent(inst);
    struct bt_list live = {0};
    struct bt_map seen = {0};
    BT_FOR_USES (use, inst) {
        LLVMBasicBlockRef block = bt_block_of_use(use);
        if (block != home && bt_map_add(&seen, block))
            bt_list_add(&live, block);
    }
    BT_FOR_EACH (LLVMBasicBlockRef, block, live) {
        BT_FOR_USES (edge, LLVMBasicBlockAsValue(block)) {
            LLVMBasicBlockRef before = LLVMGetInstructionParent(LLVMGetUser(edge));
            if (before != home && bt_map_add(&seen, before))
                bt_list_add(&live, before);
        }
    }
    return live;
}

void bt_move_to_memory(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef address)
{
    BT_FOR_USES (use, inst) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMPositionBuilderBefore(
            b, LLVMIsAPHINode(user) ? LLVMGetBasicBlockTerminator(bt_block_of_use(use)) : user);
        bt_set_use(use, bt_load(b, LLVMTypeOf(inst), address, 1));
    }
    bt_position_after(b, inst);
    bt_store(b, inst, address, 1);
}
