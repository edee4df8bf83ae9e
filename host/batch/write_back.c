#include "batch/write_back.h"

#include "batch/child.h"
#include "batch/flush.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void start_child(write_back *w, const batch_plan *plan, const char *journal_path,
                        int64_t start)
{
    w->added_bytes = eventfd(0, EFD_CLOEXEC);
    if (w->added_bytes < 0)
        return;
    const pid_t child = child_fork();
    if (child == 0) {
        for (eventfd_t added; eventfd_read(w->added_bytes, &added) == 0; start += (int64_t)added)
            flush_outputs_begin(plan, journal_path, start, start + (int64_t)added);
        _exit(EXIT_FAILURE);
    }
    if (child > 0)
        w->child = child;
    else
        close(w->added_bytes);
}

void write_back_add(write_back *w, const batch_plan *plan, const char *journal_path, int64_t start,
                    int64_t end)
{
    if (!w->child)
        start_child(w, plan, journal_path, start);
    if (w->child)
        eventfd_write(w->added_bytes, (eventfd_t)(end - start));
}

void write_back_stop(write_back *w)
{
    if (!w->child)
        return;
    child_end(w->child);
    close(w->added_bytes);
    w->child = 0;
}
