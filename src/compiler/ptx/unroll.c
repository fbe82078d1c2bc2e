/* Unrolls tight inner loops, so that a warp has several rounds' loads in flight, and one poll
 * serves them all.
 *
 *   before:  for (i = 0; i < n; i++) s += a[i];
 *   after:   for (i = 0; i + 16 <= n; i += 16) { s += a[i]; ...; s += a[i + 15]; }
 *            and the rest in pairs, since many a loop has no more rounds than that
 */
#include "compiler/ptx/passes.h"

/* The size is in instructions. With more, a loop's loads take so many registers that fewer warps
 * fit. */
enum { MAX_UNROLLED_SIZE = 256, MAX_ROUNDS = 16 };

static void request(const struct bt_loop_facts *loop, BT_UNUSED void *state)
{
    unsigned count = MAX_ROUNDS;
    while (count > 1 && count * loop->size > MAX_UNROLLED_SIZE)
        count /= 2;
    bool is_whole = loop->trip_count && loop->trip_count <= count;
    if (count > 1 && loop->is_innermost && !is_whole && !loop->meets_others &&
        !loop->has_unroll_request)
        bt_request_unrolling_by(loop, count, count > 2 ? 2 : 1);
}

#define UNROLL "loop-unroll<no-partial;no-runtime;no-peeling;no-upperbound;full-unroll-max=0>"

void bt_unroll_tight_loops(struct bt_kernel *k, LLVMValueRef function)
{
    bt_visit_loops(function, request, NULL);
    bt_run_function_passes(k->machine, function,
                           UNROLL "," UNROLL ",early-cse,instcombine<no-verify-fixpoint>");
}
