/* Work-group collective functions. Each work-item leaves its value in local memory, and the first
 * one scans them all. */
#include "collective.h"

#define SCAN(type, name, combine, neutral)                                                         \
    /* Returns the scan up to and including the work-item of linear id `last`, which may be -1. */ \
    HELPER type scan_##name(type value, int last)                                                  \
    {                                                                                              \
        local type *values = __bt_collective_space();                                              \
        values[get_local_linear_id()] = value;                                                     \
        __bt_barrier();                                                                            \
        if (get_local_linear_id() == 0) {                                                          \
            type sum = values[0];                                                                  \
            for (uint i = 1; i < group_size(); i++)                                                \
                values[i] = sum = combine(sum, values[i]);                                         \
        }                                                                                          \
        __bt_barrier();                                                                            \
        type result = last < 0 ? neutral : values[last];                                           \
        __bt_barrier();                                                                            \
        return result;                                                                             \
    }                                                                                              \
    BUILTIN type work_group_reduce_##name(type value)                                              \
    {                                                                                              \
        return scan_##name(value, (int)group_size() - 1);                                          \
    }                                                                                              \
    BUILTIN type work_group_scan_inclusive_##name(type value)                                      \
    {                                                                                              \
        return scan_##name(value, (int)get_local_linear_id());                                     \
    }                                                                                              \
    BUILTIN type work_group_scan_exclusive_##name(type value)                                      \
    {                                                                                              \
        return scan_##name(value, (int)get_local_linear_id() - 1);                                 \
    }

#define COLLECTIVES(type, lowest, highest)                                                         \
    FOR_EACH_COMBINATION(SCAN, type, lowest, highest)                                              \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y, size_t z)                    \
    {                                                                                              \
        local type *shared = __bt_collective_space();                                              \
        if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z)                  \
            *shared = value;                                                                       \
        __bt_barrier();                                                                            \
        type result = *shared;                                                                     \
        __bt_barrier();                                                                            \
        return result;                                                                             \
    }                                                                                              \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y)                              \
    {                                                                                              \
        return work_group_broadcast(value, x, y, (size_t)0);                                       \
    }                                                                                              \
    BUILTIN type work_group_broadcast(type value, size_t x)                                        \
    {                                                                                              \
        return work_group_broadcast(value, x, (size_t)0, (size_t)0);                               \
    }

#define INTEGER_COLLECTIVES(type, lowest, highest)                                                 \
    COLLECTIVES(type, lowest, highest)                                                             \
    FOR_EACH_INTEGER_COMBINATION(SCAN, type)
#define REAL_COLLECTIVES(type, lowest, highest)                                                    \
    COLLECTIVES(type, lowest, highest)                                                             \
    FOR_EACH_REAL_COMBINATION(SCAN, type)

FOR_EACH_WIDE_INTEGER(INTEGER_COLLECTIVES)
FOR_EACH_REAL(REAL_COLLECTIVES)

LOGICAL_FORMS(work_group_reduce)
LOGICAL_FORMS(work_group_scan_inclusive)
LOGICAL_FORMS(work_group_scan_exclusive)

BUILTIN int work_group_all(int predicate)
{
    return work_group_reduce_min((int)(predicate != 0));
}

BUILTIN int work_group_any(int predicate)
{
    return work_group_reduce_max((int)(predicate != 0));
}
