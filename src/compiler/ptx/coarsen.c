/* Lets a thread run several work-items of a large range: those at its place in a tile of groups.
 * That takes fewer blocks, polls and barriers, and keeps more loads in flight. In a matrix product,
 * each value that is loaded then serves a whole row or column of the tile.
 *
 *   before:  item(x, y, ...)
 *   after:   items = {2, 2};  items(x, y, ..., x + size, ..., y + size, ...)
 *
 * Where the items cannot run side by side (jam.h), the entry function runs them in turn.
 */
#include "compiler/ir/debug_options.h"
#include "compiler/ptx/passes.h"

/* In instructions. Larger kernels have enough to overlap, and need their registers. */
enum { MAX_SIZE = 1280, MAX_PARTED = 4000 };

enum { FREE_SIZE = 128 };   /* of instructions that the wait for memory hides */
enum { ENOUGH_BYTES = 24 }; /* in loads that are wide, or of what is updated in place */
enum { LARGE_BLOCK = 512 }; /* beyond which a thread has fewer than 128 registers */

/* The first that fits is the usual one. A later one must save so much over the best so far. */
static const struct bt_tile rows[] = {{4, 1}, {2, 1}}, columns[] = {{1, 4}, {1, 2}};
static const struct bt_tile tiles[] = {{4, 1}, {2, 2}, {1, 4}, {2, 4}, {4, 2}};
static const double worthwhile = 0.8;

/* Groups that share a thread could not wait for each other. An atomic whose result is unused tells
 * them nothing. */
static bool is_plain(LLVMValueRef inst)
{
    if (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst))
        return bt_is_plain_access(inst);
    if (LLVMIsACallInst(inst))
        return LLVMIsAFunction(LLVMGetCalledValue(inst)) && !bt_calls_subroutine(inst);
    if (LLVMIsAAtomicRMWInst(inst))
        return !LLVMGetFirstUse(inst);
    return !LLVMIsAtomic(inst) && !LLVMIsAAllocaInst(inst);
}

static bool may_coarsen(const struct bt_kernel *k)
{
    if (!(k->variant->flags & (BT_VARIANT_COARSE | BT_VARIANT_TILES_OF_4)) || !k->local_size[0] ||
        k->has_sub_groups || LLVMGetFirstUse(bt_param(k, BT_PARAM_LOCALS)))
        return false;
    BT_FOR_CODE (inst, k->item)
        if (!is_plain(inst))
            return false;
    return true;
}

static uint64_t max_size(const struct bt_kernel *k)
{
    return MAX_SIZE /
           (k->local_size[0] * k->local_size[1] * k->local_size[2] > LARGE_BLOCK ? 2 : 1);
}

static void note_loop(BT_UNUSED const struct bt_loop_facts *loop, void *has_loop)
{
    *(bool *)has_loop = true;
}

static bool has_loop(const struct bt_kernel *k)
{
    bool found = false;
    bt_visit_loops(k->item, note_loop, &found);
    return found;
}

/* Its loads fill the bus as they are, and longer threads would only end less evenly. */
static bool loads_enough(const struct bt_kernel *k)
{
    uint64_t bytes = 0;
    BT_FOR_CODE (inst, k->item) {
        bytes += bt_calls(inst, BT_GPU_TEXTURE) ? sizeof(float[4]) : 0;
        if (!LLVMIsALoadInst(inst) || bt_space_of(bt_address_of(inst)) != BT_GLOBAL)
            continue;
        uint64_t size = LLVMStoreSizeOfType(bt_layout_of(inst), LLVMTypeOf(inst));
        bytes += size >= sizeof(uint64_t) || !bt_metadata(inst, "invariant.load") ? size : 0;
    }
    return bytes >= ENOUGH_BYTES && !has_loop(k) && !k->has_barriers;
}

struct choice {
    struct bt_tile tile;
    struct bt_jam_estimate estimate;
};

static struct choice consider(const struct bt_kernel *k, struct bt_tile tile, const unsigned *axes)
{
    struct choice choice = {tile, bt_estimate_jam(k->item, tile, axes)};
    /* Where data decides, a warp may well run both the common code and that for runs by themselves.
     */
    choice.estimate.is_possible &=
        choice.estimate.parted_size <= MAX_PARTED &&
        choice.estimate.erratic_size <= BT_MAX(choice.estimate.size / 3, FREE_SIZE) &&
        !bt_is_skipped("jam");
    return choice;
}

static struct choice choose(const struct bt_kernel *k, const unsigned *axes)
{
    uint64_t flags = k->variant->flags;
    struct choice best = consider(k, (struct bt_tile){1, 1}, axes);
    double time = best.estimate.time;
    /* Running in turn saves only the start of blocks, which a long straight item hardly feels. */
    bool gains_in_turn = !k->has_barriers && (has_loop(k) || best.estimate.size <= 2 * FREE_SIZE);
    for (size_t i = 0; i < BT_COUNT(rows) && flags & BT_VARIANT_COARSE; i++) {
        struct choice row = consider(k, flags & BT_VARIANT_NARROW ? columns[i] : rows[i], axes);
        if (row.estimate.size <= max_size(k) && (row.estimate.is_possible || gains_in_turn)) {
            best = row;
            time = row.estimate.is_possible ? row.estimate.time : time;
            break;
        }
    }
    for (size_t i = 0; i < BT_COUNT(tiles) && !bt_is_skipped("tile"); i++) {
        bool is_large = tiles[i].width * tiles[i].height > 4;
        if (!(flags & (is_large ? BT_VARIANT_TILES_OF_8 : BT_VARIANT_TILES_OF_4)))
            continue;
        struct choice tile = consider(k, tiles[i], axes);
        if (tile.estimate.is_possible && tile.estimate.size <= max_size(k) &&
            tile.estimate.time < worthwhile * time) {
            best = tile;
            time = tile.estimate.time;
        }
    }
    return best;
}

void bt_coarsen(struct bt_kernel *k)
{
    if (bt_instruction_count(k->item) > max_size(k) || !may_coarsen(k) || loads_enough(k))
        return;
    bt_run_function_passes(k->machine, k->item, "unreachableblockelim,lower-switch,mergereturn");
    unsigned *axes = bt_axes_of_parameters(k);
    struct choice choice = choose(k, axes);
    if (choice.tile.width * choice.tile.height == 1)
        return;

    k->gpu->code.items[0] = choice.tile.width;
    k->gpu->code.items[1] = choice.tile.height;
    if (choice.estimate.is_possible)
        k->gpu->items = bt_jam(k->item, choice.tile, k->gpu->axes = axes);
    bt_remark(k, "%u x %u work-items to a thread, %s", choice.tile.width, choice.tile.height,
              k->gpu->items ? "side by side" : "in turn");
}
