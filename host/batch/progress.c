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

static bool is_time_to_draw(progress *p)
{
    if (clock_ms() < p->next_draw_ms)
        return false;
    p->next_draw_ms = clock_ms() + REDRAW_MS;
    p->was_drawn = true;
    return true;
}

static status_line make_bar(size_t part, size_t whole)
{
    char bar[BAR_CELLS + 1] = "";
    memset(bar, '-', BAR_CELLS);
    memset(bar, '#', part * BAR_CELLS / whole);
    status_line line;
    snprintf(line.text, sizeof line.text, "[%s]", bar);
    return line;
}

static void append_time_left(status_line *line, double seconds)
{
    text_append(line->text, sizeof line->text, ", ");
    append_duration(line, seconds);
    text_append(line->text, sizeof line->text, " left");
}

void progress_draw_files(progress *p, const file_counts *counts)
{
    if (!p->has_bar || counts->total == 0 || !is_time_to_draw(p))
        return;
    const size_t left = files_left(counts), past = counts->total - left;
    status_line line = make_bar(past, counts->total);
    text_append(line.text, sizeof line.text, " %zu/%zu", past, counts->total);
    if (counts->done + counts->failed > 0) {
        text_append(line.text, sizeof line.text, ", %.1f files/s", rate(p, counts));
        append_time_left(&line, (double)left / rate(p, counts));
    }
    append_count(&line, counts->failed, "failed");
    replace_line(line.text);
}

/* A run counts the slices of all its steps together, so only their share means much to a user. */
void progress_draw_run(void *context, int64_t done, int64_t total)
{
    progress *p = context;
    if (!p->has_bar || total <= 0 || ftrylockfile(stderr) != 0)
        return;
    done = smaller(done, total);
    if (p->run_is_complete && done < total) /* the next series, or value of a sweep, has begun */
        p->started_ms = p->completed_ms;
    p->run_is_complete = done == total;
    p->completed_ms = clock_ms();

    if (done > 0 && is_time_to_draw(p)) {
        status_line line = make_bar((size_t)done, (size_t)total);
        text_append(line.text, sizeof line.text, " %d%%", (int)(100 * done / total));
        append_time_left(&line, seconds_so_far(p) * (double)(total - done) / (double)done);
        replace_line(line.text);
    }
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
