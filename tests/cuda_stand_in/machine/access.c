/* Loads, stores and atomics. All are atomic on the host, since kernels may race without harm. Those
 * with any ordering get the strongest, which spares ThreadSanitizer the fences that it cannot see.
 */
#include "machine/machine.h"

static char *in_global(struct machine *m, uint64_t address, unsigned size)
{
    for (unsigned i = 0; i < BT_COUNT(m->regions); i++)
        if (region_holds(&m->regions[i], address, size))
            return backing_of(address);
    struct region region;
    if (!region_find(address, &region) || !region_holds(&region, address, size))
        return NULL;
    m->regions[m->next_region++ % BT_COUNT(m->regions)] = region;
    return backing_of(address);
}

static char *within(char *bytes, uint64_t limit, uint64_t offset, unsigned size)
{
    return offset < limit && size <= limit - offset ? bytes + offset : NULL;
}

static char *translate(struct machine *m, const struct instruction *inst, unsigned lane,
                       uint64_t address, unsigned size)
{
    enum space space = inst->space;
    if ((space == GENERIC || space == PARAMETER) && address - PARAMETER_WINDOW < WINDOW_SIZE) {
        /* LLVM may widen a load of the last bytes. */
        uint64_t limit = bt_round_up(m->launch->kernel->parameter_size, 8);
        return inst->opcode == LD ? within(m->parameters, limit, address - PARAMETER_WINDOW, size)
                                  : NULL;
    }
    if (space == GENERIC && address - SHARED_WINDOW < 2 * WINDOW_SIZE) {
        space = address < LOCAL_WINDOW ? SHARED : LOCAL;
        address %= WINDOW_SIZE;
    }
    if (space < SHARED)
        return in_global(m, address, size);
    if (space == SHARED) /* whose addresses have 32 bits */
        return within(m->shared, m->shared_size, (uint32_t)address, size);
    if (inst->opcode >= ATOM)
        return NULL;
    return within(stack_of(m->warp, lane), m->path->frame + inst->function->frame_size, address,
                  size);
}

#define BY_WIDTH(bits, action)                                                                     \
    switch (bits) {                                                                                \
    case 8: action(uint8_t); break;                                                                \
    case 16: action(uint16_t); break;                                                              \
    case 32: action(uint32_t); break;                                                              \
    default: action(uint64_t);                                                                     \
    }

static uint64_t load(const char *place, unsigned bits, bool is_ordered)
{
    uint64_t value;
#define LOAD(T)                                                                                    \
    value = is_ordered ? __atomic_load_n((const T *)place, __ATOMIC_SEQ_CST)                       \
                       : __atomic_load_n((const T *)place, __ATOMIC_RELAXED)
    BY_WIDTH(bits, LOAD)
    return value;
}

static void store(char *place, unsigned bits, bool is_ordered, uint64_t value)
{
#define STORE(T)                                                                                   \
    is_ordered ? __atomic_store_n((T *)place, value, __ATOMIC_SEQ_CST)                             \
               : __atomic_store_n((T *)place, value, __ATOMIC_RELAXED)
    BY_WIDTH(bits, STORE)
}

static bool replace(char *place, unsigned bits, uint64_t old, uint64_t value)
{
    bool is_done;
#define REPLACE(T) is_done = __sync_bool_compare_and_swap((T *)place, old, value)
    BY_WIDTH(bits, REPLACE)
    return is_done;
}

static uint64_t updated(const struct instruction *inst, uint64_t old, uint64_t a, uint64_t b)
{
    switch (inst->mode) {
    case SUM:
        if (is_real(inst->type)) {
            struct instruction add = {.opcode = ADD, .type = inst->type};
            if (inst->type.kind == 'f' && inst->type.bits == 32 && inst->space != SHARED)
                add.flags = FLUSHES;
            return real_operation(&add, old, a, 0, 0);
        }
        return old + a;
    case LEAST: return compare_integers(LT, inst->type, a, old) ? a : old;
    case GREATEST: return compare_integers(GT, inst->type, a, old) ? a : old;
    case INCREMENT: return old >= a ? 0 : old + 1;
    case DECREMENT: return !old || old > a ? a : old - 1;
    case EXCHANGE: return a;
    case COMPARE_EXCHANGE: return old == a ? b : old;
    default: return combine(inst->logic, old, a);
    }
}

void access_memory(struct machine *m, const struct instruction *inst, uint32_t lanes)
{
    uint64_t version = atomic_load_explicit(&regions_version, memory_order_relaxed);
    if (version != m->regions_version) {
        memset(m->regions, 0, sizeof m->regions);
        m->regions_version = version;
    }
    row scratch[5];
    const uint64_t *addresses = fetch(m, &inst->address, scratch[4]), *in[4] = {0};
    for (unsigned i = 0; i < inst->in_count; i++)
        in[i] = fetch(m, &inst->in[i], scratch[i]);
    uint64_t offset = inst->address.kind == REGISTER ? inst->address.value : 0;
    unsigned bits = inst->type.bits, step = bt_divide_up(bits, 8), size = step * inst->vector;
    bool is_ordered = inst->flags & IS_ORDERED;
    bool is_poll = inst->opcode == LD ? is_ordered : inst->opcode == ATOM;

    /* All lanes read the same, as from a kernel's parameters, so the first does it for them. */
    bool is_uniform = inst->opcode == LD && inst->address.kind == IMMEDIATE && inst->space != LOCAL;
    FOR_LANES (lane, is_uniform ? lanes & -lanes : lanes) {
        uint64_t address = low_bits(addresses[lane] + offset, inst->address.is_narrow ? 32 : 64);
        char *place = translate(m, inst, lane, address, size);
        if (!place || address & (size - 1)) {
            raise_fault(m, inst, place ? MISALIGNED_ADDRESS : ILLEGAL_ADDRESS,
                        place ? "misaligned address" : "illegal address", address);
            return;
        }
        if (inst->opcode == LD) {
            for (unsigned i = 0; i < inst->vector; i++) {
                uint64_t value = extend(load(place + i * step, bits, is_ordered), inst->type);
                FOR_LANES (reader, is_uniform ? lanes : 1u << lane)
                    m->registers[inst->out[i].index][reader] = value;
            }
        } else if (inst->opcode == ST) {
            for (unsigned i = 0; i < inst->vector; i++)
                store(place + i * step, bits, is_ordered, in[i][lane]);
        } else {
            uint64_t old, value;
            do {
                old = load(place, bits, false);
                value = updated(inst, old, low_bits(in[0][lane], bits), in[1] ? in[1][lane] : 0);
            } while (!replace(place, bits, old, value));
            is_poll &= low_bits(value, bits) == old;
            if (inst->out_count)
                m->registers[inst->out[0].index][lane] = old;
        }
    }
    m->warp->polls += is_poll;
}
