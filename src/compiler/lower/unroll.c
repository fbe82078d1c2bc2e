/* Asks for short loops over private arrays to be unrolled whole, so that the arrays can live in
 * registers.
 *
 *   before:  for (i = 0; i < 16; i++) w[i] = ...;
 *   after:   the same, marked llvm.loop.unroll.full
 */
#include "compiler/lower/passes.h"

/* A GPU's code is not multiplied by lanes afterwards, and its private memory is far away. */
enum { MAX_ITERATIONS = 64, MAX_INSTRUCTIONS = 2500, MAX_GPU_INSTRUCTIONS = 8000 };

static void consider(const struct bt_loop_facts *loop, void *kernel)
{
    const struct bt_kernel *k = kernel;
    if (loop->indexes_private && loop->trip_count <= MAX_ITERATIONS &&
        loop->max_work <= (k->gpu ? MAX_GPU_INSTRUCTIONS : MAX_INSTRUCTIONS))
        bt_request_unrolling(loop);
}

void bt_unroll_private_loops(struct bt_kernel *k, LLVMValueRef function)
{
    bt_visit_loops(function, consider, k);
}
