/* Texture objects, of the one kind that Baton makes. A handle is the address of a resource. */
#include "machine/texture.h"
#include "driver/state.h"
#include "regions.h"

bt_cu_result cuTexObjectCreate(uint64_t *texture, const struct bt_cu_resource *resource,
                               const struct bt_cu_sampler *sampler, const void *view)
{
    TRY(check_fallible());
    REQUIRE(resource->type == BT_CU_RESOURCE_TYPE_PITCH2D && !view &&
                sampler->filter == BT_CU_TR_FILTER_MODE_LINEAR &&
                sampler->addressing[0] == BT_CU_TR_ADDRESS_MODE_CLAMP &&
                sampler->addressing[1] == BT_CU_TR_ADDRESS_MODE_CLAMP,
            NOT_SUPPORTED);
    size_t row = resource->width * resource->channels * channel_size(resource);
    struct region region;
    REQUIRE(row && row <= resource->pitch && resource->channels != 3 && resource->channels <= 4 &&
                resource->address % 512 == 0 && resource->pitch % 32 == 0 &&
                resource->width <= 131072 && resource->height <= 65000,
            INVALID_VALUE);
    REQUIRE(region_find(resource->address, &region) && region.kind == DEVICE &&
                region_holds(&region, resource->address, resource->height * resource->pitch),
            INVALID_VALUE);

    struct bt_cu_resource *copy = NEW(struct bt_cu_resource);
    *copy = *resource;
    *texture = (uintptr_t)copy;
    cuda_stand_in_controls.textures++;
    return 0;
}

bt_cu_result cuTexObjectDestroy(uint64_t texture)
{
    TRY(check_context());
    REQUIRE(texture, INVALID_VALUE);
    free((void *)texture);
    cuda_stand_in_controls.textures--;
    return 0;
}
