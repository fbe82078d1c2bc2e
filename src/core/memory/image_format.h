/* Image formats: which exist, which Baton has, and how a colour becomes a pixel. */
#pragma once

#include "util/common.h"

#include <CL/cl.h>

enum { BT_MAX_PIXEL_SIZE = 16 };

/* Whether the specification knows this pair of order and type. */
bool bt_format_is_valid(cl_image_format format);

/* Whether Baton has it, for this type of image and what `flags` lets kernels do. */
bool bt_format_is_supported(cl_image_format format, cl_mem_object_type type, cl_mem_flags flags);

/* Stores up to `capacity` of the supported formats, and returns how many there are. */
cl_uint bt_list_formats(cl_mem_object_type type, cl_mem_flags flags, cl_image_format *formats,
                        cl_uint capacity);

/* The rest take supported formats only. */

unsigned bt_channel_count(cl_image_format format);
size_t bt_pixel_size(cl_image_format format);

/* Whether an image of one format may be a view of an image of the other. */
bool bt_formats_are_compatible(cl_image_format a, cl_image_format b);

/* `colour` is four floats, ints or uints, as the format's type implies; for CL_DEPTH, one float. */
void bt_pack_pixel(cl_image_format format, const void *colour, void *pixel);
