/* What checked code calls on the CPU: see struct bt_checks. */
#pragma once

#include "abi/check.h"
#include "devices/cpu/global_shadow.h"
#include "devices/program.h"

#include <setjmp.h>

/* What the chunks of a checked command share. It starts as {0}. */
struct bt_check_state {
    _Atomic(char *) fault_text;                /* of the first fault */
    _Atomic(struct bt_global_shadow *) shadow; /* of the launch under way */
};

/* Between a command's launches, and after its last. The text stays only for a fault's `status`. */
void bt_forget_global_accesses(struct bt_check_state *state);
void bt_check_state_finish(struct bt_check_state *state, cl_int status);

/* One thread's, for one chunk. It lies on the stack, above the kernel's frames. */
struct bt_checker {
    struct bt_checks checks;

    /* For the caller to fill in. */
    const struct bt_routine *routine;
    const struct bt_kernel_code *code;
    const struct bt_launch *launch;
    const char *args;
    struct bt_check_state *state;
    jmp_buf *leave; /* with the command's status */

    char *scratch;
    uint32_t interval;                /* counts the barriers */
    struct bt_found_object recent[4]; /* allocations */
    unsigned lookups;
    uintptr_t readable_page;
};

/* The bytes of scratch memory that it needs after the kernel's own. */
size_t bt_shadow_size(const struct bt_kernel_code *code, const struct bt_launch *launch);

void bt_checker_start(struct bt_checker *checker, void *scratch);
