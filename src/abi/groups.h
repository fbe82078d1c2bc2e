/* The sizes of work-groups and sub-groups. Valid as C and as OpenCL C, for the built-in library. */
#pragma once

enum {
    BT_MAX_GROUP_SIZE = 4096,

    /* A sub-group is consecutive linear local ids; only a group's last may be short. A kernel may
     * require any power of two between these limits in place of the usual size. */
    BT_SUB_GROUP_SIZE = 16,
    BT_MIN_SUB_GROUP_SIZE = 4,
    BT_MAX_SUB_GROUP_SIZE = 64,
};
