/* What becomes of baton-cc when LLVM or Clang cannot allocate. */
#pragma once

/* From now on the process exits with BT_EXIT_OUT_OF_MEMORY, where it would abort. */
void bt_exit_when_out_of_memory(void);
