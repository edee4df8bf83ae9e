#include "batch/child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t child_fork(void)
{
    signal(SIGCHLD, SIG_DFL); /* if it was ignored, children would leave no status */
    fflush(NULL);             /* or a plugin that calls exit() would write it all again */
    const pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

static int wait_status(pid_t child)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

int child_end(pid_t child)
{
    kill(child, SIGKILL);
    return wait_status(child);
}

int child_wait(pid_t child)
{
    const int status = wait_status(child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
