/* What passes know of a kernel, as metadata in its module, so that a file of IR is all that a pass
 * needs:
 *
 *   !bt.state = !{!0, !1}
 *   !0 = !{!"item", ptr @bt.item}
 *   !1 = !{!"lanes", i64 16}
 *
 * One function *transfers* the state in either direction: it names each record, and then its
 * fields. What a file leaves out keeps the value that it had.
 */
#pragma once

#include "compiler/lower/kernel.h"

struct bt_state;

/* Transfers what a target's own passes keep. */
typedef void bt_transfer_fn(struct bt_state *state, struct bt_kernel *k);

/* Appends the module to `text`, with the state. */
void bt_print_with_state(struct bt_kernel *k, bt_transfer_fn *transfer_own, struct bt_buffer *text);

/* Takes the state out of the module. On failure, the kernel's log says why. */
bool bt_read_state(struct bt_kernel *k, bt_transfer_fn *transfer_own);

void bt_state_record(struct bt_state *state, const char *name);

void bt_state_number(struct bt_state *state, void *number, size_t size);
void bt_state_value(struct bt_state *state, LLVMValueRef *global);
void bt_state_type(struct bt_state *state, LLVMTypeRef *type);

/* The length of a list of structs of that size. The caller goes on to their fields. */
void bt_state_list(struct bt_state *state, struct bt_list *list, size_t item_size);

/* A list of some of the items of `all`. */
void bt_state_subset(struct bt_state *state, struct bt_list *list, const struct bt_list *all);

#define BT_STATE_NUMBER(state, number) bt_state_number(state, &(number), sizeof(number))

/* A record of one number, named after it. */
#define BT_STATE_FIELD(state, owner, field)                                                        \
    (bt_state_record(state, #field), BT_STATE_NUMBER(state, (owner)->field))
