#include "interrupt.h"

#include <atomic>
#include <csignal>
#include <sched.h>
#include <unistd.h>

namespace
{

struct sigaction earlier;
std::atomic<imgfilter_run *> current_run;
std::atomic<bool> interrupted;
std::atomic<int> handlers_running; /* on any thread; the run must outlive them */

void on_interrupt(int number, siginfo_t *details, void *context)
{
    handlers_running++;
    /* Python must know of the signal by the time that the run fails. */
    if (earlier.sa_flags & SA_SIGINFO)
        earlier.sa_sigaction(number, details, context);
    else
        earlier.sa_handler(number);
    interrupted = true;
    if (imgfilter_run *run = current_run)
        imgfilter_run_cancel(run);
    handlers_running--;
}

} // namespace

interrupt_scope::interrupt_scope(imgfilter_run *run)
{
    thread_local const bool is_main_thread = gettid() == getpid();
    if (!is_main_thread)
        return;
    sigaction(SIGINT, nullptr, &earlier);
    is_active = earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN;
    if (!is_active)
        return;
    interrupted = false;
    current_run = run;
    struct sigaction ours = earlier;
    ours.sa_sigaction = on_interrupt;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &ours, nullptr);
}

interrupt_scope::~interrupt_scope()
{
    if (!is_active)
        return;
    sigaction(SIGINT, &earlier, nullptr);
    current_run = nullptr;
    while (handlers_running > 0)
        sched_yield();
}

bool interrupt_scope::was_interrupted() const
{
    return is_active && interrupted;
}
