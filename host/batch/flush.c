#include "batch/flush.h"

#include "batch/records.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Syncing the file system is one wait however many the files, but is also a wait for whatever
 * anybody else has written. */
enum { MOST_SYNCED_SINGLY = 500 };

typedef struct flush {
    const batch_plan *plan;
    record_reader reader;
    int64_t start;
    size_t output_count;
    path_text last_folder;
} flush;

typedef bool output_fn(flush *f, const char *path);

static bool for_each_output(flush *f, output_fn *visit)
{
    if (fseeko(f->reader.in, f->start, SEEK_SET) != 0)
        return false;
    while (ftello(f->reader.in) < f->reader.end) {
        errno = EIO; /* the cause if a record is damaged */
        if (!record_reader_next(&f->reader))
            return false;
        record_field field;
        for (blob rest = f->reader.record.fields; record_next_field(&rest, &field);)
            if (record_field_is(&field, FIELD_WROTE) &&
                !visit(f, plan_from_root(f->plan, field.value).text))
                return false;
    }
    return true;
}

static bool count_output(flush *f, const char *path)
{
    (void)path;
    f->output_count++;
    return true;
}

static int open_output(const char *path)
{
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* An output that somebody has taken away is no concern, since its stamp no longer matches. */
static bool sync_path(const char *path)
{
    const int fd = open_output(path);
    if (fd < 0)
        return errno == ENOENT;
    const int cause = fsync(fd) == 0 ? 0 : errno;
    close(fd);
    errno = cause;
    return cause == 0 || cause == EINVAL; /* not everything can be synced */
}

static bool sync_with_folder(flush *f, const char *path)
{
    if (!sync_path(path))
        return false;
    const path_text folder = path_folder(path);
    if (strcmp(folder.text, f->last_folder.text) == 0)
        return true;
    f->last_folder = folder;
    return sync_path(folder.text);
}

static bool flush_all(flush *f)
{
    if (!for_each_output(f, count_output))
        return false;
    if (f->output_count > MOST_SYNCED_SINGLY)
        return syncfs(fileno(f->reader.in)) == 0;
    return for_each_output(f, sync_with_folder);
}

static bool start_writing(flush *f, const char *path)
{
    (void)f;
    const int fd = open_output(path);
    if (fd >= 0) {
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        close(fd);
    }
    return true;
}

static bool start_writing_all(flush *f)
{
    return for_each_output(f, start_writing);
}

static bool with_records(const batch_plan *plan, const char *journal_path, int64_t start,
                         int64_t end, bool (*act)(flush *))
{
    /* The journal is opened anew, because a child shares its parent's position in a file. */
    flush f = {
        .plan = plan, .reader = {.in = fopen(journal_path, "re"), .end = end}, .start = start};
    if (!f.reader.in)
        return errno == ENOENT; /* somebody has deleted the records, and the batch can go on */
    const bool ok = act(&f);
    const int cause = errno;
    record_reader_free(&f.reader);
    fclose(f.reader.in);
    errno = cause;
    return ok;
}

bool flush_outputs(const batch_plan *plan, const char *journal_path, int64_t start, int64_t end)
{
    return !plan->options->output_folder || with_records(plan, journal_path, start, end, flush_all);
}

void flush_outputs_begin(const batch_plan *plan, const char *journal_path, int64_t start,
                         int64_t end)
{
    with_records(plan, journal_path, start, end, start_writing_all);
}
