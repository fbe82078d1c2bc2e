#include "scheduler/graph/report.h"

#include "scheduler/graph/graph.h"
#include "scheduler/graph/pipeline.h"

bool bt_report_start(struct bt_node *command)
{
    bt_node_lock(command);
    bool starts = bt_node_start(command, command->is_pipelined ? BT_HANDED_OVER : BT_PENDING);
    bt_node_unlock(command);
    assert(starts || !command->is_pipelined);
    if (!starts)
        bt_node_release(command);
    return starts;
}

void bt_report_end(struct bt_node *command, struct bt_outcome outcome)
{
    assert(command->phase == BT_STARTED && outcome.status <= CL_COMPLETE);
    if (command->timed) {
        /* A pipeline corrects the time of unblocking instead, which the host may note late. */
        uint64_t earliest =
            command->is_pipelined ? command->times.submitted : command->times.unblocked;
        command->times.started = BT_MAX(outcome.started, earliest);
        command->times.ended = BT_MAX(outcome.ended, command->times.started);
    }
    if (outcome.status != CL_COMPLETE)
        bt_node_raise_progress(command, outcome.done);
    if (outcome.status != CL_COMPLETE && outcome.status != CL_CANCELLED_EXT)
        command->fault = BT_FAULT_FOLLOWS | BT_FAULT_FIRST_IN_QUEUE;

    struct bt_worklist worklist = {0};
    bool owns_reference = !command->is_pipelined;
    if (command->is_pipelined)
        bt_pipeline_note_end(command, outcome.status, &worklist);
    else
        bt_node_claim_end(command, BT_STARTED, outcome.status, &worklist);
    bt_worklist_run(&worklist);
    if (owns_reference)
        bt_node_release(command);
}
