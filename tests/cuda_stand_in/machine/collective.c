/* Instructions at which threads wait for each other. They need not be at the same one. */
#include "machine/machine.h"

void arrive(struct machine *m, const struct instruction *inst)
{
    row scratch[2];
    const uint64_t *first = fetch(m, &inst->in[0], scratch[0]);
    const uint64_t *last = fetch(m, &inst->in[inst->in_count - 1], scratch[1]);
    FOR_LANES (lane, m->path->lanes) {
        m->warp->offered[lane] = inst->opcode == BAR ? last[lane] : first[lane];
        m->warp->members[lane] = last[lane];
        if (inst->opcode != BAR && !(last[lane] >> lane & 1))
            raise_fault(m, inst, ILLEGAL_INSTRUCTION, "a lane is not in its own mask", last[lane]);
    }
    m->path->at = inst;
    m->path->state = inst->opcode == BAR ? AT_BARRIER : AT_WARP_SYNC;
}

static void shuffle(struct machine *m, const struct instruction *inst, uint32_t waiting)
{
    row scratch[2];
    const uint64_t *b = fetch(m, &inst->in[1], scratch[0]), *c = fetch(m, &inst->in[2], scratch[1]);
    FOR_LANES (lane, m->path->lanes) {
        int self = lane, operand = b[lane] & 31, segment = c[lane] >> 8 & 31;
        int first = self & segment, bound = first | (c[lane] & 31 & ~segment);
        int source = inst->mode == UP          ? self - operand
                     : inst->mode == DOWN      ? self + operand
                     : inst->mode == BUTTERFLY ? self ^ operand
                                               : first | (operand & ~segment);
        bool is_in_range = inst->mode == UP ? source >= bound : source <= bound;
        if (!is_in_range)
            source = self;
        m->registers[inst->out[0].index][lane] =
            waiting >> source & 1 ? m->warp->offered[source] : JUNK * 0x01010101u;
        if (inst->out_count > 1)
            m->registers[inst->out[1].index][lane] = is_in_range;
    }
}

static void vote_or_match(struct machine *m, const struct instruction *inst)
{
    const struct warp *warp = m->warp;
    FOR_LANES (lane, m->path->lanes) {
        uint32_t members = warp->members[lane] & warp->live, set = 0;
        FOR_LANES (other, members) {
            uint64_t value = warp->offered[other];
            bool counts = inst->opcode == VOTE
                              ? value & 1
                              : !low_bits(value ^ warp->offered[lane], inst->type.bits);
            set |= (uint32_t)counts << other;
        }
        uint64_t *result = &m->registers[inst->out[0].index][lane];
        if (inst->opcode == MATCH)
            *result = inst->mode == ANY || set == members ? set : 0;
        else if (inst->mode == BALLOT)
            *result = set;
        else
            *result = inst->mode == ANY ? set != 0 : set == members || (inst->mode != ALL && !set);
        if (inst->out_count > 1)
            m->registers[inst->out[1].index][lane] = set == members;
    }
}

bool release_warp_syncs(struct machine *m)
{
    struct warp *warp = m->warp;
    struct path *end = warp->paths + warp->path_count;
    uint32_t waiting = 0;
    for (struct path *path = warp->paths; path < end; path++)
        waiting |= path->state == AT_WARP_SYNC ? path->lanes : 0;
    if (!waiting)
        return false;

    /* A lane may go once all of its members wait with the same mask. */
    uint32_t complete = 0;
    for (uint32_t left = waiting, alike; left; left &= ~alike) {
        uint32_t members = warp->members[__builtin_ctz(left)] & warp->live;
        alike = 0;
        FOR_LANES (lane, left)
            alike |= (uint32_t)((warp->members[lane] & warp->live) == members) << lane;
        complete |= alike == members ? alike : 0;
    }
    for (struct path *path = warp->paths; path < end; path++) {
        if (!(path->lanes & complete))
            continue;
        if (path->lanes & ~complete) {
            struct path *rest = &warp->paths[warp->path_count++];
            *rest = *path;
            rest->lanes &= ~complete;
            path->lanes &= complete;
        }
        enter_path(m, path);
        if (path->at->opcode == SHFL)
            shuffle(m, path->at, complete);
        else if (path->at->opcode != WARP_SYNC)
            vote_or_match(m, path->at);
        path->at++;
        path->state = READY;
    }
    return complete;
}

bool release_barrier(struct machine *m)
{
    unsigned threads = 0, set = 0;
    for (struct warp *warp = m->warps; warp < m->warps + m->warp_count; warp++) {
        for (unsigned i = 0; i < warp->path_count; i++)
            if (warp->paths[i].lanes && warp->paths[i].state != AT_BARRIER)
                return false;
        threads += __builtin_popcount(warp->live);
        FOR_LANES (lane, warp->live)
            set += warp->offered[lane] & 1;
    }
    for (struct warp *warp = m->warps; warp < m->warps + m->warp_count; warp++) {
        warp->steps = warp->polls = 0;
        for (struct path *path = warp->paths; warp->live && path < warp->paths + warp->path_count;
             path++) {
            const struct instruction *inst = path->at++;
            path->state = READY;
            unsigned result = inst->mode == COUNT        ? set
                              : inst->logic == LOGIC_AND ? set == threads
                                                         : set > 0;
            FOR_LANES (lane, inst->out_count ? path->lanes : 0)
                warp->registers[path->first_register + inst->out[0].index][lane] = result;
        }
    }
    return true;
}
