#include "devices/cuda/texture.h"

/* 0 for integers, which are not filtered; for floats, which ordinary loads filter faster; for sRGB,
 * whose hardware curve is coarse; and for signed bytes, whose -128 the hardware filters as less
 * than -1. */
static int channel_format(unsigned format)
{
    if (BT_IMAGE_ORDER(format) == CL_sRGBA || BT_IMAGE_ORDER(format) == CL_sBGRA)
        return 0;
    switch (BT_IMAGE_TYPE(format)) {
    case CL_UNORM_INT8: return BT_CU_AD_FORMAT_UNSIGNED_INT8;
    case CL_UNORM_INT16: return BT_CU_AD_FORMAT_UNSIGNED_INT16;
    case CL_SNORM_INT16: return BT_CU_AD_FORMAT_SIGNED_INT16;
    case CL_HALF_FLOAT: return BT_CU_AD_FORMAT_HALF;
    default: return 0;
    }
}

static size_t rows_in(const struct bt_image_view *view)
{
    return (size_t)view->height * view->depth * view->layers;
}

static bool fits(const struct bt_image_view *view, size_t offset)
{
    bool has_gaps =
        view->depth * view->layers > 1 && view->slice_pitch != view->height * view->row_pitch;
    return channel_format(view->format) && !has_gaps && offset % BT_CU_TEXTURE_ALIGNMENT == 0 &&
           view->row_pitch % BT_CU_TEXTURE_PITCH_ALIGNMENT == 0 &&
           view->row_pitch <= BT_CU_MAX_TEXTURE_PITCH && view->width <= BT_CU_MAX_TEXTURE_SIDE &&
           rows_in(view) <= BT_CU_MAX_TEXTURE_SIDE;
}

static uint64_t make(const struct bt_device *device, const struct bt_image_view *view,
                     unsigned channels)
{
    static const struct bt_cu_sampler sampler = {
        .addressing = {BT_CU_TR_ADDRESS_MODE_CLAMP, BT_CU_TR_ADDRESS_MODE_CLAMP},
        .filter = BT_CU_TR_FILTER_MODE_LINEAR};
    const struct bt_cu_resource rows = {.type = BT_CU_RESOURCE_TYPE_PITCH2D,
                                        .address = view->address,
                                        .format = channel_format(view->format),
                                        .channels = channels,
                                        .width = view->width,
                                        .height = rows_in(view),
                                        .pitch = view->row_pitch};
    struct bt_gpu *gpu = bt_gpu_of(device);
    uint64_t texture = 0;
    if (!bt_gpu_enter(gpu))
        return 0;
    cl_int err =
        bt_gpu_check(gpu, bt_cu.texture_create(&texture, &rows, &sampler, NULL), "make a texture");
    bt_gpu_leave();
    return err == CL_SUCCESS ? texture : 0;
}

static void free_texture(const struct bt_device *device, uint64_t texture)
{
    struct bt_gpu *gpu = bt_gpu_of(device);
    if (!bt_gpu_enter(gpu))
        return;
    bt_gpu_check(gpu, bt_cu.texture_destroy(texture), "free a texture");
    bt_gpu_leave();
}

const struct bt_texture_ops bt_gpu_texture_ops = {fits, make, free_texture};
