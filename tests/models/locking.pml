/* Three threads that each take a lock twice. After src/os/lock.h and lock.c.
 *
 * An unlock reads the word and then writes it, so it can miss a sleeper that comes in between. The
 * model shows that the sleeper's nap then mends that, and that no nap is needed for anything else.
 * A nap ends only when nothing else can happen. */

mtype = { UNLOCKED, LOCKED, CONTENDED };

mtype word = UNLOCKED;
bool asleep[3], missed;
byte inside;

inline wake_one() {
    atomic {
        if
        :: asleep[0] -> asleep[0] = false
        :: asleep[1] -> asleep[1] = false
        :: asleep[2] -> asleep[2] = false
        :: else
        fi
    }
}

inline sleep_if_contended() {
    asleep[_pid] = word == CONTENDED;
    if
    :: !asleep[_pid]
#if FAULT != 1 /* a sleeper waits for good */
    :: atomic { timeout -> assert(missed); asleep[_pid] = false }
#endif
    fi
}

active [3] proctype thread() {
    byte rounds;
    mtype seen;
    do
    :: rounds < 2 ->
#if FAULT != 2 /* the first attempt is two steps */
        atomic { seen = word; if :: seen == UNLOCKED -> word = LOCKED :: else fi };
#else
        seen = word; if :: seen == UNLOCKED -> word = LOCKED :: else fi;
#endif
        do
        :: seen == UNLOCKED -> break
        :: else ->
#if FAULT != 3 /* one that finds it free on the slow path forgets the other sleepers */
            atomic { seen = word; word = CONTENDED };
#else
            atomic { seen = word; word = (seen == UNLOCKED -> LOCKED : CONTENDED) };
#endif
            if :: seen != UNLOCKED -> sleep_if_contended() :: else fi
        od;

        atomic { inside++; assert(inside == 1) };
        atomic { inside--; seen = word };
        atomic { missed = missed || word != seen; word = UNLOCKED };
        atomic { if :: seen == CONTENDED -> wake_one() :: else fi; seen = 0; rounds++ }
    :: else -> break
    od
}
