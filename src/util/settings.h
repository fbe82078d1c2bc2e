/* The environment variables. docs/support.md describes them for users. */
#pragma once

#include "util/common.h"

enum { BT_MAX_THREADS = 1024 };

/* A variable that is unset, empty or bad leaves its default. */
struct bt_settings {
    unsigned threads;          /* BATON_THREADS; 0 for one a processor */
    bool cache;                /* BATON_CACHE */
    const char *cache_dir;     /* BATON_CACHE_DIR; NULL for the user's cache directory */
    unsigned cache_size_mib;   /* BATON_CACHE_SIZE */
    const char *cpu;           /* BATON_CPU: an LLVM processor name; NULL for this machine's */
    unsigned compile_seconds;  /* BATON_COMPILE_SECONDS */
    const char *devices[3];    /* BATON_DEVICES: kinds, in order, up to a NULL */
    const char *trace;         /* BATON_TRACE: a file's path, or NULL */
    const char *build_options; /* BATON_BUILD_OPTIONS: valid ones, or NULL */
    unsigned build_flags;      /* the same, as enum bt_option */
    unsigned checks;           /* BATON_CHECK: the enum bt_option flags that every build gets */
    bool log;                  /* BATON_LOG */
};

/* The first call reads the environment, and reports bad values on standard error. */
const struct bt_settings *bt_settings(void);
