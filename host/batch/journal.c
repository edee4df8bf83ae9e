#include "batch/journal.h"

#include "base/clock.h"
#include "base/log.h"
#include "batch/child.h"
#include "batch/fingerprint.h"
#include "batch/flush.h"
#include "batch/records.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const double SYNC_INTERVAL_MS = 200;

static bool fail_to_write(const journal *j, error *err)
{
    return fail(err, error_status_from_errno(IMF_ERR_WRITE), "%s: cannot write: %s", j->name,
                strerror(errno));
}

static bool still_holds(const journal *j, size_t index, const record *r)
{
    const batch_file *file = j->plan->files[index];
    uint64_t stamp;
    error ignored;
    return r->recipe == j->recipe && (r->rows || !j->plan->options->table) &&
           fingerprint_input(r->path, &stamp, &ignored) &&
           fingerprint_add_outputs(j->plan, file, &stamp, &ignored) && stamp == r->stamp;
}

/* Copies what is worth keeping to `out`, which may be NULL. The records of files outside the plan
 * stay in their own journal, for the day when those are given again. */
static void take_over(journal *j, const char *name, bool is_own, FILE *out)
{
    record_reader reader = {.in = fopen(name, "re")};
    if (!reader.in)
        return;
    const bool is_known = record_reader_start(&reader);
    if (!is_known && j->plan->options->resume)
        log_line(LOG_NOTICE, "%s is damaged, or from a later imgfilter; its files will be redone",
                 name);
    while (is_known && record_reader_next(&reader)) {
        size_t index;
        const bool is_planned = plan_find(j->plan, reader.record.path, &index);
        const bool resumes = is_planned && j->plan->options->resume && !journal_has(j, index) &&
                             still_holds(j, index, &reader.record);
        if (resumes)
            j->offsets[index] = out ? ftello(out) : -1;
        if (out && (resumes || (is_own && !is_planned))) {
            records_put(out, &reader.record);
            j->took_over_unsynced |= ftello(reader.in) > reader.synced_end;
        }
    }
    record_reader_free(&reader);
    fclose(reader.in);
}

static bool take_over_all(journal *j, FILE *out, error *err)
{
    if (out)
        take_over(j, j->name, true, out);
    DIR *folder = j->plan->options->resume ? opendir(j->folder->path) : NULL;
    bool ok = true;
    for (const struct dirent *entry; ok && folder && (entry = readdir(folder));) {
        if (fnmatch("*.resume", entry->d_name, 0) != 0)
            continue;
        const char *name = arena_printf(&j->memory, "%s/%s", j->folder->path, entry->d_name);
        ok = name || fail_memory(err);
        if (ok && !(out && strcmp(name, j->name) == 0))
            take_over(j, name, false, out);
    }
    if (folder)
        closedir(folder);
    return ok;
}

static bool mark_synced(FILE *file, int64_t size)
{
    return records_mark_synced(fileno(file), size) && fdatasync(fileno(file)) == 0;
}

/* The new journal replaces the old only when it is worth as much after a power cut. */
static bool rewrite(journal *j, error *err)
{
    output_file fresh;
    if (!output_file_open(&fresh, j->name, &(output_options){.temporary_prefix = j->folder->prefix},
                          err))
        return false;
    records_put_header(fresh.stream);
    const int64_t header_size = ftello(fresh.stream);
    bool ok = take_over_all(j, fresh.stream, err);
    j->size = j->synced_size = ftello(fresh.stream);
    if (ok && j->size > header_size)
        ok = (fflush(fresh.stream) == 0 &&
              (!j->took_over_unsynced || syncfs(fileno(fresh.stream)) == 0) &&
              mark_synced(fresh.stream, j->size)) ||
             fail_to_write(j, err);
    ok = ok && output_file_commit(&fresh, err);
    output_file_discard(&fresh);
    return ok && ((j->file = fopen(j->name, "r+e")) || fail_to_write(j, err));
}

/* With nowhere to keep records, the journal only puts the rows in order. */
static bool open_nameless(journal *j, error *err)
{
    j->name = "a temporary file in " P_tmpdir;
    j->file = tmpfile();
    if (!j->file)
        return fail_to_write(j, err);
    records_put_header(j->file);
    j->size = ftello(j->file);
    return fflush(j->file) == 0 || fail_to_write(j, err);
}

