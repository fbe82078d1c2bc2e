/* How the platform finds the functions of cl_ext_sched. */
#pragma once

/* NULL for any other name. */
void *bt_sched_function(const char *name);
