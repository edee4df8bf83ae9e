/* One function running beside its caller. */
#ifndef BASE_BACKGROUND_H
#define BASE_BACKGROUND_H

#include "base/log.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct background {
    pthread_t thread;
    bool running;
    void (*work)(void *context);
    void *context;
    const logger *log;
} background;

/* With one thread allowed, or none to be had, the work is done before this returns. */
void background_start(background *b, void (*work)(void *context), void *context);

/* Does nothing if nothing was started. */
void background_wait(background *b);

#endif
