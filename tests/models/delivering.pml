/* An event set's descriptor and futex, against members that end, a thread that removes one, two
 * that wait, and one that polls the descriptor. After set.c. */

#define WAITERS 2

bool locked, has_ready, readable;
byte ready, sleepers, delivered, removed;
bool asleep[WAITERS];

inline lock() {
    atomic { !locked -> locked = true; assert(readable == (ready > 0)) }
}

inline publish_and_unlock(pass_on) {
    changed = has_ready != (ready > 0);
    has_ready = ready > 0;
#if FAULT == 1 /* the descriptor is brought up to date outside the lock */
    wake = has_ready;
    locked = false;
    if :: changed -> readable = wake :: else fi;
#else
    if :: changed -> readable = has_ready :: else fi;
    wake = has_ready && sleepers && (changed || pass_on);
    locked = false;
#endif
    if
    :: wake -> atomic { if :: asleep[0] -> asleep[0] = false :: asleep[1] -> asleep[1] = false :: else fi }
    :: else
    fi
}

inline take(got) {
    lock();
    got = ready > 0;
    if :: got -> ready--; delivered++ :: else fi;
#if FAULT == 2 /* a thread that leaves members behind wakes nobody for them */
    publish_and_unlock(false)
#else
    publish_and_unlock(true)
#endif
}

active [WAITERS] proctype waiter() {
    bool changed, wake, got;
    do
    :: take(got);
        if :: got -> break :: else fi;
        lock();
        sleepers++;
        do
        :: !has_ready ->
            locked = false;
            atomic { asleep[_pid] = !has_ready };
            !asleep[_pid];
            lock()
        :: else -> break
        od;
        sleepers--;
        locked = false
    od
}

/* Enough end for each waiter to get one, whatever the other two take. */
active [2] proctype ender() {
    bool changed, wake;
    byte i;
    for (i : 1 .. 2) {
        lock();
        ready++;
        publish_and_unlock(false)
    }
}

active proctype remover() {
    bool changed, wake;
    lock();
    if :: ready -> ready--; removed++ :: else fi;
    publish_and_unlock(false)
}

active proctype poller() {
    bool changed, wake, got;
end:
    readable;
    take(got)
}

active proctype inspector() {
    timeout;
    assert(delivered + removed + ready == 4 && readable == (ready > 0))
}
