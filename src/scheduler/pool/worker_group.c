#include "scheduler/pool/worker_group.h"

#include "os/fork.h"
#include "scheduler/pool/pool.h"

#include <stdlib.h>
#include <string.h>

static struct bt_lock lock; /* guards `teams`, and the putting of seats in front of a worker's */
static struct bt_team *teams;

/* A forked child keeps the teams, without their threads and their work. */
BT_IN_FORKED_CHILD(dismiss_workers)
{
    lock = (struct bt_lock){0};
    for (unsigned i = 0; i < bt_crew.size; i++) {
        struct bt_worker *worker = &bt_crew.workers[i];
        worker->state = BT_UNSTARTED;
        worker->own = (struct bt_worker_own){0};
        for (struct bt_seat *seat = worker->seats; seat; seat = seat->next)
            bt_seat_clear(seat);
    }
}

static void *allocate_lines(size_t size)
{
    size = bt_round_up(size, BT_CACHE_LINE);
    void *memory = aligned_alloc(BT_CACHE_LINE, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static int nearness(const struct bt_seat *a, const struct bt_seat *b)
{
    const unsigned *here = a->worker->processor.place, *there = b->worker->processor.place;
    int shared = 0;
    while (shared < BT_PLACE_LEVELS && here[shared] == there[shared])
        shared++;
    return shared;
}

/* Among equally near seats each starts after itself, so that thieves do not all pick one victim. */
static void rank_neighbours(struct bt_team *team, unsigned index, uint16_t *ranks)
{
    team->seats[index].neighbours = ranks;
    for (int level = BT_PLACE_LEVELS; level >= 0; level--) {
        for (unsigned step = 0; step < team->size; step++) {
            unsigned other = (index + step) % team->size;
            if (nearness(&team->seats[index], &team->seats[other]) == level)
                *ranks++ = (uint16_t)other;
        }
    }
}

/* NULL `indices` stands for all workers. */
static struct bt_team *new_team(struct bt_worker *workers, const unsigned *indices, unsigned count)
{
    struct bt_team *team = allocate_lines(sizeof *team + count * sizeof *team->seats +
                                          (size_t)count * count * sizeof(uint16_t));
    if (!team)
        return NULL;
    *team = (struct bt_team){.next = teams, .is_whole = !indices, .size = count};
    for (unsigned i = 0; i < count; i++) {
        struct bt_seat *seat = &team->seats[i];
        seat->worker = &workers[indices ? indices[i] : i];
        seat->team = team;
        seat->next = seat->worker->seats;
        bt_seat_clear(seat);
    }
    for (unsigned i = 0; i < count; i++)
        rank_neighbours(team, i, (uint16_t *)&team->seats[count] + (size_t)i * count);
    for (unsigned i = 0; i < count; i++)
        team->seats[i].worker->seats = &team->seats[i];
    return teams = team;
}

struct bt_team *bt_team_of_all(const struct bt_processor *processors, unsigned count)
{
    struct bt_worker *workers = allocate_lines(count * sizeof *workers);
    if (!workers)
        return NULL;
    struct bt_cpu_set cpus = {0};
    for (unsigned i = 0; i < count; i++) {
        workers[i].processor = processors[i];
        workers[i].index = i;
        CPU_OR_S(sizeof cpus, cpus.parts, cpus.parts, processors[i].range.parts);
    }

    bt_lock(&lock);
    struct bt_team *team = teams ? NULL : new_team(workers, NULL, count);
    if (team)
        bt_crew = (struct bt_crew){workers, count, bt_count_cpus(&cpus)};
    bt_unlock(&lock);
    if (!team)
        free(workers);
    return team;
}

static bool consists_of(const struct bt_team *team, const unsigned *indices, unsigned count)
{
    bool same = team->size == count;
    for (unsigned i = 0; same && i < count; i++)
        same = bt_seat_of(&bt_crew.workers[indices[i]], team) != NULL;
    return same;
}

struct bt_team *bt_team_of(const unsigned *indices, unsigned count)
{
    bt_lock(&lock);
    struct bt_team *team = teams;
    while (team && !consists_of(team, indices, count))
        team = team->next;
    if (!team)
        team = new_team(bt_crew.workers, indices, count);
    bt_unlock(&lock);
    return team;
}

cl_int bt_team_start(struct bt_team *team)
{
    struct bt_worker *first = team->seats[0].worker;
    return first->state != BT_UNSTARTED || bt_crew_wake(first) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}
