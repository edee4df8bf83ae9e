#include "batch/records.h"

#include "batch/fingerprint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char BEFORE_SYNCED[] = "imgfilter resume 1\nsynced ";
enum { SYNCED_DIGITS = 20, LINE_BYTES = 128 };

typedef struct boot_line {
    char text[LINE_BYTES];
    bool known;
} boot_line;

static boot_line this_boot(void)
{
    char id[64];
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    boot_line line = {.known = file && fscanf(file, "%63s", id) == 1};
    snprintf(line.text, sizeof line.text, "boot %s\n", line.known ? id : "unknown");
    if (file)
        fclose(file);
    return line;
}

void records_put_header(FILE *out)
{
    fprintf(out, "%s%0*d\n%s", BEFORE_SYNCED, SYNCED_DIGITS, 0, this_boot().text);
}

bool records_mark_synced(int descriptor, int64_t offset)
{
    char digits[SYNCED_DIGITS + 1];
    snprintf(digits, sizeof digits, "%0*" PRId64, SYNCED_DIGITS, offset);
    return pwrite(descriptor, digits, SYNCED_DIGITS, (off_t)strlen(BEFORE_SYNCED)) == SYNCED_DIGITS;
}

static uint64_t checksum(const record *r)
{
    return fingerprint_add(fingerprint_add(0, r->path, strlen(r->path)), r->rows, r->rows_size);
}

void records_put(FILE *out, const record *r)
{
    fprintf(out, "%016" PRIx64 " %016" PRIx64 " %016" PRIx64 " %zu %" PRId64 "\n%s\n", r->recipe,
            r->stamp, checksum(r), strlen(r->path), r->rows ? (int64_t)r->rows_size : -1, r->path);
    if (r->rows)
        fwrite(r->rows, 1, r->rows_size, out);
}

bool record_reader_start(record_reader *reader)
{
    char start[sizeof BEFORE_SYNCED] = "", synced[LINE_BYTES], boot[LINE_BYTES];
    struct stat status;
    if (fread(start, sizeof start - 1, 1, reader->in) != 1 || strcmp(start, BEFORE_SYNCED) != 0 ||
        !fgets(synced, sizeof synced, reader->in) || !fgets(boot, sizeof boot, reader->in) ||
        fstat(fileno(reader->in), &status) != 0)
        return false;

    const boot_line now = this_boot();
    reader->synced_end = strtoll(synced, NULL, 10);
    const bool believes_all = now.known && strcmp(boot, now.text) == 0;
    reader->end =
        believes_all || reader->synced_end > status.st_size ? status.st_size : reader->synced_end;
    return true;
}

/* The path, with a zero in place of its newline, and then the rows. */
static bool read_body(record_reader *reader, size_t path_size, size_t rows_size)
{
    const size_t size = path_size + 1 + rows_size;
    if (size > reader->capacity) {
        free(reader->buffer);
        reader->buffer = malloc(size);
        reader->capacity = reader->buffer ? size : 0;
    }
    if (!reader->buffer || fread(reader->buffer, size, 1, reader->in) != 1)
        return false;
    reader->buffer[path_size] = '\0';
    return true;
}

bool record_reader_next(record_reader *reader)
{
    char line[LINE_BYTES], *at = line;
    if (!fgets(line, sizeof line, reader->in))
        return false;
    record *r = &reader->record;
    r->recipe = strtoull(at, &at, 16);
    r->stamp = strtoull(at, &at, 16);
    const uint64_t expected = strtoull(at, &at, 16);
    const int64_t path_size = strtoll(at, &at, 10), rows_size = strtoll(at, &at, 10);

    const int64_t left = reader->end - ftello(reader->in);
    if (*at != '\n' || path_size < 1 || path_size >= left || rows_size >= left - path_size)
        return false;
    r->rows_size = rows_size < 0 ? 0 : (size_t)rows_size;
    if (!read_body(reader, (size_t)path_size, r->rows_size))
        return false;
    r->path = reader->buffer;
    r->rows = rows_size < 0 ? NULL : reader->buffer + path_size + 1;
    return checksum(r) == expected;
}

void record_reader_free(record_reader *reader)
{
    free(reader->buffer);
}
