#include "batch/output_log.h"

#include "batch/boot_id.h"
#include "batch/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char HEADER[] = "imgfilter outputs 1\n", LEASE[] = "lease ";

/* A lease starts a little early, since a file's last write comes some time before its entry. */
enum { LEASE_SECONDS = 30, LEASE_LEAD_SECONDS = 5, LINE_BYTES = 128 };

typedef struct output_entry {
    uint64_t output; /* the hash of its path within the output folder */
    input_key owner;
    int64_t size;
    uint64_t status; /* the hash of its size and time */
    bool is_kept;    /* in this shard's log, when that is rewritten */
} output_entry;

typedef struct lease {
    struct lease *next;
    int64_t start, end; /* in seconds */
} lease;

static uint64_t output_key(const output_log *log, const char *output)
{
    return hash_add_line(0, plan_within_root(log->plan, output));
}

static output_entry make_entry(const output_log *log, input_key owner, const char *output,
                               const struct stat *status)
{
    return (output_entry){output_key(log, output), owner, status->st_size,
                          hash_add_status(0, status), true};
}

/* Both paths are real ones. */
static uint64_t hash_relative_path(const char *folder, const char *path)
{
    size_t length;
    while ((length = path_next_part(&folder)) && path_next_part(&path) == length &&
           strncmp(folder, path, length) == 0) {
        folder += length;
        path += length;
    }
    uint64_t hash = 0;
    for (; (length = path_next_part(&folder)); folder += length)
        hash = hash_add(hash, "../", 3);
    path_next_part(&path);
    return hash_add_line(hash, path);
}

input_key output_log_key(const output_log *log, const char *given)
{
    path_text real;
    const char *path = realpath(given, real.text) ? real.text : given;
    return (input_key){hash_add_line(0, path), hash_relative_path(log->real_root.text, path)};
}

typedef struct entry_line {
    char text[LINE_BYTES];
} entry_line;

/* Lines start with their newline, so that one cut short by a full disk does not spoil the next. */
static entry_line format_entry(const output_entry *e)
{
    entry_line line;
    snprintf(line.text, sizeof line.text,
             "\n%016" PRIx64 " %016" PRIx64 " %016" PRIx64 " %" PRId64 " %016" PRIx64, e->output,
             e->owner.absolute, e->owner.relative, e->size, e->status);
    return line;
}

static bool parse_entry(char *line, output_entry *e)
{
    e->output = strtoull(line, &line, 16);
    e->owner.absolute = strtoull(line, &line, 16);
    e->owner.relative = strtoull(line, &line, 16);
    e->size = strtoll(line, &line, 10);
    const char *last = line;
    e->status = strtoull(last, &line, 16);
    return line > last;
}

static bool add_entry(output_log *log, const output_entry *e, error *err)
{
    if (log->count == log->capacity) {
        const size_t capacity = log->capacity + log->capacity / 2 + 64;
        output_entry *entries = reallocarray(log->entries, capacity, sizeof *entries);
        if (!entries)
            return fail_memory(err);
        log->entries = entries;
        log->capacity = capacity;
    }
    log->entries[log->count++] = *e;
    return true;
}

/* Only a log's last lease counts, because taking it put the earlier entries on the disk. And it
 * counts only if the machine has stopped since, or is another one. */
static bool read_lines(output_log *log, FILE *in, bool is_own, error *err)
{
    char line[LINE_BYTES];
    if (!fgets(line, sizeof line, in) || strcmp(line, HEADER) != 0 || !fgets(line, sizeof line, in))
        return true;
    const bool may_have_lost_entries = !boot_line_is_current(line);

    lease last = {.next = log->leases};
    while (fgets(line, sizeof line, in)) {
        output_entry entry = {.is_kept = is_own};
        if (strncmp(line, LEASE, strlen(LEASE)) == 0) {
            char *at = line + strlen(LEASE);
            last.start = strtoll(at, &at, 10);
            last.end = strtoll(at, &at, 10);
        } else if (parse_entry(line, &entry) && !add_entry(log, &entry, err)) {
            return false;
        }
    }
    if (may_have_lost_entries && last.end) {
        log->leases = arena_copy(&log->memory, &last, sizeof last);
        if (!log->leases)
            return fail_memory(err);
    }
    return true;
}

static bool read_log(void *context, const char *path, error *err)
{
    output_log *log = context;
    FILE *in = fopen(path, "re");
    if (!in)
        return fail(err, error_status_from_errno(IMF_ERR_READ), "%s: cannot read: %s", path,
                    strerror(errno));
    const bool ok = read_lines(log, in, strcmp(path, log->path) == 0, err);
    fclose(in);
    return ok;
}

static int compare_entries(const void *a, const void *b)
{
    const output_entry *first = a, *second = b;
    return (first->output > second->output) - (first->output < second->output);
}

void output_log_sort(output_log *log)
{
    if (log->count > log->sorted_count)
        qsort(log->entries, log->count, sizeof *log->entries, compare_entries);
    log->sorted_count = log->count;
}

bool output_log_load(output_log *log, const batch_plan *plan, const state_folder *folder,
                     error *err)
{
    *log = (output_log){.plan = plan, .folder = folder, .lease_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!plan->options->output_folder)
        return true;
    if (!realpath(path_folder(folder->path).text, log->real_root.text))
        log->real_root.text[0] = '\0';
    log->path = arena_printf(&log->memory, "%soutputs", folder->prefix);
    if (!log->path)
        return fail_memory(err);
    if (!state_folder_each(folder, ".outputs", read_log, log, err))
        return false;
    output_log_sort(log);
    return true;
}

