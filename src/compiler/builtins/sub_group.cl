/* Sub-group functions. A sub-group is the lanes of one vector or warp, so all of them come down to
 * a ballot or a shuffle. */
#include "collective.h"

/* ---- Sizes and ids ---- */

static uint sub_groups_in(uint items)
{
    return (items + __bt_sub_group_size() - 1) / __bt_sub_group_size();
}

static uint enqueued_size(void)
{
    return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

BUILTIN uint get_max_sub_group_size(void)
{
    uint size = __bt_sub_group_size();
    return __bt_requires_sub_group_size() ? size : min(enqueued_size(), size);
}

BUILTIN uint get_num_sub_groups(void)
{
    return sub_groups_in(group_size());
}

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    return sub_groups_in(enqueued_size());
}

BUILTIN uint get_sub_group_local_id(void)
{
    return __bt_item(BT_ITEM_LANE, 0, 0);
}

/* Written so that the vectoriser sees the same value in all lanes. */
static uint first_linear_id(void)
{
    return (uint)get_local_linear_id() - get_sub_group_local_id();
}

BUILTIN uint get_sub_group_id(void)
{
    return first_linear_id() / __bt_sub_group_size();
}

BUILTIN uint get_sub_group_size(void)
{
    return min(group_size() - first_linear_id(), __bt_sub_group_size());
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags)
{
    __bt_lockstep();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    __bt_lockstep();
}

/* For a function that the whole sub-group calls. A warp's lanes may have drifted apart. */
static void gather_lanes(void)
{
    if (__bt_is_gpu())
        __bt_lockstep();
}

/* ---- Votes and ballots ---- */

static uint first_active_lane(void)
{
    return ctz(__bt_ballot(true));
}

#define VOTES(prefix, gather)                                                                      \
    BUILTIN int prefix##all(int predicate)                                                         \
    {                                                                                              \
        gather;                                                                                    \
        return __bt_ballot(!predicate) == 0;                                                       \
    }                                                                                              \
    BUILTIN int prefix##any(int predicate)                                                         \
    {                                                                                              \
        gather;                                                                                    \
        return __bt_ballot(predicate) != 0;                                                        \
    }

VOTES(sub_group_, gather_lanes())
VOTES(sub_group_non_uniform_, )

BUILTIN int sub_group_elect(void)
{
    return get_sub_group_local_id() == first_active_lane();
}

static uint4 as_ballot(ulong lanes)
{
    return (uint4)((uint)lanes, (uint)(lanes >> 32), 0, 0);
}

static ulong lanes_of(uint4 ballot)
{
    return upsample(ballot.y, ballot.x);
}

BUILTIN uint4 sub_group_ballot(int predicate)
{
    return as_ballot(__bt_ballot(predicate));
}

static ulong lanes_up_to(uint lane)
{
    return (2ul << lane) - 1;
}

static ulong possible(ulong lanes)
{
    return lanes & lanes_up_to(get_max_sub_group_size() - 1);
}

#define LANE_MASK(name, lanes)                                                                     \
    BUILTIN uint4 get_sub_group_##name##_mask(void)                                                \
    {                                                                                              \
        uint lane = get_sub_group_local_id();                                                      \
        return as_ballot(possible(lanes));                                                         \
    }

LANE_MASK(eq, 1ul << lane)
LANE_MASK(ge, ~0ul << lane)
LANE_MASK(gt, ~lanes_up_to(lane))
LANE_MASK(le, lanes_up_to(lane))
LANE_MASK(lt, lanes_up_to(lane) >> 1)

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
    return ballot[index / 32 % 4] >> index & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot)
{
    return lanes_of(ballot) >> get_sub_group_local_id() & 1;
}

BUILTIN uint sub_group_ballot_bit_count(uint4 ballot)
{
    return popcount(possible(lanes_of(ballot)));
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot)
{
    return popcount(lanes_of(ballot & get_sub_group_le_mask()));
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot)
{
    return popcount(lanes_of(ballot & get_sub_group_lt_mask()));
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot)
{
    return ctz(possible(lanes_of(ballot)));
}

BUILTIN uint sub_group_ballot_find_msb(uint4 ballot)
{
    return 63 - clz(possible(lanes_of(ballot)));
}

/* ---- Shuffles ---- */

#define SHUFFLE_AS(type, result)                                                                   \
    BUILTIN type sub_group_shuffle(type value, uint lane)                                          \
    {                                                                                              \
        return result;                                                                             \
    }
#define SHUFFLE_WORD(type, ...) SHUFFLE_AS(type, (type)__bt_shuffle((uint)value, lane))
#define SHUFFLE_WORDS(type)                                                                        \
    SHUFFLE_AS(type, as_##type((uint2)(__bt_shuffle(as_uint2(value).x, lane),                      \
                                       __bt_shuffle(as_uint2(value).y, lane))))

