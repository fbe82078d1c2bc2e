/* Many dependent launches with a conditional store: rounds of Floyd and Warshall's algorithm. */
#include "workloads.h"

#include <string.h>

static const char source[] = SOURCE(
    __kernel void relax(__global uint *distance, uint nodes, uint via)
    {
        uint to = get_global_id(0), from = get_global_id(1);
        uint detour = distance[from * nodes + via] + distance[via * nodes + to];
        if (detour < distance[from * nodes + to])
            distance[from * nodes + to] = detour;
    }
);

void shortest_paths(void)
{
    enum { NODES = 448, ROUNDS = 48, PAIRS = NODES * NODES };
    uint32_t *edges = allocate(PAIRS * sizeof *edges), *want = allocate(PAIRS * sizeof *want);
    for (int i = 0; i < PAIRS; i++)
        edges[i] = 1 + random_below(1000);
    memcpy(want, edges, PAIRS * sizeof *want);
    cl_mem distance = inout(edges, PAIRS * sizeof *edges);

    build(source, "");
    for (int via = 0; via < ROUNDS; via++) {
        STEP("relax", RANGE(NODES, NODES), RANGE(16, 16), MEM(distance), INT(NODES), INT(via));
        for (int i = 0; i < PAIRS; i++) {
            uint32_t detour = want[i - i % NODES + via] + want[via * NODES + i % NODES];
            want[i] = detour < want[i] ? detour : want[i];
        }
    }
    while (launch()) {
        const uint32_t *got = result(distance);
        for (int i = 0; i < PAIRS; i++)
            expect_equal(i, got[i], want[i]);
    }
}
