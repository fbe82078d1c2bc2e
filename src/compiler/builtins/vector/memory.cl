/* vload and vstore, async copies and prefetch. */

#if WIDTH > 1

/* A vector that is only as aligned as its elements. Three of them cannot be read in one piece. */
#define DECLARE_LOOSE(type, ...)                                                                   \
    typedef VEC(type) LOOSE(type) __attribute__((aligned(sizeof(type))));
#define LOOSE(type) JOIN(loose_, VEC(type))
FOR_EACH_TYPE(DECLARE_LOOSE)

#undef LOAD
#undef STORE
#if WIDTH == 3
#define LOAD(space, type, p) (VEC(type))(p[0], p[1], p[2])
#define STORE(space, type, p, data) p[0] = data.x, p[1] = data.y, p[2] = data.z
#else
#define LOAD(space, type, p) *(const space LOOSE(type) *)p
#define STORE(space, type, p, data) *(space LOOSE(type) *)p = data
#endif

#define VLOAD(space, type)                                                                         \
    BUILTIN VEC(type) VEC(vload)(size_t offset, const space type *p)                               \
    {                                                                                              \
        p += offset * WIDTH;                                                                       \
        return LOAD(space, type, p);                                                               \
    }
#define VSTORE(space, type)                                                                        \
    BUILTIN void VEC(vstore)(VEC(type) data, size_t offset, space type *p)                         \
    {                                                                                              \
        p += offset * WIDTH;                                                                       \
        STORE(space, type, p, data);                                                               \
    }
#define VLOAD_AND_VSTORE(type, ...)                                                                \
    FOR_EACH_SPACE(VLOAD, type)                                                                    \
    FOR_EACH_WRITABLE_SPACE(VSTORE, type)
FOR_EACH_TYPE(VLOAD_AND_VSTORE)

#endif

/* Each work-item copies its share at once, and wait_group_events is a barrier. Vectors of three
 * are copied with their padding. */
#undef PADDED
#if WIDTH == 3
#define PADDED(type) type##4
#else
#define PADDED(type) VEC(type)
#endif

#define ASYNC_COPY(type, to_space, from_space, to_index, from_index)                               \
    BUILTIN event_t async_work_group_strided_copy(to_space VEC(type) *to,                          \
                                                  const from_space VEC(type) *from, size_t count,  \
                                                  size_t stride, event_t event)                    \
    {                                                                                              \
        size_t group_size = get_local_size(0) * get_local_size(1) * get_local_size(2);             \
        for (size_t first = 0; first < count; first += group_size) {                               \
            size_t i = first + get_local_linear_id();                                              \
            if (i < count)                                                                         \
                ((to_space PADDED(type) *)to)[to_index] =                                          \
                    ((const from_space PADDED(type) *)from)[from_index];                           \
        }                                                                                          \
        return event;                                                                              \
    }                                                                                              \
    BUILTIN event_t async_work_group_copy(                                                         \
        to_space VEC(type) *to, const from_space VEC(type) *from, size_t count, event_t event)     \
    {                                                                                              \
        return async_work_group_strided_copy(to, from, count, 1, event);                           \
    }

/* prefetch does nothing: work-items that run in order suit the processor's own prefetcher. */
#define COPIES(type, ...)                                                                          \
    ASYNC_COPY(type, local, global, i, i *stride)                                                  \
    ASYNC_COPY(type, global, local, i *stride, i)                                                  \
    BUILTIN void prefetch(const global VEC(type) *p, size_t count)                                 \
    {                                                                                              \
    }
FOR_EACH_TYPE(COPIES)
