/* One command's submission, against the end of an external event in its wait list, the settling of
 * the command before it, a worker, and two threads that cancel it. After graph.c, edge.c, queue.c,
 * cancel.c and task.c. The command may be a marker with no wait list, which a thread may cancel
 * with its whole queue.
 *
 *
 * What happens under a lock is one atomic step. Each thread works off its own worklist. */

mtype = { BUILDING, PENDING, CANCEL_PENDING, STARTED, ENDING, OPEN, COMPLETE, FAILED, CANCELLED };

mtype external = OPEN, phase = BUILDING, status = OPEN, stop = OPEN;
bool is_marker, named, edge_linked, in_queue, earlier_settled;
bool submitted, started, running, whole, settled;
byte blockers = 1, references = 2, ends;

/* The calling thread's worklist. */
#define WORKLIST bool claimed, unblocked; mtype outcome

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

inline run_worklist() {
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
        :: phase == PENDING && !is_marker -> submitted = true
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

/* The external event's lock is held. */
inline notify_edge() {
    if
    :: external == FAILED ->
        atomic { if :: stop == OPEN -> stop = FAILED :: else fi };
        claim_end(PENDING, stop)
    :: else
    fi;
    unblock()
}

active proctype submitter() {
    WORKLIST;
    bool behind;
    if
    :: is_marker = true
    :: blockers++;
        atomic { if :: external == OPEN -> edge_linked = true :: else -> notify_edge() fi }
    fi;
    atomic {
        behind = !earlier_settled;
        in_queue = true;
        phase = PENDING;
#if FAULT != 2 /* a failure that came during BUILDING is forgotten */
        if :: stop != OPEN -> claim_end(PENDING, stop) :: else fi
#endif
    };
    if :: !behind -> unblock() :: else fi;
    run_worklist()
}

active proctype external_setter() {
    WORKLIST;
    atomic {
        if :: external = COMPLETE :: external = FAILED fi;
        if :: edge_linked -> edge_linked = false; notify_edge() :: else fi
    };
    run_worklist()
}

active proctype earlier_command() {
    WORKLIST;
    atomic { earlier_settled = true; if :: in_queue -> unblock() :: else fi };
    run_worklist()
}

active proctype worker() {
    WORKLIST;
end:
    submitted;
    atomic {
        touch();
        if
        :: phase == PENDING -> phase = STARTED; started = true; running = stop == OPEN
        :: else
        fi;
        assert(!started || (external == COMPLETE && earlier_settled))
    };
    if
    :: running ->
        if :: whole = true :: stop != OPEN fi;
        atomic { running = false; end_if_over() };
        run_worklist()
    :: else
    fi;
    references--
}

active [2] proctype canceller() {
    WORKLIST;
    bool with_queue;
    if
    :: skip
    :: atomic { in_queue && !settled -> references++; if :: with_queue = true :: named = true fi };
        atomic {
            if
#if FAULT != 4 /* a marker is cancelled with its queue like any other command */
            :: with_queue && is_marker -> stop = CANCELLED
#endif
            :: else -> if :: phase == PENDING -> phase = CANCEL_PENDING :: else fi
            fi
        };
        claim_end(CANCEL_PENDING, CANCELLED);
        if
        :: !claimed && phase == STARTED ->
            atomic { if :: stop == OPEN -> stop = CANCELLED :: else fi; end_if_over() }
        :: else
        fi;
        run_worklist();
#if FAULT != 3 /* it does not wait for another thread that has claimed the end */
        if :: phase == ENDING && !started -> status != OPEN :: else fi;
#endif
        assert(started || status != OPEN || (with_queue && is_marker));
        references--
    fi
}

active proctype inspector() {
    timeout;
    assert(ends == 1 && settled && references == 0 && whole == (status == COMPLETE))
}
