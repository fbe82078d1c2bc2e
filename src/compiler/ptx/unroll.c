/* Unrolls tight inner loops, so that a warp has several rounds' loads in flight, and one poll
 * serves them all.
 *
 *   before:  for (i = 0; i < n; i++) s += a[i];
 *   after:   for (i = 0; i + 4 <= n; i += 4) { s += a[i]; ...; s += a[i + 3]; }
 *            and the rest in pairs, since many a loop has no more rounds than that
 */
#include "compiler/ptx/passes.h"

/* In instructions. Loops that are not known to be long may have few rounds. */
enum { MAX_UNROLLED_SIZE = 256, LONG_ROUNDS = 8, SHORT_ROUNDS = 4 };

static void request(const struct bt_loop_facts *loop, void *long_heads)
{
    unsigned count = bt_list_has(long_heads, loop->header) ? LONG_ROUNDS : SHORT_ROUNDS;
    while (count > 1 && count * loop->size > MAX_UNROLLED_SIZE)
        count /= 2;
    bool is_whole = loop->trip_count && loop->trip_count <= count;
    if (count > 1 && loop->is_innermost && !is_whole && !loop->meets_others &&
        !loop->has_unroll_request)
        bt_request_unrolling_by(loop, count, count > 2 ? 2 : 1);
}

#define UNROLL "loop-unroll<no-partial;no-runtime;no-peeling;no-upperbound;full-unroll-max=0>"

void bt_unroll_tight_loops(struct bt_kernel *k, LLVMValueRef function, struct bt_list *long_heads)
{
    bt_visit_loops(function, request, long_heads);
    bt_run_function_passes(k->machine, function,
                           UNROLL "," UNROLL ",early-cse,instcombine<no-verify-fixpoint>");
}
