#include "base/log.h"

#include "base/text.h"

static log_level shown_level = LOG_NOTICE;

void log_set_level(log_level level)
{
    shown_level = level;
}

bool log_shows(log_level level)
{
    return level <= shown_level;
}

void log_line(log_level level, const char *format, ...)
{
    if (!log_shows(level))
        return;

    char line[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);

    text_print(stderr, "imgfilter: %s", line);
}