/* Returns the place of the first sorted entry whose output is not below this one. */
static size_t find_output(const output_log *log, uint64_t output)
{
    size_t low = 0;
    for (size_t high = log->sorted_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (log->entries[middle].output < output)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns the better of `known` and what an entry says about the file. */
static output_origin consider(output_origin known, const output_entry *e, const output_entry *file)
{
    if (e->output != file->output)
        return known;
    const bool is_same_input =
        e->owner.absolute == file->owner.absolute || e->owner.relative == file->owner.relative;
    output_origin origin = OUTPUT_UNKNOWN;
    if (e->status == file->status)
        origin = is_same_input ? OUTPUT_OWN : OUTPUT_OF_OTHER_INPUT;
    else if (is_same_input)
        origin = file->size < e->size ? OUTPUT_SHORTENED : OUTPUT_CHANGED;
    return origin > known ? origin : known;
}

/* A worker that died may have written the file in this very batch. That is rare enough for a plain
 * search of the log. */
static output_origin consider_appended(const output_log *log, output_origin origin,
                                       const output_entry *file)
{
    FILE *in = fopen(log->path, "re");
    if (!in)
        return origin;
    output_entry entry;
    for (char line[LINE_BYTES]; fgets(line, sizeof line, in);)
        if (parse_entry(line, &entry))
            origin = consider(origin, &entry, file);
    fclose(in);
    return origin;
}

output_origin output_log_origin(const output_log *log, input_key owner, const char *output,
                                const struct stat *status)
{
    const output_entry file = make_entry(log, owner, output, status);
    output_origin origin = OUTPUT_UNKNOWN;
    for (size_t i = find_output(log, file.output);
         i < log->sorted_count && log->entries[i].output == file.output; i++)
        origin = consider(origin, &log->entries[i], &file);
    if (origin != OUTPUT_OWN && log->is_started)
        origin = consider_appended(log, origin, &file);
    if (origin == OUTPUT_OF_OTHER_INPUT)
        return origin;
    for (const lease *l = log->leases; l; l = l->next)
        if (status->st_mtim.tv_sec >= l->start && status->st_mtim.tv_sec <= l->end)
            return OUTPUT_OWN;
    return origin;
}

bool output_log_adopt(output_log *log, input_key owner, const char *output,
                      const struct stat *status, error *err)
{
    const output_entry file = make_entry(log, owner, output, status);
    for (size_t i = find_output(log, file.output);
         i < log->sorted_count && log->entries[i].output == file.output; i++) {
        if (consider(OUTPUT_UNKNOWN, &log->entries[i], &file) == OUTPUT_OWN) {
            log->entries[i] = file;
            return true;
        }
    }
    return add_entry(log, &file, err);
}

void output_log_prune(output_log *log, const char *output)
{
    const uint64_t key = output_key(log, output);
    for (size_t i = find_output(log, key); i < log->sorted_count && log->entries[i].output == key;
         i++)
        log->entries[i].is_kept = false;
}

bool output_log_start(output_log *log, error *err)
{
    if (!log->path)
        return true;
    output_log_sort(log);
    output_file fresh;
    if (!output_file_open(&fresh, log->path, &(output_options){.durable = log->count > 0}, err))
        return false;
    fprintf(fresh.stream, "%sboot %s", HEADER, boot_id_now().text);
    for (size_t i = 0; i < log->count; i++)
        if (log->entries[i].is_kept)
            fputs(format_entry(&log->entries[i]).text, fresh.stream);
    if (!output_file_commit(&fresh, err))
        return false;

    log->file = open(log->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log->file < 0)
        return state_file_fail(log->path, err);
    log->is_started = true;
    return true;
}

/* One write, so that the lines of several workers do not mix. */
static bool append_line(const output_log *log, const char *line)
{
    const ssize_t size = (ssize_t)strlen(line), written = write(log->file, line, (size_t)size);
    if (written >= 0 && written < size)
        errno = ENOSPC;
    return written == size;
}

static bool append_lease(const output_log *log, int64_t start, int64_t end)
{
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "\n%s%" PRId64 " %" PRId64, LEASE, start, end);
    return append_line(log, line);
}

static bool sync_log(const output_log *log)
{
    return fdatasync(log->file) == 0 || errno == EINVAL; /* not everything can be synced */
}

/* The time is the file's own, since a file server has its own clock. */
static bool cover_with_lease(output_log *log, int64_t time)
{
    pthread_mutex_lock(&log->lease_lock);
    bool ok = true;
    if (time > log->lease_end) {
        ok = append_lease(log, time - LEASE_LEAD_SECONDS, time + LEASE_SECONDS);
        if (ok)
            ok = sync_log(log);
        if (ok)
            log->lease_end = time + LEASE_SECONDS;
    }
    pthread_mutex_unlock(&log->lease_lock);
    return ok;
}

bool output_log_append(output_log *log, input_key owner, const char *output,
                       const struct stat *status, error *err)
{
    const output_entry entry = make_entry(log, owner, output, status);
    if (!cover_with_lease(log, status->st_mtim.tv_sec) ||
        !append_line(log, format_entry(&entry).text))
        return state_file_fail(log->path, err);
    return true;
}

void output_log_close(output_log *log)
{
    if (log->is_started) {
        /* If this line is lost, the lease stays in force, which does no harm. */
        append_lease(log, 0, 0);
        close(log->file);
    }
    free(log->entries);
    arena_free(&log->memory);
}
