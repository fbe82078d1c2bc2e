/* Allocating, registering and identifying memory. */
#include "driver/state.h"
#include "regions.h"

struct bt_cu_pool {
    bt_cu_pool next;
};

struct release {
    struct work work;
    uint64_t address;
};

static int allocate(void **address, enum region_kind kind, size_t size)
{
    REQUIRE(kind == PINNED || !cuda_stand_in_controls.is_full, OUT_OF_MEMORY);
    uint64_t total = DEVICE_MEMORY * cuda_stand_in_controls.device_count;
    if (kind == DEVICE)
        REQUIRE(size <= DEVICE_MEMORY && cuda_stand_in_controls.device_bytes + size <= total,
                OUT_OF_MEMORY);
    *address = (void *)region_allocate(kind, size, kind == PINNED ? 4096 : 256);
    return *address ? 0 : OUT_OF_MEMORY;
}

static bool starts(const void *address, enum region_kind kind)
{
    struct region region;
    return region_find((uintptr_t)address, &region) && region.start == (uintptr_t)address &&
           region.kind == kind;
}

bt_cu_result cuMemPoolCreate(bt_cu_pool *pool, const struct bt_cu_pool_properties *properties)
{
    TRY(check_fallible());
    REQUIRE(properties->allocation_type == BT_CU_MEM_ALLOCATION_TYPE_PINNED &&
                properties->location_type == BT_CU_MEM_LOCATION_TYPE_DEVICE,
            INVALID_VALUE);
    REQUIRE(properties->device >= 0 && properties->device < cuda_stand_in_controls.device_count,
            INVALID_VALUE);
    *pool = NEW(struct bt_cu_pool);
    pthread_mutex_lock(&current->lock);
    (*pool)->next = current->pools;
    current->pools = *pool;
    pthread_mutex_unlock(&current->lock);
    return 0;
}

bt_cu_result cuMemPoolSetAttribute(bt_cu_pool pool, int attribute, void *value)
{
    TRY(check_context());
    REQUIRE(pool && value && attribute >= 1 && attribute <= BT_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
            INVALID_VALUE);
    return 0;
}

bt_cu_result cuMemPoolTrimTo(bt_cu_pool pool, BT_UNUSED size_t kept_bytes)
{
    TRY(check_context());
    REQUIRE(pool, INVALID_VALUE);
    return 0;
}

bt_cu_result cuMemAllocFromPoolAsync(void **address, size_t size, bt_cu_pool pool,
                                     bt_cu_stream stream)
{
    TRY(check_fallible());
    TRY(check_stream(&stream));
    REQUIRE(pool, INVALID_VALUE);
    *address = NULL;
    return size ? allocate(address, DEVICE, size) : 0;
}

static int release(struct work *work, BT_UNUSED bt_cu_stream stream)
{
    region_remove(((struct release *)work)->address);
    return 0;
}

bt_cu_result cuMemFreeAsync(void *address, bt_cu_stream stream)
{
    TRY(check_context());
    TRY(check_stream(&stream));
    if (!address)
        return 0;
    REQUIRE(starts(address, DEVICE), INVALID_VALUE);
    struct release *work = NEW(struct release);
    *work = (struct release){{.run = release}, (uintptr_t)address};
    stream_submit(stream, &work->work);
    return 0;
}

bt_cu_result cuMemAllocManaged(void **address, size_t size, unsigned flags)
{
    TRY(check_fallible());
    REQUIRE(size && flags == BT_CU_MEM_ATTACH_GLOBAL, INVALID_VALUE);
    return allocate(address, MANAGED, size);
}

bt_cu_result cuMemPrefetchAsync(const void *address, size_t size, int device, bt_cu_stream stream)
{
    TRY(check_fallible());
    TRY(check_stream(&stream));
    struct region region;
    REQUIRE(device >= BT_CU_DEVICE_CPU && device < cuda_stand_in_controls.device_count,
            INVALID_DEVICE);
    REQUIRE(size && region_find((uintptr_t)address, &region) && region.kind == MANAGED &&
                region_holds(&region, (uintptr_t)address, size),
            INVALID_VALUE);
    cuda_stand_in_controls.prefetched_bytes += device == BT_CU_DEVICE_CPU ? -size : size;
    return 0;
}

bt_cu_result cuMemFree_v2(void *address)
{
    TRY(check_context());
    if (!address)
        return 0;
    REQUIRE(starts(address, MANAGED) || starts(address, DEVICE), INVALID_VALUE);
    TRY(wait_until_idle(true));
    region_remove((uintptr_t)address);
    return 0;
}

bt_cu_result cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    TRY(check_fallible());
    REQUIRE(size && flags < 8, INVALID_VALUE);
    return allocate(address, PINNED, size);
}

bt_cu_result cuMemHostRegister_v2(void *address, size_t size, unsigned flags)
{
    TRY(check_fallible());
    uint64_t start = (uintptr_t)address;
    REQUIRE(start && size && flags < 16 && start < DEVICE_BIT && size < DEVICE_BIT, INVALID_VALUE);
    REQUIRE(region_add((struct region){start, size, REGISTERED}), HOST_MEMORY_ALREADY_REGISTERED);
    return 0;
}

bt_cu_result cuMemHostUnregister(void *address)
{
    TRY(check_context());
    REQUIRE(starts(address, REGISTERED), HOST_MEMORY_NOT_REGISTERED);
    TRY(wait_until_idle(true));
    region_remove((uintptr_t)address);
    return 0;
}

bt_cu_result cuPointerGetAttributes(unsigned count, int *attributes, void **values,
                                    const void *address)
{
    TRY(check_context());
    struct region region;
    unsigned type = 0;
    if (region_find((uintptr_t)address, &region))
        type = region.kind >= PINNED ? BT_CU_MEMORYTYPE_HOST : BT_CU_MEMORYTYPE_DEVICE;
    for (unsigned i = 0; i < count; i++) {
        REQUIRE(attributes[i] == BT_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, INVALID_VALUE);
        *(unsigned *)values[i] = type;
    }
    return 0;
}

bt_cu_result cuMemGetAddressRange_v2(void **start, size_t *size, const void *address)
{
    TRY(check_context());
    struct region region;
    REQUIRE(region_find((uintptr_t)address, &region), NOT_FOUND);
    if (start)
        *start = (void *)region.start;
    if (size)
        *size = region.size;
    return 0;
}
