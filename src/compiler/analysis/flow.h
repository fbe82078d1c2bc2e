/* Reducible control flow as nested acyclic graphs.
 *
 * The function is a scope, and so is each loop. A scope's members are its own blocks and, as single
 * nodes, the loops directly inside it. Without the back edge they form an acyclic graph, in which
 * dominators are simple, and whose order is one in which lanes can run it together.
 *
 * Requires: loops in LLVM's simplified form (a preheader, one latch, exits of their own).
 */
#pragma once

#include "compiler/ir/ir.h"

struct bt_flow_node {
    LLVMBasicBlockRef block; /* for a loop, its header */
    unsigned id;             /* below bt_flow.nodes.count */
    unsigned order;          /* rises along every edge but a back edge */
    unsigned depth;          /* loops around it */

    struct bt_flow_node *scope;  /* the loop around it, or NULL */
    struct bt_flow_node *header; /* set if this is a loop: its first member */

    /* These stay within the scope. */
    struct bt_list successors, predecessors;
    bool leaves_scope;
    struct bt_flow_node *dominator;      /* NULL for the first member */
    struct bt_flow_node *post_dominator; /* NULL if paths from here do not all meet again */
    struct bt_list dominated;            /* immediately, in order */
};

struct bt_flow {
    struct bt_list nodes;  /* in order, a loop just before its header */
    struct bt_list blocks; /* the nodes that are not loops */
    struct bt_map node_of_block;
};

struct bt_flow *bt_analyse_flow(LLVMValueRef function);

/* The reachable blocks of any function, reducible or not, in reverse postorder. */
struct bt_list bt_blocks_in_order(LLVMValueRef function);

static inline struct bt_flow_node *bt_flow_node_of(const struct bt_flow *flow,
                                                   LLVMBasicBlockRef block)
{
    return bt_map_get(&flow->node_of_block, block);
}

/* Whether `node` is inside `loop`, at any depth. Everything is inside NULL. */
bool bt_flow_contains(const struct bt_flow_node *loop, const struct bt_flow_node *node);

static inline bool bt_flow_is_header(const struct bt_flow_node *node)
{
    return node->scope && node->scope->header == node;
}

/* Whether its one predecessor's branch weights say that `node` is hardly ever entered. */
bool bt_flow_is_rare(const struct bt_flow_node *node);

struct bt_list bt_predecessors(LLVMBasicBlockRef block);

LLVMBasicBlockRef bt_preheader_of(const struct bt_flow *flow, const struct bt_flow_node *loop);

/* The block in which a use takes place: for a phi, the one that the value comes from. */
LLVMBasicBlockRef bt_block_of_use(LLVMUseRef use);

/* The blocks at whose start an instruction's result is still needed. */
struct bt_list bt_blocks_where_live(LLVMValueRef inst);

/* Stores a result at `address` as soon as it is made, and loads it from there for each use. */
void bt_move_to_memory(LLVMBuilderRef b, LLVMValueRef inst, LLVMValueRef address);
