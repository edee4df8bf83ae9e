#include "batch/journal.h"

#include "base/clock.h"
#include "base/log.h"
#include "batch/child.h"
#include "batch/fingerprint.h"
#include "batch/flush.h"
#include "batch/old_records.h"

#include <errno.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Syncing more often would hold up the workers. A power cut costs about this much work. */
static const double SYNC_INTERVAL_MS = 1000;

/* The copying of earlier records into a new journal. */
typedef struct takeover {
    journal *journal;
    FILE *out; /* NULL in a dry run */
    const record_reader *reader;
    bool has_unsynced;
} takeover;

static void copy_record(takeover *t, const record *r)
{
    if (!t->out)
        return;
    records_put(t->out, r);
    if (ftello(t->reader->in) > t->reader->synced_end)
        t->has_unsynced = true;
}

static void resume_from(void *context, size_t index, const record *r)
{
    takeover *t = context;
    if (journal_has(t->journal, index))
        return;
    t->journal->offsets[index] = t->out ? ftello(t->out) : -1;
    copy_record(t, r);
}

static bool still_holds(const journal *j, size_t index, const record *r)
{
    record_field rows;
    if (r->recipe != j->recipe)
        return false;
    const batch_outputs *outputs = &j->plan->outputs;
    for (int i = 0; i < outputs->count; i++)
        if (output_is_batch_table(&outputs->items[i]) &&
            !record_find_field(r, outputs->items[i].field, &rows))
            return false;
    return fingerprint_still_matches(j->plan, index, r);
}

/* The records of inputs outside the plan stay in their own journal, for the day when those inputs
 * are given again. */
static void take_over_records(takeover *t, record_reader *reader, bool is_own)
{
    const journal *j = t->journal;
    const record *r = &reader->record;
    record_field given;
    while (record_reader_next(reader) && record_find_field(r, FIELD_INPUT, &given)) {
        size_t index;
        if (!plan_find(j->plan, record_field_path(&given).text, &index)) {
            if (is_own)
                copy_record(t, r);
        } else if (j->plan->options->resume && !journal_has(j, index) && still_holds(j, index, r)) {
            resume_from(t, index, r);
        }
    }
}

static void take_over_file(takeover *t, const char *path, bool is_own)
{
    const journal *j = t->journal;
    const bool resumes = j->plan->options->resume;
    record_reader reader = {.in = fopen(path, "re")};
    if (!reader.in)
        return;
    t->reader = &reader;
    if (!record_reader_start(&reader)) {
        if (resumes)
            log_line(LOG_NOTICE,
                     "%s is damaged, or from a later imgfilter; its files will be redone", path);
    } else if (reader.version == RECORDS_VERSION) {
        take_over_records(t, &reader, is_own);
    } else if (resumes) {
        old_records_upgrade(&reader, j->plan, j->recipe, resume_from, t);
    }
    t->reader = NULL;
    record_reader_free(&reader);
    fclose(reader.in);
}

static bool take_over_other_file(void *context, const char *path, error *err)
{
    (void)err;
    takeover *t = context;
    if (strcmp(path, t->journal->name) != 0)
        take_over_file(t, path, false);
    return true;
}

static bool take_over_all(takeover *t, error *err)
{
    const journal *j = t->journal;
    take_over_file(t, j->name, true);
    if (!j->plan->options->resume)
        return true;
    return state_folder_each(j->folder, ".resume", take_over_other_file, t, err);
}

/* A file of version 1 is renamed and kept as it is. It may speak of inputs outside this plan, and
 * its modification time is part of what it says. */
static bool set_aside_version_1(journal *j, error *err)
{
    record_reader reader = {.in = fopen(j->name, "re")};
    if (!reader.in)
        return true;
    const bool is_old = record_reader_start(&reader) && reader.version == 1;
    fclose(reader.in);
    if (!is_old)
        return true;
    const char *name = arena_printf(&j->memory, "%sv1.resume", j->folder->prefix);
    if (!name)
        return fail_memory(err);
    if (rename(j->name, name) != 0)
        return state_file_fail(name, err);
    return true;
}

static bool mark_synced(FILE *file, int64_t size)
{
    if (!records_mark_synced(fileno(file), size))
        return false;
    return fdatasync(fileno(file)) == 0;
}

