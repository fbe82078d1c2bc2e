#include "scheduler/graph/external.h"

#include "scheduler/graph/graph.h"

#include <stdlib.h>

static void free_gate(struct bt_node *gate)
{
    free(gate);
}

struct bt_node *bt_gate_new(void)
{
    static const struct bt_node_owner heap = {.destroy = free_gate};
    struct bt_node *gate = malloc(sizeof *gate);
    if (gate)
        bt_node_init(gate, &heap);
    return gate;
}

bool bt_gate_end(struct bt_node *gate, cl_int status)
{
    struct bt_wave wave = {0};
    bool claimed = bt_node_claim_end(gate, BT_PENDING, status, &wave);
    bt_wave_run(&wave);
    return claimed;
}
