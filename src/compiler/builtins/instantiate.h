/* Includes a template once for each width, and a REAL_TEMPLATE for float and double in turn.
 * gentype.h has the names that a template writes its types with. */
#include "gentype.h"

#ifdef REAL_TEMPLATE
#define TEMPLATE "each_real.h"
#endif

#define WIDTH 1
#define N
#include TEMPLATE
#undef N
#undef WIDTH

#define N WIDTH

#define WIDTH 2
#include TEMPLATE
#undef WIDTH

#define WIDTH 3
#include TEMPLATE
#undef WIDTH

#define WIDTH 4
#include TEMPLATE
#undef WIDTH

#define WIDTH 8
#include TEMPLATE
#undef WIDTH

#define WIDTH 16
#include TEMPLATE
#undef WIDTH
