/* What a work-item knows about itself and its launch. Valid as C and as OpenCL C. */
#pragma once

/* Those with a value for each dimension take three numbers. */
enum bt_item {
    BT_ITEM_LOCAL_ID = 0,
    BT_ITEM_GLOBAL_ID = BT_ITEM_LOCAL_ID + 3,
    BT_ITEM_GROUP_ID = BT_ITEM_GLOBAL_ID + 3,
    BT_ITEM_LOCAL_SIZE = BT_ITEM_GROUP_ID + 3,
    BT_ITEM_ENQUEUED_SIZE = BT_ITEM_LOCAL_SIZE + 3,
    BT_ITEM_GLOBAL_SIZE = BT_ITEM_ENQUEUED_SIZE + 3,
    BT_ITEM_GLOBAL_OFFSET = BT_ITEM_GLOBAL_SIZE + 3,
    BT_ITEM_GROUP_COUNT = BT_ITEM_GLOBAL_OFFSET + 3,
    BT_ITEM_LINEAR_ID = BT_ITEM_GROUP_COUNT + 3, /* within the group */
    BT_ITEM_WORK_DIM,
    BT_ITEM_LANE,
    BT_ITEM_LIVE_LANES, /* work-items from the vector's first to the end of its row */
    BT_ITEM_DEPTH,      /* of recursive calls */

    /* Addresses: local memory comes first, and private memory follows it. */
    BT_ITEM_LOCAL_START,
    BT_ITEM_PRIVATE_START,
    BT_ITEM_PRIVATE_END,
    BT_ITEM_STACK_START, /* of the frames of recursive functions; empty if there are none */
    BT_ITEM_STACK_END,
    BT_ITEM_COUNT,
};
