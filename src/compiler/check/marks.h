/* What bt_mark_own_code() and bt_inline_for_checks() leave in the IR for bt_insert_checks(). */
#pragma once

/* Metadata: of an access that is not the program's, and of a variable that is constant. */
#define BT_UNCHECKED_METADATA "bt.unchecked"
#define BT_CONSTANT_METADATA "bt.constant"

/* A call that keeps a private variable in memory. */
#define BT_PIN "bt.pin"
