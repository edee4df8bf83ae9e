/* Tells the user why they are waiting, if they wait for long. */
#ifndef DEVICE_CUDA_SLOW_NOTICE_H
#define DEVICE_CUDA_SLOW_NOTICE_H

#include "base/log.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct slow_notice {
    const char *line;
    const logger *log;
    sem_t ended;
    pthread_t timer;
    bool has_timer, was_given;
} slow_notice;

/* Logs the line after a second, unless slow_notice_end comes first. The line must last until then.
 */
void slow_notice_begin(slow_notice *n, const char *line);

/* Returns whether the line was logged. */
bool slow_notice_end(slow_notice *n);

#endif
