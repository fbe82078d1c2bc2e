/* How each value, and the path through each block, differs between the lanes of a vector. */
#pragma once

#include "compiler/analysis/flow.h"
#include "compiler/ir/primitives.h"

enum bt_certainty {
    BT_PROVEN,
    BT_LIKELY,   /* unless an index wraps or meets a border, which a guard finds out at run time */
    BT_POSSIBLE, /* for some arguments of the kernel, or some vectors, under a guard too */
    BT_VARYING,  /* no stride at all */
};

/* In each active lane the value is base + lane * stride, in bytes for a pointer. */
struct bt_shape {
    enum bt_certainty certainty;
    int64_t stride;
};

#define BT_UNIFORM_SHAPE ((struct bt_shape){BT_PROVEN, 0})
#define BT_VARYING_SHAPE ((struct bt_shape){BT_VARYING, 0})

/* How the lanes that ran a node's dominator get to the node. */
enum bt_arrival {
    BT_TOGETHER, /* all or none, by one edge: an ordinary jump */
    BT_REJOINED, /* all or none, by several edges */
    BT_SPLIT,    /* some of them */
};

struct bt_node_shape {
    enum bt_arrival arrival;
    bool diverges; /* lanes may leave by different edges or, from a loop, in different iterations */
};

struct bt_shape_options {
    unsigned lanes;
    const struct bt_shape *parameters;
    bool small_buffers; /* no buffer is large enough for a 32-bit index into it to wrap */
    bool across_group;  /* the "lanes" are all work-items of a group, which do not run at once */
    bool is_aos;        /* the layout of aos.h */
};

struct bt_shapes {
    struct bt_shape_options options;
    struct bt_flow *flow;
    struct bt_node_shape *nodes; /* by id */
    struct bt_map of_value;
};

/* An instruction without a result is uniform if running it once serves all lanes. */
struct bt_shape bt_shape_of(const struct bt_shapes *shapes, LLVMValueRef value);

static inline bool bt_is_uniform(const struct bt_shapes *shapes, LLVMValueRef value)
{
    struct bt_shape shape = bt_shape_of(shapes, value);
    return shape.certainty == BT_PROVEN && shape.stride == 0;
}

bool bt_has_uniform_operands(const struct bt_shapes *shapes, LLVMValueRef inst);

/* Whether the lanes that start the function run this block all at once, or not at all. */
bool bt_all_or_none_reach(const struct bt_shapes *shapes, LLVMBasicBlockRef block);
