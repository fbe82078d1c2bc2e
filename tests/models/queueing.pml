/* Invariant 7. A thread appends three commands to a queue's list, while each of them settles and
 * leaves it on a thread of its own. Any of them may follow all. After queue.c.
 *
 * Entry 0 stands before the head, and is also "none" in `next`. A command that is never unblocked
 * leaves its process stuck. */

byte next[4], previous[4], tail, blockers[4] = 1;
bool follows_all[4], settled[4], lock, tail_lock;

#define EARLIER_SETTLED(n) ((n < 2 || settled[1]) && (n < 3 || settled[2]))

inline acquire(which) {
    atomic { !which -> which = true }
}

inline unblock(n) {
    atomic { assert(blockers[n] == 1); blockers[n] = 0 }
}

active [3] proctype command() {
    byte self = _pid + 1, after;
    bool at_tail;
    atomic { blockers[self] == 0 -> assert(!follows_all[self] || EARLIER_SETTLED(self)) };
    settled[self] = true;

    acquire(lock);
    after = next[self];
#if FAULT != 1 /* the last entry is removed without the tail's lock */
    if :: after == 0 -> acquire(tail_lock); at_tail = true :: else fi;
#endif
#if FAULT != 2 /* it does not look again for an entry that has come meanwhile */
    after = next[self];
#endif
    next[previous[self]] = after;
    if :: after -> previous[after] = previous[self] :: else -> tail = previous[self] fi;
    if :: at_tail -> tail_lock = false :: else fi;
#if FAULT != 3 /* the next is unblocked though this one was not the head */
    if :: previous[self] == 0 && follows_all[after] -> unblock(after) :: else fi;
#else
    if :: follows_all[after] -> unblock(after) :: else fi;
#endif
    lock = false
}

active proctype submitter() {
    byte n;
    bool behind;
    for (n : 1 .. 3) {
        if :: follows_all[n] = true :: skip fi;
        acquire(tail_lock);
        behind = follows_all[n] && tail != 0;
        previous[n] = tail;
        tail = n;
        next[previous[n]] = n;
        tail_lock = false;
        if :: !behind -> unblock(n) :: else fi
    };
    settled[1] && settled[2] && settled[3] && timeout;
    assert(tail == 0 && next[0] == 0)
}
