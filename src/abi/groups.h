/* The sizes of work-groups and sub-groups. Valid as C and as OpenCL C, for the built-in library. */
#pragma once

enum {
    BT_MAX_GROUP_SIZE = 4096,
    BT_SUB_GROUP_SIZE = 16, /* consecutive linear local ids; only a group's last may be short */
};
