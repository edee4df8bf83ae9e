#include "device/cuda/slow_notice.h"

#include <errno.h>
#include <time.h>

static void *wait_and_tell(void *context)
{
    slow_notice *n = context;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 1;
    while (sem_timedwait(&n->ended, &deadline) != 0) {
        if (errno != EINTR) {
            log_set_for_thread(n->log);
            log_line(LOG_NOTICE, "%s", n->line);
            n->was_given = true;
            break;
        }
    }
    return NULL;
}

void slow_notice_begin(slow_notice *n, const char *line)
{
    *n = (slow_notice){.line = line, .log = log_of_thread()};
    sem_init(&n->ended, 0, 0);
    n->has_timer = pthread_create(&n->timer, NULL, wait_and_tell, n) == 0;
}

bool slow_notice_end(slow_notice *n)
{
    sem_post(&n->ended);
    if (n->has_timer)
        pthread_join(n->timer, NULL);
    sem_destroy(&n->ended);
    return n->was_given;
}
