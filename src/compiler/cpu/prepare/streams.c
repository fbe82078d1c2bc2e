/* Recognises code that does little but read many streams of memory, such as a sum of arrays.
 *
 *   out[i] = a[i] + a[i + n] + a[i + 2 * n] + ... + a[i + 15 * n];
 *
 * The processor prefetches those best when each load moves on by one cache line at a time. With
 * wider vectors, sums of 8 to 27 streams take 1.06 to 1.3 times as long on a Rocket Lake core.
 */
#include "compiler/cpu/analysis/address.h"
#include "compiler/cpu/prepare/passes.h"
#include "compiler/ir/debug_options.h"

#include <stdlib.h>

enum { MANY_STREAMS = 8, MAX_STREAMS = 64, FAR_APART = 1024, LITTLE_WORK = 4 };

static bool is_new_stream(const struct bt_address *streams, unsigned count,
                          const struct bt_address *address)
{
    for (unsigned i = 0; i < count; i++)
        if (bt_differ_by_constant(&streams[i], address) &&
            llabs(streams[i].constant - address->constant) < FAR_APART)
            return false;
    return true;
}

unsigned bt_max_lanes_for_streams(const struct bt_shapes *shapes)
{
    if (bt_is_skipped("one-line-per-stream"))
        return UINT32_MAX;
    struct bt_address *streams = BT_NEW(struct bt_address, MAX_STREAMS);
    unsigned count = 0, work = 0;
    int64_t widest = 1;
    BT_FOR_EACH (struct bt_flow_node *, node, shapes->flow->blocks) {
        BT_FOR_INSTRUCTIONS (inst, node->block) {
            work += bt_shape_of(shapes, inst).certainty == BT_VARYING;
            if (!LLVMIsALoadInst(inst) || bt_space_of(bt_address_of(inst)) != BT_GLOBAL)
                continue;
            struct bt_shape shape = bt_shape_of(shapes, bt_address_of(inst));
            if (shape.certainty > BT_LIKELY || shape.stride <= 0 || count == MAX_STREAMS)
                continue;
            streams[count] = bt_decompose_address(shapes, bt_address_of(inst));
            count += is_new_stream(streams, count, &streams[count]);
            widest = BT_MAX(widest, shape.stride);
        }
    }
    bool is_bound_by_them = count >= MANY_STREAMS && work <= LITTLE_WORK * count + widest;
    return is_bound_by_them ? BT_MAX(BT_CACHE_LINE / widest, 1) : UINT32_MAX;
}
