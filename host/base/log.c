#include "base/log.h"

static const logger *_Atomic default_logger;
static _Thread_local const logger *thread_logger;

const logger *log_set_default(const logger *l)
{
    const logger *before = default_logger;
    default_logger = l;
    return before;
}

const logger *log_of_thread(void)
{
    return thread_logger;
}

const logger *log_set_for_thread(const logger *l)
{
    const logger *before = thread_logger;
    thread_logger = l;
    return before;
}

/* The logger that shows lines of this level, or NULL. */
static const logger *logger_for(log_level level)
{
    const logger *l = thread_logger ? thread_logger : default_logger;
    return l && level <= l->level ? l : NULL;
}

bool log_shows(log_level level)
{
    return logger_for(level) != NULL;
}

void log_line(log_level level, const char *format, ...)
{
    const logger *l = logger_for(level);
    if (!l)
        return;

    char line[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    l->write(l->context, level, line);
}
