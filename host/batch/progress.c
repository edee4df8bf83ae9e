#include "batch/progress.h"

#include "base/clock.h"
#include "base/numbers.h"
#include "base/text.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_LINE = 79, BAR_CELLS = 20 };
static const double REDRAW_MS = 100;

typedef struct status_line {
    char text[256];
} status_line;

/* Spaces do the erasing, because any terminal understands them. */
static void replace_line(const char *text)
{
    struct winsize window;
    int width = WIDEST_LINE;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 &&
        window.ws_col <= WIDEST_LINE)
        width = window.ws_col - 1;
    fprintf(stderr, "\r%-*.*s\r", width, width, text);
    fflush(stderr);
}

static void write_over_bar(void *context, log_level level, const char *line)
{
    const progress *p = context;
    flockfile(stderr);
    if (p->was_drawn || p->is_immediate)
        replace_line("");
    p->plain->write(p->plain->context, level, line);
    funlockfile(stderr);
}

void progress_start(progress *p, double delay_ms)
{
    const double now_ms = clock_ms();
    *p = (progress){
        .started_ms = now_ms, .next_draw_ms = now_ms + delay_ms, .is_immediate = delay_ms == 0};
    if (!log_shows(LOG_NOTICE) || !isatty(STDERR_FILENO))
        return;
    p->has_bar = true;
    p->erasing = (logger){log_shows(LOG_VERBOSE) ? LOG_VERBOSE : LOG_NOTICE, write_over_bar, p};
    p->plain = log_set_default(&p->erasing);
}

static void append_duration(status_line *line, double seconds)
{
    const long long whole = (long long)(seconds + 0.5);
    if (whole >= 3600)
        text_append(line->text, sizeof line->text, "%lld h %02lld min", whole / 3600,
                    whole / 60 % 60);
    else if (whole >= 60)
        text_append(line->text, sizeof line->text, "%lld min %02lld s", whole / 60, whole % 60);
    else
        text_append(line->text, sizeof line->text, "%.*f s", seconds < 10, seconds);
}

static void append_count(status_line *line, size_t count, const char *what)
{
    if (count)
        text_append(line->text, sizeof line->text, ", %zu %s", count, what);
}

static double seconds_so_far(const progress *p)
{
    return (clock_ms() - p->started_ms) / 1000;
}

static double rate(const progress *p, const file_counts *counts)
{
    return (double)(counts->done + counts->failed) / seconds_so_far(p);
}

static void draw(progress *p, const file_counts *counts, const char *unit)
{
    if (!p->has_bar || counts->total == 0 || clock_ms() < p->next_draw_ms)
        return;
    p->next_draw_ms = clock_ms() + REDRAW_MS;

    const size_t left = files_left(counts), past = counts->total - left;
    char bar[BAR_CELLS + 1] = "";
    memset(bar, '-', BAR_CELLS);
    memset(bar, '#', past * BAR_CELLS / counts->total);
    status_line line;
    snprintf(line.text, sizeof line.text, "[%s] %zu/%zu", bar, past, counts->total);
    if (counts->done + counts->failed > 0) {
        text_append(line.text, sizeof line.text, ", %.1f %s/s, ", rate(p, counts), unit);
        append_duration(&line, (double)left / rate(p, counts));
        text_append(line.text, sizeof line.text, " left");
    }
    append_count(&line, counts->failed, "failed");
    replace_line(line.text);
    p->was_drawn = true;
}

void progress_draw_files(progress *p, const file_counts *counts)
{
    draw(p, counts, "files");
}

void progress_draw_slices(void *context, int64_t done, int64_t total)
{
    progress *p = context;
    if (!p->has_bar || ftrylockfile(stderr) != 0)
        return;
    draw(p, &(file_counts){.total = (size_t)total, .done = (size_t)smaller(done, total)}, "slices");
    funlockfile(stderr);
}

void progress_sum_up(const progress *p, const file_counts *counts)
{
    status_line line;
    snprintf(line.text, sizeof line.text, "%zu of %zu %s done in ", counts->done, counts->total,
             counts->total == 1 ? "file" : "files");
    append_duration(&line, seconds_so_far(p));
    if (counts->done)
        text_append(line.text, sizeof line.text, " (%.1f a second)", rate(p, counts));
    append_count(&line, counts->resumed, "skipped as finished");
    append_count(&line, counts->failed, "failed");
    append_count(&line, files_left(counts), "left for --resume");
    const bool is_wanted = p->has_bar || counts->failed || files_left(counts);
    log_line(is_wanted ? LOG_NOTICE : LOG_VERBOSE, "%s", line.text);
}

void progress_end(progress *p)
{
    if (!p->has_bar)
        return;
    if (p->was_drawn)
        replace_line("");
    log_set_default(p->plain);
    p->has_bar = false;
}
