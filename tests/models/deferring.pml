/* Invariant 13. Two threads each submit two inline commands in turn to a queue of their own, and may
 * or may not wait for them. Each command must run once. After deferred_wake.c and caller_runs.c.
 *
 * Queues and tasks are numbered from 1. What happens under the lock is one atomic step. */

byte queue, task, runs[5];
bool alarm_is_set;

/* By a worker or by the waiting thread. */
inline run_task(which) {
    atomic { runs[which]++; assert(runs[which] == 1) }
}

inline submit(own_queue, own_task) {
    atomic {
        if
        :: queue == 0 -> queue = own_queue; task = own_task; alarm_is_set = true
        :: queue == own_queue && task == 0 -> task = own_task
#if FAULT == 1 /* a task takes the place of another of its queue */
        :: queue == own_queue -> task = own_task
#endif
        :: run_task(own_task)
        fi;
        assert(!task || alarm_is_set)
    }
}

inline flush() {
    atomic {
        taken = task; task = 0; queue = 0;
#if FAULT != 2 /* the alarm is turned off outside the lock */
        alarm_is_set = false
    };
#else
    };
    alarm_is_set = false;
#endif
    if :: taken -> run_task(taken); taken = 0 :: else fi
}

inline take_and_run(own_task) {
#if FAULT != 3 /* a waiter takes its task without the lock */
    atomic { if :: task == own_task -> task = 0; taken = own_task :: else fi };
#else
    if :: task == own_task -> task = 0; taken = own_task :: else fi;
#endif
    if :: taken -> run_task(taken); taken = 0 :: else fi
}

active [2] proctype application() {
    byte taken, first = 2 * _pid + 1;
    submit(_pid + 1, first);
    if :: take_and_run(first) :: skip fi;
    submit(_pid + 1, first + 1);
    if :: take_and_run(first + 1); flush() :: flush() :: skip fi;
    runs[first] && runs[first + 1]
}

active proctype alarm() {
    byte taken;
end:
    do :: alarm_is_set -> flush() od
}
