/* Which block, warp and lanes run next. Lanes that are behind go first, so that they catch up with
 * the others. Those that seem to wait for something, or run for very long, yield. */
#include "machine/machine.h"

#include <inttypes.h>

enum { WARP_SLICE = 4096, STEPS_TO_YIELD = 1 << 18, POLLS_TO_YIELD = 128 };

void raise_fault(struct machine *m, const struct instruction *inst, int fault, const char *what,
                 uint64_t value)
{
    if (m->fault)
        return;
    m->fault = fault;
    char message[ERROR_SIZE];
    snprintf(message, sizeof message, "%s (%#" PRIx64 ") in %s at line %u, block %" PRIu64, what,
             value, inst->function->name, inst->line, m->block_number);
    explain(message);
}

static bool can_merge(const struct path *a, const struct path *b)
{
    return a->at == b->at &&
           (a->state == b->state || (a->state <= YIELDED && b->state <= YIELDED)) &&
           a->depth == b->depth && a->first_register == b->first_register && a->frame == b->frame;
}

static void merge_paths(struct warp *warp)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < warp->path_count; i++) {
        const struct path *path = &warp->paths[i];
        if (!path->lanes)
            continue;
        unsigned j = 0;
        while (j < kept && !can_merge(&warp->paths[j], path))
            j++;
        if (j == kept) {
            warp->paths[kept++] = *path;
        } else {
            warp->paths[j].lanes |= path->lanes;
            warp->paths[j].state = BT_MIN(warp->paths[j].state, path->state);
        }
    }
    warp->path_count = kept;
}

static bool is_behind(const struct path *a, const struct path *b)
{
    return a->depth != b->depth ? a->depth > b->depth : a->at->rank < b->at->rank;
}

static struct path *choose_path(struct machine *m)
{
    struct warp *warp = m->warp;
    if (warp->path_count == 1 && warp->paths[0].lanes && warp->paths[0].state == READY)
        return warp->paths;
    merge_paths(warp);
    if (release_warp_syncs(m))
        merge_paths(warp);
    for (int attempt = 0; attempt < 2; attempt++) {
        struct path *best = NULL;
        for (struct path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (attempt && path->state == YIELDED)
                path->state = READY;
            if (path->state == READY && (!best || is_behind(path, best)))
                best = path;
        }
        if (best)
            return best;
    }
    return NULL;
}

static uint32_t guarded_lanes(const struct machine *m, const struct instruction *inst)
{
    if (!inst->guard.kind)
        return m->path->lanes;
    const uint64_t *guard = m->registers[inst->guard.index];
    uint32_t set = 0;
    FOR_LANES (lane, m->path->lanes)
        set |= (guard[lane] & 1) << lane;
    return inst->guard.is_negated ? m->path->lanes & ~set : set;
}

/* Runs to the end of a basic block, and returns the number of instructions. */
static unsigned run_path(struct machine *m)
{
    const struct instruction *inst = m->path->at;
    for (unsigned steps = 1;; steps++) {
        uint32_t lanes = guarded_lanes(m, inst);
        if (lanes && inst->opcode >= BRA) {
            transfer_control(m, inst, lanes);
            return steps;
        }
        if (lanes)
            execute(m, inst, lanes);
        if ((++inst)->starts_block || m->fault) {
            m->path->at = inst;
            return steps;
        }
    }
}

static bool has_rival(const struct warp *warp, const struct path *path)
{
    for (const struct path *other = warp->paths; other < warp->paths + warp->path_count; other++)
        if (other != path && other->state <= YIELDED)
            return true;
    return false;
}

/* Returns whether anything could run. */
static bool run_warp(struct machine *m, struct warp *warp)
{
    m->warp = warp;
    unsigned total = 0;
    for (struct path *path;
         total < WARP_SLICE && warp->live && !m->fault && (path = choose_path(m));) {
        enter_path(m, path);
        unsigned steps = run_path(m);
        total += steps;
        warp->steps += steps;
        bool is_alone = !has_rival(warp, path);
        bool yields = warp->steps > STEPS_TO_YIELD || warp->polls > (is_alone ? 0 : POLLS_TO_YIELD);
        if (yields || is_alone)
            warp->steps = warp->polls = 0;
        if (yields) {
            if (path->state == READY && !is_alone)
                path->state = YIELDED;
            break;
        }
    }
    return total;
}

static void run_block(struct machine *m, unsigned threads, const atomic_int *stop)
{
    const struct function *kernel = m->launch->kernel;
    memset(m->shared, JUNK, m->shared_size);
    for (unsigned i = 0; i < m->warp_count; i++) {
        struct warp *warp = &m->warps[i];
        warp->live = low_bits(UINT32_MAX, threads - i * LANES);
        warp->paths[0] = (struct path){
            .at = kernel->code, .lanes = warp->live, .stack_used = kernel->local_size};
        warp->path_count = 1;
        warp->steps = warp->polls = 0;
    }
    while (!m->fault && !(m->fault = atomic_load_explicit(stop, memory_order_relaxed))) {
        bool has_run = false, is_live = false;
        for (unsigned i = 0; i < m->warp_count; i++) {
            has_run |= run_warp(m, &m->warps[i]);
            is_live |= m->warps[i].live != 0;
        }
        if (!is_live)
            return;
        if (!has_run && !release_barrier(m))
            raise_fault(m, kernel->code, LAUNCH_FAILED, "deadlock", 0);
    }
}

int machine_run(struct machine **machine, const struct launch *launch, char *parameters,
                const atomic_int *stop)
{
    if (!*machine)
        *machine = NEW(struct machine);
    struct machine *m = *machine;
    const unsigned *size = launch->block, *grid = launch->grid;
    unsigned threads = size[0] * size[1] * size[2];
    m->launch = launch;
    m->parameters = parameters;
    m->warp_count = bt_divide_up(threads, LANES);
    m->shared_size = launch->kernel->shared_size + launch->dynamic_shared;
    for (unsigned i = 0; i < m->warp_count; i++)
        reserve(&m->warps[i], launch->kernel->register_count, launch->kernel->frame_size);
    for (unsigned i = 0; i < threads; i++) {
        row *tid = m->warps[i / LANES].tid;
        tid[0][i % LANES] = i % size[0];
        tid[1][i % LANES] = i / size[0] % size[1];
        tid[2][i % LANES] = i / size[0] / size[1];
    }

    uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
    for (m->block_number = 0; m->block_number < blocks && !m->fault; m->block_number++) {
        m->block[0] = m->block_number % grid[0];
        m->block[1] = m->block_number / grid[0] % grid[1];
        m->block[2] = m->block_number / grid[0] / grid[1];
        run_block(m, threads, stop);
    }
    return m->fault;
}
