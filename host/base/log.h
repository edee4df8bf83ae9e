/* Lines for the user, handed to a callback. Any thread may log. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/error.h"

typedef enum log_level { LOG_ERROR, LOG_NOTICE, LOG_VERBOSE } log_level;

/* `write` may be called on several threads at once. A line has no newline, and may hold any
 * bytes of a file's name. */
typedef struct logger {
    log_level level; /* the last that is shown */
    void (*write)(void *context, log_level level, const char *line);
    void *context;
} logger;

/* The logger of threads that have none of their own; without one, lines are dropped. It must
 * outlast its use. Returns the one before. */
const logger *log_set_default(const logger *l);

/* The calling thread's own logger, or NULL. Parallel loops and background work take their
 * caller's. Setting it returns the one before. */
const logger *log_of_thread(void);
const logger *log_set_for_thread(const logger *l);

bool log_shows(log_level level);

PRINTF_LIKE(2) void log_line(log_level level, const char *format, ...);

#endif
