/* Two workers that fall asleep, turn BATCHING and are woken, against a thread that submits two
 * commands that can only end if they run at the same time. After pool.c, worker.c and watchdog.c.
 * A lost wake-up leaves a process stuck where it may not end.
 *
 * A futex wait is a guard on the futex's word. To keep the model small, a waker reads both
 * workers in one step. */

mtype = { ASLEEP, SEARCHING, WORKING, BATCHING };

mtype state[2] = ASLEEP;
byte waiting[2], met;
bool watching;

#define OTHER (1 - self)
#define WANTS_HELP(w) (waiting[w] && state[w] != BATCHING)
#define NEEDS_NO_WAKING(w) (state[w] == SEARCHING || state[w] == BATCHING)

inline wake(sleeper) {
    atomic { if :: state[sleeper] == ASLEEP -> state[sleeper] = SEARCHING; done = true :: else fi }
}

/* Sees to it that one worker is searching, if one can. */
inline wake_near(near) {
    done = state[0] == SEARCHING || state[1] == SEARCHING;
    atomic { if :: !done -> wake(near) :: else fi };
    atomic { if :: !done -> wake(1 - near) :: else fi; done = false }
}

inline wake_helpers(home) {
    if :: WANTS_HELP(0) || WANTS_HELP(1) -> wake_near(home) :: else fi
}

inline take(from) {
    atomic { if :: waiting[from] -> waiting[from]--; job = true :: else fi }
}

active proctype submitter() {
    byte count, run_queue;
    bool done;
    do
    :: count < 2 ->
        atomic { count++; if :: run_queue = 0 :: run_queue = count > 1 fi; waiting[run_queue]++ };
        if :: !NEEDS_NO_WAKING(run_queue) -> wake_near(run_queue) :: else fi;
        run_queue = 0
    :: else -> break
    od;
    met == 2
}

active [2] proctype worker() {
    byte self = _pid - 1;
    bool job, done, changes;
    mtype after;
    /* Earlier work may have left it awake. */
    atomic { if :: state[self] == ASLEEP -> state[self] = BATCHING; watching = true :: skip fi };
end_asleep:
    state[self] != ASLEEP;
search:
    take(self);
    if :: !job && state[OTHER] != BATCHING -> take(OTHER) :: else fi;
    if
    :: job ->
        atomic {
            if :: after = WORKING :: after = BATCHING fi;
            changes = state[self] != after
        };
        if :: changes -> state[self] = after :: else fi;
#if FAULT != 1 /* the watchdog is not told */
        if :: changes && after == BATCHING -> watching = true :: else fi;
#endif
        if :: changes || (after == WORKING && waiting[self]) -> wake_helpers(self) :: else fi;
        atomic { changes = false; after = 0; met++ };
        atomic { met == 2 -> job = false };
        goto search
    :: else
    fi;
    if :: state[self] != BATCHING -> state[self] = SEARCHING :: else fi;
    state[self] = ASLEEP;
#if FAULT != 2 /* no last look after announcing the sleep */
    if
    :: waiting[self] -> state[self] = SEARCHING
    :: else -> if :: WANTS_HELP(OTHER) -> state[self] = SEARCHING :: else fi
    fi;
#endif
    goto end_asleep
}

/* Any BATCHING worker may look stuck to it, and it goes idle whenever there is none. */
active proctype watchdog() {
    bool done;
end:
    do
    :: atomic { watching && state[0] == BATCHING -> state[0] = WORKING }; wake_helpers(0)
    :: atomic { watching && state[1] == BATCHING -> state[1] = WORKING }; wake_helpers(1)
    :: atomic { watching && state[0] != BATCHING && state[1] != BATCHING -> watching = false }
    od
}
