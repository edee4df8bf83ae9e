#ifndef BATCH_CHILD_H
#define BATCH_CHILD_H

#include <sys/types.h>

/* Like fork(), but the child is killed when this process ends, however it ends. The child must
 * leave by _exit(). */
pid_t child_fork(void);

/* Kills a child unless it has ended, waits for it, and returns its status as waitpid() does. */
int child_end(pid_t child);

/* Waits for a child, and returns its exit status; -1 if a signal ended it. */
int child_wait(pid_t child);

#endif
