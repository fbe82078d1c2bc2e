/* Invariant 10. Two workers run a command of four units. Each takes a task or splits the other's
 * range, claims chunks, and may give way and leave the rest as a task. After run_queue.c, task.c and
 * worker.c.
 *
 * What happens under a lock is one atomic step. A task is kept under its first unit. */

#define UNITS 4
#define OTHER (1 - _pid)

byte task_end[UNITS], first[2], end[2], runs[UNITS], runners, done, ends;

inline take_task(unit) {
    task_end[unit] -> from = unit; to = task_end[unit]; task_end[unit] = 0
}

active [2] proctype worker() {
    byte from, to, own_done;
end_idle:
    if
    :: atomic { take_task(0) }
    :: atomic { take_task(1) }
    :: atomic { take_task(2) }
    :: atomic { take_task(3) }
    :: atomic {
            first[OTHER] < end[OTHER] ->
            from = first[OTHER] + (end[OTHER] - first[OTHER]) / 2;
            to = end[OTHER];
#if FAULT != 1 /* a range is split without its lock */
            end[OTHER] = from
        }
#else
        };
        end[OTHER] = from
#endif
    fi;
    atomic { assert(!ends); runners++ };
    atomic { first[_pid] = from; end[_pid] = to; from = 0; to = 0 };
    do
    :: atomic { first[_pid] < end[_pid] -> from = first[_pid]; first[_pid]++ };
        atomic { runs[from]++; assert(runs[from] == 1 && !ends); own_done++; from = 0 };
        if :: skip :: break fi
    :: first[_pid] >= end[_pid] -> break
    od;
    atomic { from = first[_pid]; to = end[_pid]; first[_pid] = 0; end[_pid] = 0 };
#if FAULT != 2 /* one that gives way drops the rest */
    if :: from < to -> task_end[from] = to :: else fi;
#endif
    atomic {
        done = done + own_done;
        runners--;
#if FAULT != 3 /* the last to leave ends the command, though a task may be on its way */
        ends = ends + (runners == 0 && done == UNITS);
#else
        ends = ends + (runners == 0);
#endif
        own_done = 0; from = 0; to = 0
    };
    goto end_idle
}

init {
    task_end[0] = UNITS;
    timeout;
    assert(ends == 1 && runs[0] && runs[1] && runs[2] && runs[3])
}
