/* Invariant 8. Two threads cancel the same two commands of an in-order queue, each in either order.
 * The first command runs until it is stopped, so the second must never start. After cancel.c. */

mtype = { PENDING, CANCEL_PENDING, STARTED, ENDED };

mtype phase[2] = PENDING;
bool stop[2];

inline mark(n) {
    atomic {
        if
        :: phase[n] == PENDING -> phase[n] = CANCEL_PENDING
#if FAULT == 1 /* the first pass already stops what is running */
        :: phase[n] == STARTED -> stop[n] = true
#endif
        :: else
        fi
    }
}

inline end_or_stop(n) {
    atomic {
        if
        :: phase[n] == CANCEL_PENDING -> phase[n] = ENDED
        :: phase[n] == STARTED -> stop[n] = true
        :: else
        fi
    }
}

active [2] proctype worker() {
    _pid == 0 || phase[0] == ENDED;
    atomic {
        if
        :: phase[_pid] == PENDING -> phase[_pid] = STARTED
#if FAULT == 2 /* a mark does not keep a command from starting */
        :: phase[_pid] == CANCEL_PENDING -> phase[_pid] = STARTED
#endif
        :: else
        fi;
        assert(phase[1] != STARTED)
    };
    if :: phase[_pid] == STARTED -> stop[_pid]; phase[_pid] = ENDED :: else fi
}

active [2] proctype canceller() {
    bit first;
    if :: first = 0 :: first = 1 fi;
    mark(first);
#if FAULT == 3 /* one pass */
    end_or_stop(first);
#endif
    mark(1 - first);
    end_or_stop(first);
    end_or_stop(1 - first);
    assert(phase[1] == ENDED);
    phase[0] == ENDED
}
