#include "batch/progress.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_LINE = 79, BAR_CELLS = 20 };
static const double REDRAW_MS = 100;

/* Padding does the erasing, which any terminal understands. */
static void replace_line(const char *text)
{
    struct winsize window;
    const bool is_narrow = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 &&
                           window.ws_col <= WIDEST_LINE;
    const int width = is_narrow ? window.ws_col - 1 : WIDEST_LINE;
    dprintf(STDERR_FILENO, "\r%-*.*s\r", width, width, text);
}

static ssize_t write_over_bar(void *cookie, const char *text, size_t size)
{
    (void)cookie;
    replace_line("");
    return dprintf(STDERR_FILENO, "%.*s", (int)size, text) < 0 ? 0 : (ssize_t)size;
}

void progress_start(progress *p)
{
    *p = (progress){.started_ms = clock_ms()};
    if (!log_shows(LOG_NOTICE) || !isatty(STDERR_FILENO))
        return;
    FILE *erasing = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_over_bar});
    if (!erasing)
        return;
    setvbuf(erasing, NULL, _IOLBF, 0);
    p->plain_stderr = stderr;
    stderr = erasing;
}

static void append_duration(char *line, size_t size, double seconds)
{
    const long long whole = (long long)(seconds + 0.5);
    if (whole >= 3600)
        text_append(line, size, "%lld h %02lld min", whole / 3600, whole / 60 % 60);
    else if (whole >= 60)
        text_append(line, size, "%lld min %02lld s", whole / 60, whole % 60);
    else
        text_append(line, size, "%.*f s", seconds < 10, seconds);
}

static double seconds_so_far(const progress *p)
{
    return (clock_ms() - p->started_ms) / 1000;
}

static double files_a_second(const progress *p, const file_counts *t)
{
    return (double)(t->done + t->failed) / seconds_so_far(p);
}

void progress_draw(progress *p, const file_counts *t)
{
    if (!p->plain_stderr || t->total == 0 || clock_ms() < p->drawn_ms + REDRAW_MS)
        return;
    p->drawn_ms = clock_ms();

    const size_t settled = t->total - files_left(t);
    char bar[BAR_CELLS + 1] = "", line[256];
    memset(bar, '-', BAR_CELLS);
    memset(bar, '#', settled * BAR_CELLS / t->total);
    snprintf(line, sizeof line, "[%s] %zu/%zu", bar, settled, t->total);
    if (t->done + t->failed > 0) {
        text_append(line, sizeof line, ", %.1f files/s, ", files_a_second(p, t));
        append_duration(line, sizeof line, (double)files_left(t) / files_a_second(p, t));
        text_append(line, sizeof line, " left");
    }
    if (t->failed)
        text_append(line, sizeof line, ", %zu failed", t->failed);
    replace_line(line);
}

void progress_sum_up(const progress *p, const file_counts *t)
{
    char line[256];
    snprintf(line, sizeof line, "%zu of %zu %s done in ", t->done, t->total,
             t->total == 1 ? "file" : "files");
    append_duration(line, sizeof line, seconds_so_far(p));
    if (t->done)
        text_append(line, sizeof line, " (%.1f a second)", files_a_second(p, t));
    if (t->resumed)
        text_append(line, sizeof line, ", %zu skipped as finished", t->resumed);
    if (t->failed)
        text_append(line, sizeof line, ", %zu failed", t->failed);
    if (files_left(t))
        text_append(line, sizeof line, ", %zu left for --resume", files_left(t));
    log_line(p->plain_stderr || t->failed || files_left(t) ? LOG_NOTICE : LOG_VERBOSE, "%s", line);
}

void progress_end(progress *p)
{
    if (!p->plain_stderr)
        return;
    replace_line("");
    FILE *erasing = stderr;
    stderr = p->plain_stderr;
    p->plain_stderr = NULL;
    fclose(erasing);
}
