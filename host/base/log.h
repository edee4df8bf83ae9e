/* Lines for standard error. Any thread may log; control characters are shown as escapes. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/error.h"

typedef enum log_level { LOG_ERROR, LOG_NOTICE, LOG_VERBOSE } log_level;

/* Set before other threads start. The default is LOG_NOTICE. */
void log_set_level(log_level level);
bool log_shows(log_level level);

PRINTF_LIKE(2) void log_line(log_level level, const char *format, ...);

#endif
