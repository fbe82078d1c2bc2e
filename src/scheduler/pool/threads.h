/* The threads that serve as workers. A worker has one at a time. When a chunk is pre-empted, its
 * thread keeps the chunk's stack and scratch memory and sleeps, and passes the worker to another.
 *
 * (18) Whoever stops a command then raises its workers' polls and wakes its suspended threads. A
 *      thread that clears its poll, gets a worker or suspends itself then looks at `stop`. So one
 *      sees the other.
 * (19) A suspended thread is woken once: by whoever takes it out of the list.
 */
#pragma once

#include "scheduler/pool/pool.h"

/* (18), for a command whose `stop` has been set. */
void bt_interrupt_threads(struct bt_node *command);

/* Takes a thread that has nothing to do, or starts one. NULL if too many chunks are suspended for a
 * command of that priority to be let in. */
struct bt_pool_thread *bt_take_spare_thread(enum bt_priority priority);
void bt_return_spare_thread(struct bt_pool_thread *spare);

/* Takes the thread that was suspended with that ticket; NULL if it has been woken. */
struct bt_pool_thread *bt_take_suspended_thread(uint64_t ticket);

/* For a worker that the caller has given up, and a thread that it has taken. */
void bt_give_worker(struct bt_worker *worker, struct bt_pool_thread *to);

/* Lists the caller as suspended in a command, and returns its ticket. */
uint64_t bt_list_as_suspended(struct bt_pool_thread *self, struct bt_node *command);

/* For a caller that is listed, and has no worker. It wakes with one, unless the command has
 * stopped. */
void bt_sleep_suspended(struct bt_pool_thread *self);

/* For a caller that has no worker. It wakes with one, and its `first_work`. */
void bt_sleep_as_spare(struct bt_pool_thread *self);

/* Binds the caller to its worker's own CPU, or to that one's range. */
void bt_bind_to_worker(struct bt_pool_thread *self, bool is_pinned);
