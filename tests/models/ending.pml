/* One command's submission, against the end of a gate in its wait list, the settling of the command
 * before it, a worker, and two threads that cancel it. After graph.c, lane.c and cancel.c.
 * The command may be a marker with no wait list, which a thread may cancel with its whole lane.
 *
 * What happens under a lock is one atomic step. Each thread works off its own wave. */

mtype = { BUILDING, PENDING, DOOMED, STARTED, ENDING, OPEN, COMPLETE, FAILED, CANCELLED };

mtype gate = OPEN, phase = BUILDING, status = OPEN, stop = OPEN;
bool is_marker, named, edge_linked, in_lane, earlier_settled, shared, started, running, whole, settled;
byte blockers = 1, references = 2, ends;

/* The calling thread's wave. */
#define WAVE bool claimed, unblocked; mtype outcome

#define touch() assert(references > 0)

inline claim_end(from, final) {
    atomic { touch(); if :: phase == from -> phase = ENDING; claimed = true; outcome = final :: else fi }
}

inline unblock() {
    atomic { touch(); blockers--; unblocked = unblocked || blockers == 0 }
}

inline settle_if_due() {
    touch();
    if
    :: status != OPEN && blockers == 0 && !settled ->
        assert(earlier_settled);
        settled = true;
        references--
    :: else
    fi
}

inline end_if_over() {
    if
    :: !running && (whole || stop != OPEN) -> claim_end(STARTED, (whole -> COMPLETE : stop))
    :: else
    fi
}

inline run_wave() {
    do
    :: claimed ->
        claimed = false;
        atomic { if :: edge_linked -> edge_linked = false; unblock() :: else fi };
        atomic {
            assert(!running && (!is_marker || named || earlier_settled));
            ends++;
            status = outcome;
            settle_if_due()
        }
    :: !claimed && unblocked ->
        unblocked = false;
        if
        :: phase == PENDING && !is_marker -> shared = true
        :: else ->
            outcome = (stop == OPEN -> COMPLETE : stop);
            claim_end(PENDING, outcome);
            if
            :: claimed -> whole = outcome == COMPLETE
            :: else ->
#if FAULT != 1 /* only the end looks at the blockers, and not the last blocker at the end */
                atomic { settle_if_due() }
#else
                skip
#endif
            fi;
            references--
        fi
    :: else -> break
    od
}

/* The gate's lock is held. */
inline notify_edge() {
    if
    :: gate == FAILED ->
        atomic { if :: stop == OPEN -> stop = FAILED :: else fi };
        claim_end(PENDING, stop)
    :: else
    fi;
    unblock()
}

active proctype submitter() {
    WAVE;
    bool behind;
    if
    :: is_marker = true
    :: blockers++;
        atomic { if :: gate == OPEN -> edge_linked = true :: else -> notify_edge() fi }
    fi;
    atomic {
        behind = !earlier_settled;
        in_lane = true;
        phase = PENDING;
#if FAULT != 2 /* a failure that came during BUILDING is forgotten */
        if :: stop != OPEN -> claim_end(PENDING, stop) :: else fi
#endif
    };
    if :: !behind -> unblock() :: else fi;
    run_wave()
}

active proctype gate_setter() {
    WAVE;
    atomic {
        if :: gate = COMPLETE :: gate = FAILED fi;
        if :: edge_linked -> edge_linked = false; notify_edge() :: else fi
    };
    run_wave()
}

active proctype earlier_command() {
    WAVE;
    atomic { earlier_settled = true; if :: in_lane -> unblock() :: else fi };
    run_wave()
}

active proctype worker() {
    WAVE;
end:
    shared;
    atomic {
        touch();
        if
        :: phase == PENDING -> phase = STARTED; started = true; running = stop == OPEN
        :: else
        fi;
        assert(!started || (gate == COMPLETE && earlier_settled))
    };
    if
    :: running ->
        if :: whole = true :: stop != OPEN fi;
        atomic { running = false; end_if_over() };
        run_wave()
    :: else
    fi;
    references--
}

active [2] proctype canceller() {
    WAVE;
    bool with_lane;
    if
    :: skip
    :: atomic { in_lane && !settled -> references++; if :: with_lane = true :: named = true fi };
        atomic {
            if
#if FAULT != 4 /* a marker is cancelled with its lane like any other command */
            :: with_lane && is_marker -> stop = CANCELLED
#endif
            :: else -> if :: phase == PENDING -> phase = DOOMED :: else fi
            fi
        };
        claim_end(DOOMED, CANCELLED);
        if
        :: !claimed && phase == STARTED ->
            atomic { if :: stop == OPEN -> stop = CANCELLED :: else fi; end_if_over() }
        :: else
        fi;
        run_wave();
#if FAULT != 3 /* it does not wait for another thread that has claimed the end */
        if :: phase == ENDING && !started -> status != OPEN :: else fi;
#endif
        assert(started || status != OPEN || (with_lane && is_marker));
        references--
    fi
}

active proctype inspector() {
    timeout;
    assert(ends == 1 && settled && references == 0 && whole == (status == COMPLETE))
}
