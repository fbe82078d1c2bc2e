/* How a worker chooses what to run: the highest priority in its groups, and the nearest of that. */
#pragma once

#include "scheduler/pool/pool.h"

/* For a worker that has nothing in hand. */
bool bt_search(struct bt_worker *worker, uint64_t now, struct bt_unit_range *found);

/* Whether bt_search() has a chance. */
bool bt_search_sees_work(struct bt_worker *worker);

/* The highest priority of what waits, other than the ranges of `current`; or BT_NO_PRIORITY. */
int bt_search_rival(struct bt_worker *worker, const struct bt_node *current);

/* For a worker between two chunks, or in a poll, of `current`: takes work of a higher priority or,
 * once
 * `*turn_ends` has passed, work of the same priority that has fewer workers. */
bool bt_search_better(struct bt_worker *worker, const struct bt_node *current, uint64_t now,
                      uint64_t *turn_ends, struct bt_unit_range *found);

/* When the turn of a command that the worker takes up now will end. */
uint64_t bt_search_turn_end(const struct bt_run_queue *run_queue, uint64_t now);
