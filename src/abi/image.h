/* An image as kernels see it. Valid as C and as OpenCL C, for the built-in library. */
#pragma once

/* The low bytes of CL_RGBA and of CL_UNORM_INT8 and their kin tell them apart, and are never 0. */
#define BT_IMAGE_FORMAT(order, type) (((order) & 0xffu) << 8 | ((type) & 0xffu))
#define BT_IMAGE_ORDER(format) (0x1000u | ((format) >> 8 & 0xffu))
#define BT_IMAGE_TYPE(format) (0x1000u | ((format) & 0xffu))

/* Added to the format word of an argument that a GPU is to filter with its texture units. */
#define BT_IMAGE_IS_TEXTURE (1u << 16)

/* An array's layers, 1D or 2D, are `slice_pitch` apart. Unused extents are 1. */
struct bt_image_view {
    unsigned long address;
    unsigned long texture; /* of the rows of all slices, one below the other */
    unsigned long row_pitch, slice_pitch;
    int width, height, depth, layers;
    unsigned int format;
};
