#include "cli/signals.h"

#include "base/temporary.h"
#include "plugin/job.h"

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

static sigset_t heeded_interrupts;

/* Threads may crash together, and only the first is heard. */
static atomic_flag has_crashed = ATOMIC_FLAG_INIT;
static struct {
    char *buffer;
    size_t size;
} diversion;

static void on_interrupt(int signal)
{
    temporaries_abandon();
    _exit(128 + signal);
}

static void say(const char *text)
{
    const ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

static void tell_of_crash(const char *filter_name, const char *cause)
{
    const char *parts[] = {filter_name, ": the filter crashed: ", cause};
    if (diversion.buffer) {
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            strncat(diversion.buffer, parts[i], diversion.size - 1 - strlen(diversion.buffer));
        return;
    }
    say("imgfilter: ");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        say(parts[i]);
    say("\n");
}

static void on_crash(int signal)
{
    while (atomic_flag_test_and_set(&has_crashed))
        pause();
    temporaries_abandon();
    size_t which = 0;
    while (crashes[which].signal != signal)
        which++;

    const char *name = job_running_filter();
    if (name) {
        tell_of_crash(name, crashes[which].cause);
        _exit(error_exit_status(IMF_ERR_FILTER));
    }
    /* The fault is the host's own: die of it as usual, for the sake of a core dump. */
    sigaction(signal, &earlier_actions[which], NULL);
    raise(signal);
}

void signals_install(void)
{
    sigemptyset(&heeded_interrupts);
    for (size_t i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction inherited;
        sigaction(interrupts[i], NULL, &inherited);
        if (inherited.sa_handler == SIG_IGN) /* as under nohup */
            continue;
        sigaction(interrupts[i], &(struct sigaction){.sa_handler = on_interrupt}, NULL);
        sigaddset(&heeded_interrupts, interrupts[i]);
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

sigset_t signals_interrupts(void)
{
    return heeded_interrupts;
}

void signals_divert_crash_message(char *buffer, size_t size)
{
    diversion.buffer = buffer;
    diversion.size = size;
}
