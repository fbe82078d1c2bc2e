#include "scheduler/pool/search.h"

#include <limits.h>

enum {
    /* Between surveys of the whole team, a worker looks only at its own seat. */
    SURVEY_INTERVAL = 20 * BT_MICROSECOND,

    /* How long a command keeps a worker that its equals want: enough to repay warming a cache. */
    TURN = 500 * BT_MICROSECOND,
};

/* Among shares of one priority: those that nobody else is coming for, then the worker's own. */
enum claim { NEIGHBOURS, OWN, STRANDED, CLAIMS };

struct prospect {
    struct bt_seat *seat;
    int priority, merit;
};

struct survey {
    struct prospect share, range;
};

static void consider(struct prospect *best, struct bt_seat *seat, int priority, enum claim claim)
{
    int merit = priority * CLAIMS + (int)claim;
    if (!best->seat || merit > best->merit)
        *best = (struct prospect){seat, priority, merit};
}

static void survey_team(struct survey *survey, struct bt_seat *own, const struct bt_node *current,
                        uint64_t now)
{
    int priority = bt_seat_waiting(own);
    if (priority != BT_NO_PRIORITY)
        consider(&survey->share, own, priority, OWN);

    for (unsigned rank = 1; rank < own->team->size; rank++) {
        struct bt_seat *seat = bt_neighbour(own, rank);
        if (seat->worker->state == BT_BRISK)
            continue;
        if ((priority = bt_seat_waiting(seat)) != BT_NO_PRIORITY)
            consider(&survey->share, seat, priority,
                     BT_PEEK(&seat->worker->seen) + TURN < now ? STRANDED : NEIGHBOURS);
        priority = seat->offered_priority;
        if (priority != BT_NO_PRIORITY && (!current || BT_PEEK(&seat->offering) != current))
            consider(&survey->range, seat, priority, NEIGHBOURS);
    }
}

static struct bt_seat *seat_after(const struct bt_worker *worker, const struct bt_seat *seat)
{
    return seat && seat->next ? seat->next : worker->seats;
}

static struct survey survey_teams(struct bt_worker *worker, const struct bt_node *current,
                                  uint64_t now)
{
    struct survey survey = {{.priority = BT_NO_PRIORITY}, {.priority = BT_NO_PRIORITY}};
    /* The teams take turns to come first. */
    struct bt_seat *first = worker->own.favoured = seat_after(worker, worker->own.favoured);
    struct bt_seat *seat = first;
    do
        survey_team(&survey, seat, current, now);
    while ((seat = seat_after(worker, seat)) != first);
    worker->own.survey_due = now + SURVEY_INTERVAL;
    return survey;
}

static int top_priority(const struct survey *survey)
{
    return BT_MAX(survey->share.priority, survey->range.priority);
}

/* Starting a command comes before joining one. Joining must leave the other no more crowded. */
static bool take(const struct survey *survey, unsigned crowd, struct bt_unit_range *found)
{
    int priority = top_priority(survey);
    if (priority == BT_NO_PRIORITY)
        return false;
    return (survey->share.priority == priority &&
            bt_seat_take_share(survey->share.seat, priority, crowd, found)) ||
           (survey->range.priority == priority &&
            bt_seat_split_range(survey->range.seat, priority, crowd - 1, found));
}

bool bt_search_has_prospect(struct bt_worker *worker)
{
    struct survey survey = survey_teams(worker, NULL, 0);
    return top_priority(&survey) != BT_NO_PRIORITY;
}

/* Goes straight on to a successor if nothing has a better right; otherwise it joins the queue. */
static bool go_on(struct bt_worker *worker, uint64_t now, struct bt_unit_range *found)
{
    struct bt_share *next = worker->own.next;
    struct bt_lane *lane = next->node->lane;
    struct bt_seat *seat = bt_seat_of(worker, lane->team);
    worker->own.next = NULL;

    int rival = bt_seat_waiting(seat);
    if (rival < (int)lane->priority && now >= worker->own.survey_due) {
        struct survey survey = survey_teams(worker, NULL, now);
        rival = BT_MAX(survey.share.priority, survey.range.priority - 1);
        if (rival >= (int)lane->priority)
            worker->own.survey_due = 0;
    }
    if (rival >= (int)lane->priority) {
        bt_seat_push(seat, next);
        return false;
    }
    *found = (struct bt_unit_range){next->node, next->first, next->end};
    return true;
}

/* The short cut for a stream of commands, in a worker that belongs to one team. */
static bool take_own(struct bt_worker *worker, struct bt_unit_range *found)
{
    struct bt_seat *seat = worker->seats;
    int priority = seat->next ? BT_NO_PRIORITY : bt_seat_waiting(seat);
    return priority != BT_NO_PRIORITY && bt_seat_take_share(seat, priority, UINT_MAX, found);
}

bool bt_search(struct bt_worker *worker, uint64_t now, struct bt_unit_range *found)
{
    if (worker->own.next && go_on(worker, now, found))
        return true;
    if (now < worker->own.survey_due && take_own(worker, found))
        return true;
    struct survey survey = survey_teams(worker, NULL, now);
    return take(&survey, UINT_MAX, found);
}

bool bt_search_better(struct bt_worker *worker, const struct bt_node *current, uint64_t now,
                      uint64_t *turn_ends, struct bt_unit_range *found)
{
    if (now < worker->own.survey_due)
        return false;
    struct survey survey = survey_teams(worker, current, now);
    int rival = top_priority(&survey), own = (int)current->lane->priority;
    if (rival > own)
        return take(&survey, UINT_MAX, found);
    if (rival < own || now < *turn_ends)
        return false;
    *turn_ends = now + TURN;
    return take(&survey, current->runners, found);
}

uint64_t bt_search_turn_end(const struct bt_seat *seat, uint64_t now)
{
    /* A command that keeps nobody waiting owes the next to arrive no delay. */
    return now + (bt_seat_waiting(seat) == BT_NO_PRIORITY ? SURVEY_INTERVAL : TURN);
}
