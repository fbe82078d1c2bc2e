/* Invariants 18 and 19. One worker is in an endless chunk. An urgent command comes, which may itself
 * last until that chunk has ended, and the chunk is cancelled at any moment. After threads.c and
 * preemption.c. A lost raise or wake-up leaves a process stuck where it may not end.
 *
 * Polling is a guard on the poll's word, and a futex wait one on `wakes`. */

#define FIRST 0
#define SPARE 1

bool word[2], stop, listed, counted, urgent_waits, urgent_done, task_waits, ended;
byte owner = FIRST; /* the thread that has the worker */
byte wakes[2];
bool has_worker[2];

inline raise(seen) {
    seen = owner;
    atomic { word[seen] = true; seen = 0 }
}

inline take_suspended(taken) {
    atomic { taken = listed; listed = false }
}

inline give_worker(to) {
    atomic { assert(!has_worker[FIRST] && !has_worker[SPARE]); has_worker[to] = true };
    word[to] = true;
    owner = to;
    wakes[to]++
}

inline interrupt(seen, taken) {
    raise(seen);
#if FAULT != 1 /* a suspended thread is left to wait for a worker */
    if
    :: counted -> take_suspended(taken); if :: taken -> wakes[FIRST]++ :: else fi
    :: else
    fi;
#endif
    taken = false
}

active proctype first() {
    byte seen;
    bool taken;
    has_worker[FIRST] = true;
    do
    :: word[FIRST] ->
#if FAULT == 2 /* the word is cleared after looking */
        if :: stop -> break :: else fi;
        word[FIRST] = false;
#else
        word[FIRST] = false;
        if :: stop -> break :: else fi;
#endif
        if
        :: urgent_waits ->
            urgent_waits = false;
            counted = true;
            has_worker[FIRST] = false;
            listed = true;
            task_waits = true;
            give_worker(SPARE);
#if FAULT != 3 /* no last look before sleeping */
            if :: stop -> interrupt(seen, taken) :: else fi;
#endif
            atomic { wakes[FIRST] -> wakes[FIRST]-- };
            counted = false;
            assert(has_worker[FIRST] || stop);
            if :: stop -> break :: else fi
        :: else
        fi
    od;
    ended = true;
    if :: has_worker[FIRST] -> urgent_done = true :: else fi
}

active proctype spare() {
    bool taken;
end:
    wakes[SPARE];
    if :: skip :: skip; ended fi;
    urgent_done = true;
    task_waits;
#if FAULT == 4 /* the task wakes its thread without taking it from the list */
    taken = true;
#else
    take_suspended(taken);
#endif
    if :: taken -> has_worker[SPARE] = false; give_worker(FIRST) :: else fi
}

active proctype submitter() {
    byte seen;
    urgent_waits = true;
#if FAULT != 5 /* nobody is told */
    raise(seen);
#endif
    urgent_done
}

/* It may first wait for the pre-emption. */
active proctype canceller() {
    byte seen;
    bool taken;
    if :: skip :: skip; !urgent_waits && (listed || urgent_done) fi;
    stop = true;
    interrupt(seen, taken);
    ended
}

active proctype referee() {
    timeout;
    assert(wakes[FIRST] == 0)
}
