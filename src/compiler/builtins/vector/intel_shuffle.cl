/* The shuffles of cl_intel_subgroups. SPIR-V has them for every type. */

#define SHUFFLE_ELEMENT(element, ...) sub_group_shuffle(value element, lane)

/* `index` counts through the lanes of `first`, and on through those of `second`. */
#define SHUFFLES(type, ...)                                                                        \
    BUILTIN VEC(type) intel_sub_group_shuffle(VEC(type) value, uint lane)                          \
    {                                                                                              \
        return (VEC(type))(EACH(SHUFFLE_ELEMENT));                                                 \
    }                                                                                              \
    BUILTIN VEC(type) intel_sub_group_shuffle_xor(VEC(type) value, uint mask)                      \
    {                                                                                              \
        return intel_sub_group_shuffle(value, get_sub_group_local_id() ^ mask);                    \
    }                                                                                              \
    BUILTIN VEC(type) intel_sub_group_shuffle_down(VEC(type) first, VEC(type) second, uint delta)  \
    {                                                                                              \
        uint index = get_sub_group_local_id() + delta, size = get_max_sub_group_size();            \
        uint lane = index < size ? index : index - size;                                           \
        first = intel_sub_group_shuffle(first, lane);                                              \
        second = intel_sub_group_shuffle(second, lane);                                            \
        return index < size ? first : second;                                                      \
    }                                                                                              \
    BUILTIN VEC(type) intel_sub_group_shuffle_up(VEC(type) first, VEC(type) second, uint delta)    \
    {                                                                                              \
        return intel_sub_group_shuffle_down(first, second, get_max_sub_group_size() - delta);      \
    }
FOR_EACH_TYPE(SHUFFLES)
