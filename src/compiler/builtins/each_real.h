/* Includes REAL_TEMPLATE for float and for double, at the current width. */

#define PICK(for_float, for_double) for_float
#include REAL_TEMPLATE
#undef PICK

#define PICK(for_float, for_double) for_double
#include REAL_TEMPLATE
#undef PICK