bool journal_open(journal *j, const batch_plan *plan, const state_folder *folder, error *err)
{
    *j = (journal){.plan = plan, .folder = folder, .sync_started_ms = clock_ms()};
    j->offsets = arena_alloc(&j->memory, plan->count, sizeof *j->offsets);
    if (!j->offsets)
        return fail_memory(err);
    if (!fingerprint_recipe(plan, &j->recipe, err))
        return false;
    if (!folder->path)
        return open_nameless(j, err);
    if (!folder->prefix)
        return take_over_all(j, NULL, err);
    j->name = arena_printf(&j->memory, "%sresume", folder->prefix);
    return j->name ? rewrite(j, err) : fail_memory(err);
}

void journal_stop_syncing(journal *j)
{
    if (j->syncer)
        child_end(j->syncer);
    j->syncer = 0;
}

void journal_close(journal *j)
{
    journal_stop_syncing(j);
    if (j->file)
        fclose(j->file);
    arena_free(&j->memory);
}

/* After a failure, whose cause is in errno, forgets all that follows `size`. */
static bool fail_back_to(journal *j, int64_t size, error *err)
{
    fail_to_write(j, err);
    __fpurge(j->file);
    clearerr(j->file);
    if (ftruncate(fileno(j->file), size) == 0)
        j->size = size;
    return false;
}

bool journal_add(journal *j, size_t index, uint64_t stamp, const char *rows, size_t rows_size,
                 error *err)
{
    if (fseeko(j->file, j->size, SEEK_SET) != 0)
        return fail_to_write(j, err);
    const path_text given = plan_input(j->plan, index);
    records_put(j->file, &(record){j->recipe, stamp, given.text, rows, rows_size});
    if (ferror(j->file) || fflush(j->file) != 0)
        return fail_back_to(j, j->size, err);
    j->offsets[index] = j->size;
    j->size = ftello(j->file);
    return true;
}

/* The syncer's exit status is its errno. */
static bool collect_syncer(journal *j, int wait_flags, error *err)
{
    int status;
    if (!j->syncer || waitpid(j->syncer, &status, wait_flags) <= 0)
        return true;
    j->syncer = 0;
    if (!WIFEXITED(status))
        return true;
    errno = WEXITSTATUS(status);
    if (errno != 0)
        return fail_back_to(j, j->synced_size, err);
    j->synced_size = j->syncing_size;
    return true;
}

static bool needs_sync(const journal *j)
{
    return j->folder->prefix && j->size > j->synced_size;
}

static bool sync_now(const journal *j)
{
    return flush_outputs(j) && mark_synced(j->file, j->size);
}

bool journal_tend(journal *j, error *err)
{
    if (clock_ms() < j->sync_started_ms + SYNC_INTERVAL_MS)
        return true;
    if (!collect_syncer(j, WNOHANG, err))
        return false;
    if (j->syncer || !needs_sync(j))
        return true;

    j->sync_started_ms = clock_ms();
    j->syncing_size = j->size;
    const pid_t child = child_fork();
    if (child == 0)
        _exit(sync_now(j) ? 0 : errno);
    j->syncer = child > 0 ? child : 0; /* if not now, then next time */
    return true;
}

bool journal_sync(journal *j, error *err)
{
    return collect_syncer(j, 0, err) &&
           (!needs_sync(j) || sync_now(j) || fail_back_to(j, j->synced_size, err));
}

bool journal_put_rows(journal *j, FILE *out, error *err)
{
    record_reader reader = {.in = j->file, .end = j->size};
    bool ok = true;
    for (size_t i = 0; ok && i < j->plan->count; i++) {
        if (!journal_has(j, i))
            continue;
        errno = 0;
        ok = fseeko(j->file, j->offsets[i], SEEK_SET) == 0 && record_reader_next(&reader);
        if (ok)
            fwrite(reader.record.rows, 1, reader.record.rows_size, out);
    }
    if (!ok)
        error_set(err, error_status_from_errno(IMF_ERR_WRITE),
                  "%s: cannot read the table's rows back: %s", j->name,
                  errno ? strerror(errno) : "a record is damaged");
    record_reader_free(&reader);
    return ok;
}
