/* What a compiler writer can ask for on baton-cc's command line. The library never sets these. */
#pragma once

#include <stdbool.h>

struct bt_debug_options {
    const char *print_after; /* a pass, or "all" */
    bool stops_there;        /* since nobody wants the code */
    const char *skipped;     /* an optimisation */
    bool verifies_each;      /* the IR, after each pass; the default in a debug build */
};

extern struct bt_debug_options bt_debug_options;

/* `optimisation` is a name in the target's pipeline. */
bool bt_is_skipped(const char *optimisation);
