/* Lines on standard error, for a user who has asked for them. */
#pragma once

#include "util/common.h"

bool bt_log_enabled(void);

/* Prints a line if BATON_LOG is on. */
void bt_log(const char *format, ...) BT_PRINTF(1);

/* Prints the message of a kernel's fault, as it is, if BATON_CHECK or BATON_LOG is on. */
void bt_log_fault(const char *text);

/* Prints a line regardless: only for a BATON_ variable that cannot be obeyed. */
void bt_complain(const char *format, ...) BT_PRINTF(1);