FOR_EACH_NARROW_INTEGER(SHUFFLE_WORD)
SHUFFLE_WORD(int)
SHUFFLE_WORD(uint)
SHUFFLE_AS(half, as_half(sub_group_shuffle(as_ushort(value), lane)))
SHUFFLE_AS(float, as_float(__bt_shuffle(as_uint(value), lane)))
SHUFFLE_WORDS(long)
SHUFFLE_WORDS(ulong)
SHUFFLE_WORDS(double)

#define SHUFFLE_FROM(type, name, parameters, source)                                               \
    BUILTIN type name parameters                                                                   \
    {                                                                                              \
        return sub_group_shuffle(value, source);                                                   \
    }

#define BROADCAST_VECTOR(type, name, gather)                                                       \
    BUILTIN type name(type value, uint lane)                                                       \
    {                                                                                              \
        gather;                                                                                    \
        _Pragma("unroll") for (uint i = 0; i < __builtin_vectorelements(type); i++) value[i] =     \
            sub_group_shuffle(value[i], lane);                                                     \
        return value;                                                                              \
    }

#define BROADCASTS(type, name, gather)                                                             \
    BUILTIN type name(type value, uint lane)                                                       \
    {                                                                                              \
        gather;                                                                                    \
        return sub_group_shuffle(value, lane);                                                     \
    }                                                                                              \
    BROADCAST_VECTOR(type##2, name, gather)                                                        \
    BROADCAST_VECTOR(type##3, name, gather)                                                        \
    BROADCAST_VECTOR(type##4, name, gather)                                                        \
    BROADCAST_VECTOR(type##8, name, gather)                                                        \
    BROADCAST_VECTOR(type##16, name, gather)

static uint rotated(uint lane, int delta, uint size)
{
    return lane - lane % size + (uint)((delta % (int)size + (int)(size + lane)) % (int)size);
}

#define SHUFFLES(type, ...)                                                                        \
    BROADCASTS(type, sub_group_broadcast, gather_lanes())                                          \
    BROADCASTS(type, sub_group_non_uniform_broadcast, )                                            \
    SHUFFLE_FROM(type, sub_group_broadcast_first, (type value), first_active_lane())               \
    SHUFFLE_FROM(type, sub_group_shuffle_xor, (type value, uint mask),                             \
                 get_sub_group_local_id() ^ mask)                                                  \
    SHUFFLE_FROM(type, sub_group_shuffle_up, (type value, uint delta),                             \
                 get_sub_group_local_id() - delta)                                                 \
    SHUFFLE_FROM(type, sub_group_shuffle_down, (type value, uint delta),                           \
                 get_sub_group_local_id() + delta)                                                 \
    SHUFFLE_FROM(type, sub_group_rotate, (type value, int delta),                                  \
                 rotated(get_sub_group_local_id(), delta, get_max_sub_group_size()))               \
    SHUFFLE_FROM(type, sub_group_clustered_rotate, (type value, int delta, uint cluster),          \
                 rotated(get_sub_group_local_id(), delta, cluster))                                \
    BUILTIN int sub_group_non_uniform_all_equal(type value)                                        \
    {                                                                                              \
        return sub_group_non_uniform_all(value == sub_group_broadcast_first(value));               \
    }

FOR_EACH_SCALAR(SHUFFLES)

/* ---- Reductions and scans, which all of a sub-group's work-items reach together ---- */

#define SCAN(type, name, combine, neutral)                                                         \
    BUILTIN type sub_group_scan_inclusive_##name(type value)                                       \
    {                                                                                              \
        gather_lanes();                                                                            \
        _Pragma("unroll") for (uint gap = 1; gap < BT_MAX_SUB_GROUP_SIZE; gap *= 2)                \
        {                                                                                          \
            if (gap >= __bt_sub_group_size())                                                      \
                continue;                                                                          \
            type before = sub_group_shuffle_up(value, gap);                                        \
            value = get_sub_group_local_id() < gap ? value : (type)combine(before, value);         \
        }                                                                                          \
        return value;                                                                              \
    }                                                                                              \
    BUILTIN type sub_group_scan_exclusive_##name(type value)                                       \
    {                                                                                              \
        type before = sub_group_shuffle_up(sub_group_scan_inclusive_##name(value), 1);             \
        return get_sub_group_local_id() == 0 ? neutral : before;                                   \
    }                                                                                              \
    BUILTIN type sub_group_reduce_##name(type value)                                               \
    {                                                                                              \
        return sub_group_shuffle(sub_group_scan_inclusive_##name(value),                           \
                                 get_sub_group_size() - 1);                                        \
    }
#define SCANS(type, lowest, highest) FOR_EACH_COMBINATION(SCAN, type, lowest, highest)

FOR_EACH_SCALAR(SCANS)
