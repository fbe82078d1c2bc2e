#include "model.h"

static bool is_closed(const struct model *model, int queue)
{
    uint64_t trigger = model->triggers[queue];
    return trigger && model->events[__builtin_ctzll(trigger)].status == CL_COMPLETE;
}

int model_add(struct model *model, enum kind kind, int queue, uint64_t waits)
{
    struct model_event event = {.kind = kind, .queue = queue, .waits = waits, .status = PENDING};
    bool follows_all = is_in_order(queue) || tells_settling(&event);
    for (int i = 0; is_command(kind) && i < model->count; i++) {
        const struct model_event *earlier = &model->events[i];
        if (is_command(earlier->kind) && earlier->queue == queue &&
            (follows_all || earlier->kind == BARRIER))
            event.follows |= BIT(i);
    }
    model->events[model->count++] = event;
    if (is_command(kind) && is_closed(model, queue))
        model_cancel_queue(model, queue);
    return model->count - 1;
}

void model_cancel(struct model *model, uint64_t events)
{
    for (int i = 0; i < model->count; i++)
        if (events & BIT(i) && model->events[i].status == PENDING &&
            model->events[i].kind != UNMAP && model->events[i].kind != SETTLED)
            model->events[i].status = CL_CANCELLED_EXT;
}

void model_cancel_queue(struct model *model, int queue)
{
    for (int i = 0; i < model->count; i++) {
        struct model_event *event = &model->events[i];
        if (!is_command(event->kind) || event->queue != queue)
            continue;
        if (tells_settling(event))
            event->cancel_pending = true;
        else
            model_cancel(model, BIT(i));
    }
}

void model_set_trigger(struct model *model, int queue, uint64_t trigger)
{
    model->triggers[queue] = trigger;
    if (is_closed(model, queue))
        model_cancel_queue(model, queue);
}

void model_end(struct model *model, int event, cl_int status)
{
    if (model->events[event].status != PENDING)
        return;
    model->events[event].status = status;
    if (status != CL_COMPLETE)
        return;
    model_cancel(model, model->events[event].targets);
    for (int queue = 0; queue < QUEUES; queue++)
        if (model->triggers[queue] == BIT(event))
            model_cancel_queue(model, queue);
}

cl_int model_inheritance(const struct model *model, int event, uint64_t among)
{
    for (int i = 0; i < event && model->events[event].kind != SETTLED; i++) {
        cl_int status =
            model->events[event].waits & among & BIT(i) ? model->events[i].status : PENDING;
        if (status < 0 && status != CL_CANCELLED_EXT)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        if (status < 0 && model->events[event].kind != UNMAP)
            return CL_CANCELLED_EXT;
    }
    return CL_COMPLETE;
}

/* Edges point to earlier events, so one pass in order is enough. */
void model_run(struct model *model)
{
    uint64_t settled = 0, externals = 0;
    for (int i = 0; i < model->count; i++) {
        struct model_event *event = &model->events[i];
        uint64_t blockers = (event->waits | event->follows) & ~settled;
        cl_int inherited = model_inheritance(model, i, UINT64_MAX);
        if (event->kind == SHORT_TIMER || (event->kind == SETTLED && !blockers) ||
            (is_command(event->kind) && (inherited < 0 || !blockers)))
            model_end(model, i, event->cancel_pending ? CL_CANCELLED_EXT : inherited);
        event->settled = event->status != PENDING && !(blockers & ~externals);
        settled |= event->settled ? BIT(i) : 0;
        externals |= is_command(event->kind) ? 0 : BIT(i);
    }
}

uint64_t model_ancestors(const struct model *model, int event)
{
    uint64_t found = model->events[event].waits | model->events[event].follows;
    for (int i = event - 1; i >= 0; i--)
        if (found & BIT(i) && model->events[i].kind != SETTLED)
            found |= model->events[i].waits | model->events[i].follows;
    for (int i = 0; i < event; i++)
        if (!is_command(model->events[i].kind))
            found &= ~BIT(i);
    return found;
}
