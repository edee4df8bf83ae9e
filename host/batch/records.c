#include "batch/records.h"

#include "batch/boot_id.h"
#include "batch/hash.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char BEFORE_SYNCED[] = "imgfilter resume 2\nsynced ";
enum { SYNCED_DIGITS = 20, LINE_BYTES = 128 };

void records_put_header(FILE *out)
{
    fprintf(out, "%s%0*d\nboot %s\n", BEFORE_SYNCED, SYNCED_DIGITS, 0, boot_id_now().text);
}

bool records_mark_synced(int descriptor, int64_t offset)
{
    char digits[SYNCED_DIGITS + 1];
    snprintf(digits, sizeof digits, "%0*" PRId64, SYNCED_DIGITS, offset);
    return pwrite(descriptor, digits, SYNCED_DIGITS, (off_t)strlen(BEFORE_SYNCED)) == SYNCED_DIGITS;
}

void records_put(FILE *out, const record *r)
{
    fprintf(out, "%016" PRIx64 " %016" PRIx64 " %016" PRIx64 " %zu\n", r->recipe, r->stamp,
            hash_add(0, r->fields.data, r->fields.size), r->fields.size);
    fwrite(r->fields.data, 1, r->fields.size, out);
}

void record_put_field(FILE *out, const char *name, const void *value, size_t size)
{
    fprintf(out, "%s %zu\n", name, size);
    if (size)
        fwrite(value, 1, size, out);
    fputc('\n', out);
}

bool record_next_field(blob *rest, record_field *field)
{
    const uint8_t *newline = rest->size ? memchr(rest->data, '\n', rest->size) : NULL;
    if (!newline || newline - rest->data >= LINE_BYTES)
        return false;
    const size_t line_size = (size_t)(newline - rest->data) + 1;
    char line[LINE_BYTES + 1] = "";
    memcpy(line, rest->data, line_size);

    const size_t name_length = strcspn(line, " ");
    const uint64_t size = strtoull(line + name_length, NULL, 10);
    if (name_length >= sizeof field->name || size >= rest->size - line_size)
        return false;
    *field = (record_field){.value = {newline + 1, size}};
    memcpy(field->name, line, name_length);
    rest->data += line_size + size + 1;
    rest->size -= line_size + size + 1;
    return true;
}

bool record_field_is(const record_field *field, const char *name)
{
    return strcmp(field->name, name) == 0;
}

bool record_find_field(const record *r, const char *name, record_field *field)
{
    for (blob rest = r->fields; record_next_field(&rest, field);)
        if (record_field_is(field, name))
            return true;
    return false;
}

path_text record_field_path(const record_field *field)
{
    path_text path;
    const size_t size = field->value.size < sizeof path.text ? field->value.size : 0;
    memcpy(path.text, field->value.data, size);
    path.text[size] = '\0';
    return path;
}

/* Reads a line of the form "LABEL NUMBER". */
static bool read_labelled_number(FILE *in, const char *label, int64_t *number)
{
    char line[LINE_BYTES], *end;
    if (!fgets(line, sizeof line, in) || strncmp(line, label, strlen(label)) != 0)
        return false;
    *number = strtoll(line + strlen(label), &end, 10);
    return *end == '\n';
}

bool record_reader_start(record_reader *reader)
{
    int64_t version;
    char boot[LINE_BYTES];
    struct stat status;
    if (!read_labelled_number(reader->in, "imgfilter resume ", &version) || version < 1 ||
        version > RECORDS_VERSION)
        return false;
    if (!read_labelled_number(reader->in, "synced ", &reader->synced_end) ||
        !fgets(boot, sizeof boot, reader->in) || fstat(fileno(reader->in), &status) != 0)
        return false;

    reader->version = (int)version;
    reader->end = status.st_size;
    if (!boot_line_is_current(boot) && reader->synced_end < reader->end)
        reader->end = reader->synced_end;
    return true;
}

bool record_reader_fill(record_reader *reader, int64_t size)
{
    if (size < 1 || size > reader->end - ftello(reader->in))
        return false;
    if ((size_t)size > reader->capacity) {
        free(reader->buffer);
        reader->buffer = malloc((size_t)size);
        reader->capacity = reader->buffer ? (size_t)size : 0;
    }
    return reader->buffer && fread(reader->buffer, (size_t)size, 1, reader->in) == 1;
}

bool record_reader_next(record_reader *reader)
{
    char line[LINE_BYTES], *at = line;
    if (!fgets(line, sizeof line, reader->in))
        return false;
    record *r = &reader->record;
    r->recipe = strtoull(at, &at, 16);
    r->stamp = strtoull(at, &at, 16);
    const uint64_t checksum = strtoull(at, &at, 16);
    const int64_t size = strtoll(at, &at, 10);
    if (*at != '\n' || !record_reader_fill(reader, size))
        return false;
    r->fields = (blob){(const uint8_t *)reader->buffer, (size_t)size};
    return hash_add(0, r->fields.data, r->fields.size) == checksum;
}

void record_reader_free(record_reader *reader)
{
    free(reader->buffer);
}
