/* baton-cc as the library starts it: the far end of abi/protocol.h. */
#pragma once

/* Answers requests until they stop coming. Returns the exit status. */
int bt_serve(void);
