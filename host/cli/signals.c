#include "cli/signals.h"

#include "base/output_file.h"
#include "plugin/job.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};

static const struct {
    int signal;
    const char *cause;
} crashes[] = {{SIGSEGV, "a bad memory access"},
               {SIGBUS, "a bad memory access"},
               {SIGFPE, "an integer division by zero"},
               {SIGILL, "an illegal instruction"},
               {SIGABRT, "it called abort"}};

static struct sigaction earlier_actions[COUNT_OF(crashes)];

static void on_interrupt(int signal)
{
    output_files_abandon();
    _exit(128 + signal);
}

static void say(const char *text)
{
    const ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

static void on_crash(int signal)
{
    output_files_abandon();
    size_t which = 0;
    while (crashes[which].signal != signal)
        which++;

    const char *name = job_running_filter();
    if (name) {
        say("imgfilter: ");
        say(name);
        say(": the filter crashed: ");
        say(crashes[which].cause);
        say("\n");
        _exit(error_exit_status(IMF_ERR_FILTER));
    }
    /* The fault is the host's own: die of it as usual, for the sake of a core dump. */
    sigaction(signal, &earlier_actions[which], NULL);
    raise(signal);
}

void signals_install(void)
{
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction inherited;
        sigaction(interrupts[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) /* as under nohup */
            signal(interrupts[i], on_interrupt);
    }
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, with a reason */

    /* A stack of its own, in case the crash is that the stack ran out. */
    static char crash_stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = crash_stack, .ss_size = sizeof crash_stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i].signal,
                  &(struct sigaction){.sa_handler = on_crash, .sa_flags = SA_ONSTACK},
                  &earlier_actions[i]);
}
