/* What Baton can tell its private copy of hwloc. */
#pragma once

/* From now on, hwloc reads the real machine, whatever its variables describe. */
void bt_hwloc_ignore_environment(void);
