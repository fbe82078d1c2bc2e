#include "random/jobs.h"

#include "random/memory.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* A kernel takes milliseconds, and a GPU's driver a second or two to compile it. The processor's
 * time finds an endless one even on a busy machine; the clock's is for a deadlock, or an endless
 * compiler. */
enum { PROCESSOR_SECONDS = 10, CLOCK_SECONDS = 120 };

/* Written by the child, and read once it has gone. */
static struct progress {
    size_t index;
    char stage[32], problem[4096];
} *progress;

void begin_stage(const char *name)
{
    snprintf(progress->stage, sizeof progress->stage, "%s", name);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = PROCESSOR_SECONDS}, NULL);
    alarm(CLOCK_SECONDS);
}

void fail_job(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(progress->problem, sizeof progress->problem, format, arguments);
    va_end(arguments);
    _exit(1);
}

static _Noreturn void run_in_child(const struct jobs *jobs)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (; progress->index < jobs->count; progress->index++) {
        begin_stage("start");
        jobs->run(progress->index, jobs->context);
    }
    _exit(0);
}

static const char *cause_of_death(int status)
{
    if (progress->problem[0])
        return progress->problem;
    if (!WIFSIGNALED(status))
        return "the process exited";
    int signal = WTERMSIG(status);
    return signal == SIGPROF   ? "it runs for ever"
           : signal == SIGALRM ? "it hangs"
                               : strsignal(signal);
}

void run_jobs(const struct jobs *jobs)
{
    if (!progress)
        progress = map_shared(sizeof *progress);
    /* The compiler's processes end with the child. Reaping them makes their time count as ours. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    for (size_t next = 0; next < jobs->count; next = progress->index + 1) {
        *progress = (struct progress){.index = next};
        fflush(stdout);
        pid_t child = fork();
        if (child == 0)
            run_in_child(jobs);
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            err(2, "cannot run a child process");
        while (wait(NULL) > 0)
            continue;
        if (progress->index < jobs->count)
            jobs->on_failure(progress->index, jobs->context, progress->stage,
                             cause_of_death(status));
    }
}
