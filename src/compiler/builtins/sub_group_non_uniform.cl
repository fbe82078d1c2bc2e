/* Reductions and scans among those of a sub-group's work-items that reach them together, and within
 * clusters of those. Each step doubles how many lanes back a lane has summed up, and a lane finds
 * the one before those by asking the first of them. */
#include "collective.h"

/* -1 if there is none. */
static int highest_lane(ulong lanes)
{
    return __bt_sub_group_size() <= 32 ? 31 - (int)clz((uint)lanes) : 63 - (int)clz(lanes);
}

static int previous_lane(ulong lanes)
{
    return highest_lane(lanes & ((1ul << get_sub_group_local_id()) - 1));
}

static ulong active_in_cluster(uint size)
{
    ulong cluster = size >= 64 ? ~0ul : (1ul << size) - 1;
    return __bt_ballot(true) & cluster << (get_sub_group_local_id() & -size);
}

#define SCAN(type, name, combine, neutral)                                                         \
    /* There are at most `limit` of the `lanes`. */                                                \
    HELPER type scan_##name(type value, ulong lanes, uint limit)                                   \
    {                                                                                              \
        int source = previous_lane(lanes);                                                         \
        _Pragma("unroll") for (uint span = 1; span < BT_MAX_SUB_GROUP_SIZE; span *= 2)             \
        {                                                                                          \
            if (span >= limit)                                                                     \
                continue;                                                                          \
            type before = sub_group_shuffle(value, source);                                        \
            int further = __bt_shuffle(source, source);                                            \
            value = source < 0 ? value : (type)combine(before, value);                             \
            source = source < 0 ? source : further;                                                \
        }                                                                                          \
        return value;                                                                              \
    }                                                                                              \
    BUILTIN type sub_group_non_uniform_scan_inclusive_##name(type value)                           \
    {                                                                                              \
        return scan_##name(value, __bt_ballot(true), __bt_sub_group_size());                       \
    }                                                                                              \
    BUILTIN type sub_group_non_uniform_scan_exclusive_##name(type value)                           \
    {                                                                                              \
        ulong lanes = __bt_ballot(true);                                                           \
        type before = sub_group_shuffle(scan_##name(value, lanes, __bt_sub_group_size()),          \
                                        previous_lane(lanes));                                     \
        return previous_lane(lanes) < 0 ? neutral : before;                                        \
    }                                                                                              \
    BUILTIN type sub_group_non_uniform_reduce_##name(type value)                                   \
    {                                                                                              \
        ulong lanes = __bt_ballot(true);                                                           \
        return sub_group_shuffle(scan_##name(value, lanes, __bt_sub_group_size()),                 \
                                 highest_lane(lanes));                                             \
    }                                                                                              \
    BUILTIN type sub_group_clustered_reduce_##name(type value, uint size)                          \
    {                                                                                              \
        ulong lanes = active_in_cluster(size);                                                     \
        return sub_group_shuffle(scan_##name(value, lanes, size), highest_lane(lanes));            \
    }

#define INTEGER_SCANS(type, lowest, highest)                                                       \
    FOR_EACH_COMBINATION(SCAN, type, lowest, highest)                                              \
    FOR_EACH_INTEGER_COMBINATION(SCAN, type)
#define REAL_SCANS(type, lowest, highest)                                                          \
    FOR_EACH_COMBINATION(SCAN, type, lowest, highest)                                              \
    FOR_EACH_REAL_COMBINATION(SCAN, type)

FOR_EACH_NARROW_INTEGER(INTEGER_SCANS)
FOR_EACH_WIDE_INTEGER(INTEGER_SCANS)
FOR_EACH_REAL(REAL_SCANS)

LOGICAL_FORMS(sub_group_non_uniform_reduce)
LOGICAL_FORMS(sub_group_non_uniform_scan_inclusive)
LOGICAL_FORMS(sub_group_non_uniform_scan_exclusive)

#define CLUSTERED_LOGICAL(name)                                                                    \
    BUILTIN int sub_group_clustered_reduce_logical_##name(int predicate, uint size)                \
    {                                                                                              \
        return sub_group_clustered_reduce_##name((int)(predicate != 0), size);                     \
    }
CLUSTERED_LOGICAL(and)
CLUSTERED_LOGICAL(or)
CLUSTERED_LOGICAL(xor)
