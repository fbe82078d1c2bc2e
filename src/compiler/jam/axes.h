/* The work-items that a thread runs form a tile. Each is a *run* of the item function, and they are
 * numbered along x first. On the CPU, a lane stands for a thread. */
#pragma once

/* Between which a value may differ. */
enum bt_axis {
    BT_ALONG_X = 1,
    BT_ALONG_Y = 2,
    BT_ITEM_AXES = BT_ALONG_X | BT_ALONG_Y, /* the runs of a thread */
    BT_ALONG_ROW = 4,                       /* neighbouring threads */
    BT_ACROSS_ROWS = 8,                     /* other threads of the block */
};

struct bt_tile {
    unsigned width, height; /* powers of two */
};

/* The first run for which a value with these axes is what it is for `run`. */
static inline unsigned bt_first_alike(struct bt_tile tile, unsigned axes, unsigned run)
{
    return (axes & BT_ALONG_X ? run % tile.width : 0) +
           (axes & BT_ALONG_Y ? run - run % tile.width : 0);
}