/* The new journal may replace the old only when it is worth as much after a power cut. */
static bool fill_new_journal(journal *j, FILE *out, error *err)
{
    records_put_header(out);
    const int64_t header_size = ftello(out);
    takeover t = {.journal = j, .out = out};
    if (!take_over_all(&t, err))
        return false;
    j->size = j->synced_size = ftello(out);
    if (j->size == header_size)
        return true;
    if (fflush(out) != 0 || (t.has_unsynced && syncfs(fileno(out)) != 0) ||
        !mark_synced(out, j->size))
        return state_file_fail(j->name, err);
    return true;
}

static bool rewrite(journal *j, error *err)
{
    output_file fresh;
    if (!set_aside_version_1(j, err) || !output_file_open(&fresh, j->name, NULL, err))
        return false;
    if (!fill_new_journal(j, fresh.stream, err)) {
        output_file_discard(&fresh);
        return false;
    }
    if (!output_file_commit(&fresh, err))
        return false;
    j->file = fopen(j->name, "r+e");
    if (!j->file)
        return state_file_fail(j->name, err);
    return true;
}

/* With nowhere to keep records, the journal only puts the rows in order. */
static bool open_nameless(journal *j, error *err)
{
    j->name = "a temporary file in " P_tmpdir;
    j->file = tmpfile();
    if (!j->file)
        return state_file_fail(j->name, err);
    records_put_header(j->file);
    j->size = ftello(j->file);
    if (fflush(j->file) != 0)
        return state_file_fail(j->name, err);
    return true;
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
    j->name = arena_printf(&j->memory, "%sresume", folder->prefix);
    if (!j->name)
        return fail_memory(err);
    if (!folder->is_locked)
        return take_over_all(&(takeover){.journal = j}, err);
    return rewrite(j, err);
}

void journal_stop_syncing(journal *j)
{
    if (j->syncer)
        child_end(j->syncer);
    j->syncer = 0;
    write_back_stop(&j->write_back);
}

void journal_close(journal *j)
{
    journal_stop_syncing(j);
    if (j->file)
        fclose(j->file);
    record_reader_free(&j->reader);
    arena_free(&j->memory);
}

/* After a failure, whose cause is in errno, forgets all that follows `size`. */
static bool fail_back_to(journal *j, int64_t size, error *err)
{
    state_file_fail(j->name, err);
    __fpurge(j->file);
    clearerr(j->file);
    if (ftruncate(fileno(j->file), size) == 0)
        j->size = size;
    return false;
}

bool journal_add(journal *j, size_t index, const record *r, error *err)
{
    if (fseeko(j->file, j->size, SEEK_SET) != 0)
        return state_file_fail(j->name, err);
    records_put(j->file, r);
    if (ferror(j->file) || fflush(j->file) != 0)
        return fail_back_to(j, j->size, err);
    j->offsets[index] = j->size;
    j->size = ftello(j->file);
    if (j->plan->options->output_folder)
        write_back_add(&j->write_back, j->plan, j->name, j->offsets[index], j->size);
    return true;
}

const record *journal_read(journal *j, size_t index, error *err)
{
    j->reader.in = j->file;
    j->reader.end = j->size;
    errno = 0;
    if (fseeko(j->file, j->offsets[index], SEEK_SET) == 0 && record_reader_next(&j->reader))
        return &j->reader.record;
    error_set(err, error_status_from_errno(IMF_ERR_WRITE), "%s: cannot read a record back: %s",
              j->name, errno ? strerror(errno) : "it is damaged");
    return NULL;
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
    return j->folder->is_locked && j->size > j->synced_size;
}

static bool sync_now(const journal *j)
{
    if (!flush_outputs(j->plan, j->name, j->synced_size, j->size))
        return false;
    return mark_synced(j->file, j->size);
}

bool journal_sync_in_background(journal *j, error *err)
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
    if (child > 0) /* otherwise the next call tries again */
        j->syncer = child;
    return true;
}

/* The last outputs are flushed while a syncer may still be waiting for those before them. */
bool journal_sync(journal *j, error *err)
{
    if (!needs_sync(j))
        return true;
    const int64_t start = j->syncer ? j->syncing_size : j->synced_size;
    const bool flushed = flush_outputs(j->plan, j->name, start, j->size);
    const int cause = errno;
    if (!collect_syncer(j, 0, err))
        return false;
    if (!flushed) {
        errno = cause;
        return fail_back_to(j, j->synced_size, err);
    }
    const bool syncer_was_killed = j->synced_size < start;
    const bool synced = syncer_was_killed ? sync_now(j) : mark_synced(j->file, j->size);
    if (!synced)
        return fail_back_to(j, j->synced_size, err);
    return true;
}
