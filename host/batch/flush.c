#include "batch/flush.h"

#include "batch/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Syncing the file system is one wait however many the files, but is also a wait for whatever
 * anybody else has written. */
enum { MOST_SYNCED_SINGLY = 500 };

typedef struct flush {
    bool waits;
    path_text last_folder;
} flush;

/* An output that somebody has taken away is no concern: its stamp no longer matches. */
static bool flush_path(const char *path, bool waits)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return errno == ENOENT;
    if (!waits)
        sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    const int cause = !waits || fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    errno = cause;
    return cause == 0 || cause == EINVAL; /* not everything can be synced */
}

static bool flush_output(flush *f, const char *path)
{
    if (!path || !flush_path(path, f->waits))
        return false;
    const path_text folder = path_folder(path);
    if (!f->waits || strcmp(folder.text, f->last_folder.text) == 0)
        return true;
    f->last_folder = folder;
    return flush_path(folder.text, true);
}

static bool is_unsynced(const journal *j, size_t index)
{
    return j->offsets[index] >= j->synced_size;
}

static bool flush_each(const journal *j, bool waits)
{
    const batch_plan *plan = j->plan;
    const int outputs = outputs_per_input(plan->options);
    flush f = {.waits = waits};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->count; i++) {
        for (int n = 0; ok && is_unsynced(j, i) && n < outputs; n++) {
            arena memory = {0};
            ok = flush_output(&f, plan_output(plan, plan->files[i], n, &memory));
            arena_free(&memory);
        }
    }
    return ok;
}

bool flush_outputs(const journal *j)
{
    size_t files = 0;
    for (size_t i = 0; i < j->plan->count; i++)
        files += is_unsynced(j, i);
    if (files * (size_t)outputs_per_input(j->plan->options) > MOST_SYNCED_SINGLY)
        return syncfs(fileno(j->file)) == 0;
    /* All the writes are started before the first wait, so that the disk takes them as a group. */
    return flush_each(j, false) && flush_each(j, true);
}
