/* Brings an object's bytes to the memory where a command is about to use them.
 *
 * A migration is a command of the runtime's own: a copy between the host's memory and a device's,
 * which that device runs. It belongs to the object and is never cancelled, so a command that is
 * cancelled neither loses bytes that were on their way nor fails another that needs them.
 *
 * A memory counts as current from the start of a migration to it, so that a write elsewhere which
 * ends meanwhile has the last word. Whoever finds such a migration under way waits for it.
 */
#pragma once

#include "core/memory/memory.h"
#include "scheduler/graph/preparation.h"

enum bt_access {
    BT_READS,
    BT_MODIFIES,
    BT_OVERWRITES, /* it writes every byte, and reads none */
};

/* A command's need for some bytes of an object that has copies. */
struct bt_acquisition {
    cl_mem root;
    size_t start, end;
    unsigned memory;
    enum bt_access access;
    bool has_reserved; /* a change of residency, for bt_commit(); starts as false */
};

/* Starts the migrations that are needed, and updates what the command has to wait for. It has its
 * bytes once this leaves `delay` empty. Commands that follow one that `is_pipelined` acquire theirs
 * before it has ended. */
void bt_acquire(struct bt_acquisition *acquisition, bool is_pipelined, struct bt_delay *delay,
                struct bt_worklist *worklist);

/* When the command ends: bytes that it may have written are current nowhere else. */
void bt_commit(struct bt_acquisition *acquisition, bool has_run);
