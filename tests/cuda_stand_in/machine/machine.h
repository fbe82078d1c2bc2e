/* The state of a running block. It is kept from launch to launch, and never cleared. */
#pragma once

#include "machine/launch.h"
#include "regions.h"

enum { LANES = 32 };

typedef uint64_t row[LANES];

#define FOR_LANES(lane, mask)                                                                      \
    for (uint32_t lane##_left = (mask), (lane);                                                    \
         lane##_left && ((lane) = __builtin_ctz(lane##_left), true);                               \
         lane##_left &= lane##_left - 1)

enum path_state { READY, YIELDED, AT_BARRIER, AT_WARP_SYNC };

/* Lanes of a warp that are at the same place. */
struct path {
    const struct instruction *at;
    uint32_t lanes;
    enum path_state state;
    uint32_t depth, first_register;
    uint64_t frame, stack_used;
};

struct warp {
    struct path paths[LANES];
    unsigned path_count;
    uint32_t live, carries;
    unsigned steps, polls; /* since the last yield */

    row *registers;
    char *stacks;
    size_t register_capacity, stack_capacity; /* of each lane */
    row tid[3];
    row offered; /* to the other lanes, by those that wait */
    uint32_t members[LANES];
};

struct machine {
    const struct launch *launch;
    char *parameters;
    unsigned block[3], warp_count;
    uint64_t block_number;
    int fault;

    struct warp *warp; /* the one that runs */
    struct path *path;
    row *registers;

    struct region regions[8]; /* the last that were used */
    unsigned next_region;
    uint64_t regions_version;
    atomic_int fence;

    struct warp warps[MAX_BLOCK / LANES];
    size_t shared_size;
    _Alignas(16) char shared[MAX_SHARED];
};

static inline uint64_t low_bits(uint64_t value, unsigned bits)
{
    return bits >= 64 ? value : value & ((1ull << bits) - 1);
}

/* A register's bits beyond its width mean nothing, so each reader extends it by its own type. */
static inline uint64_t extend(uint64_t value, struct type type)
{
    unsigned unused = 64 - type.bits;
    return type.kind == 's' ? (uint64_t)((int64_t)(value << unused) >> unused)
                            : value << unused >> unused;
}

static inline bool is_real(struct type type)
{
    return type.kind == 'f' || type.kind == 'h';
}

static inline uint64_t combine(enum logic logic, uint64_t a, uint64_t b)
{
    return logic == LOGIC_AND ? a & b : logic == LOGIC_OR ? a | b : logic == LOGIC_XOR ? a ^ b : a;
}

static inline char *stack_of(const struct warp *warp, unsigned lane)
{
    return warp->stacks + lane * warp->stack_capacity;
}

static inline void enter_path(struct machine *m, struct path *path)
{
    m->path = path;
    m->registers = m->warp->registers + path->first_register;
}

/* integers.c and reals.c: what an instruction makes of one lane's inputs. */
typedef uint64_t operation(const struct instruction *inst, uint64_t a, uint64_t b, uint64_t c,
                           uint64_t d);
operation integer_operation, real_operation, conversion;
uint64_t integer_product(const struct instruction *inst, uint64_t a, uint64_t b);
bool compare_integers(enum mode mode, struct type type, uint64_t a, uint64_t b);
bool compare_reals(const struct instruction *inst, unsigned bits, uint64_t a, uint64_t b);

/* execute.c */
const uint64_t *fetch(struct machine *m, const struct operand *operand, row scratch);
void execute(struct machine *m, const struct instruction *inst, uint32_t lanes);

/* access.c */
void access_memory(struct machine *m, const struct instruction *inst, uint32_t lanes);

/* texture.c */
void read_texture(struct machine *m, const struct instruction *inst, uint32_t lanes,
                  const uint64_t *const in[4]);

/* control.c */
void reserve(struct warp *warp, size_t registers, size_t stack_size);
void transfer_control(struct machine *m, const struct instruction *inst, uint32_t lanes);

/* collective.c */
void arrive(struct machine *m, const struct instruction *inst);
bool release_warp_syncs(struct machine *m);
bool release_barrier(struct machine *m);

/* schedule.c */
void raise_fault(struct machine *m, const struct instruction *inst, int fault, const char *what,
                 uint64_t value);
