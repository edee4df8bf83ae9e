/* The process's thread pool. Threads start with the first loop that can use them, and again in the
 * child of a fork. */
#ifndef BASE_PARALLEL_H
#define BASE_PARALLEL_H

#include <imgfilter/plugin.h>

enum { PARALLEL_MAX_THREADS = 1024 };

/* The most threads on one loop, its caller included. 0, the default, is every CPU that affinity
 * and the cgroup's quota allow. Set it while no loop is running. */
void parallel_set_threads(int count);
int parallel_threads(void);

/* While this is set, the calling thread runs its loops by itself, and parallel_threads() is 1 for
 * it. For the tasks of a loop that already keeps every core busy. Returns the setting before. */
bool parallel_work_alone(bool alone);

/* Calls `task` for 0 to count - 1 and waits. Indexes are handed out in ascending order, and the
 * caller takes its share, so a task may wait for one with a lower index, but never a higher.
 * Any thread may call this, a task too: idle threads help with the newest loop. */
void parallel_for(int64_t count, imf_task_fn *task, void *context);

/* For a task that has to wait: does a share of a loop that another task has started, and is false
 * if there is none. */
bool parallel_help(void);

#endif
