#include "codec/tiff/directory.h"

#include <assert.h>
#include <string.h>

int field_type_bytes(field_type type)
{
    switch (type) {
    case FIELD_SHORT:
        return 2;
    case FIELD_LONG:
        return 4;
    case FIELD_RATIONAL:
    case FIELD_LONG8:
        return 8;
    default:
        return 1;
    }
}

void directory_set(tiff_directory *d, uint16_t tag, field_type type, const void *data, size_t size)
{
    int i = 0;
    while (i < d->count && d->fields[i].tag < tag)
        i++;
    const int had = i < d->count && d->fields[i].tag == tag, has = size > 0;
    assert(d->count + has - had <= (int)COUNT_OF(d->fields));
    memmove(d->fields + i + has, d->fields + i + had, (d->count - i - had) * sizeof *d->fields);
    d->count += has - had;
    if (!has)
        return;

    tiff_field *field = &d->fields[i];
    *field = (tiff_field){.tag = tag, .type = type, .size = size};
    if (size <= sizeof field->small)
        memcpy(field->small, data, size);
    else
        field->large = data;
}

void directory_set_number(tiff_directory *d, uint16_t tag, field_type type, uint64_t value)
{
    directory_set(d, tag, type, &value, field_type_bytes(type));
}

static int word_bytes(const tiff_directory *d)
{
    return d->is_big ? 8 : 4;
}

int64_t directory_table_size(const tiff_directory *d)
{
    return (d->is_big ? 8 : 2) + d->count * (4 + 2 * word_bytes(d)) + word_bytes(d);
}

/* Values start on even offsets. */
static int64_t unwritten_size(const tiff_directory *d, const tiff_field *field)
{
    const int64_t size = (int64_t)field->size;
    return size > word_bytes(d) && !field->offset ? size + size % 2 : 0;
}

int64_t directory_size(const tiff_directory *d)
{
    int64_t size = directory_table_size(d);
    for (int i = 0; i < d->count; i++)
        size += unwritten_size(d, &d->fields[i]);
    return size;
}

static void put_number(FILE *out, int size, uint64_t value)
{
    fwrite(&value, size, 1, out);
}

int64_t directory_write_file_header(const tiff_directory *d, FILE *out)
{
    const int size = 2 * word_bytes(d);
    fwrite(d->is_big ? "II+\0\10\0\0\0" : "II*\0", word_bytes(d), 1, out);
    put_number(out, word_bytes(d), size);
    return size;
}

int64_t directory_write(tiff_directory *d, FILE *out, int64_t position, int64_t next_directory)
{
    const int word = word_bytes(d);
    const int64_t first_value = position + directory_table_size(d);
    int64_t end = first_value;
    put_number(out, d->is_big ? 8 : 2, d->count);
    for (tiff_field *field = d->fields; field < d->fields + d->count; field++) {
        const int64_t unwritten = unwritten_size(d, field);
        if (unwritten)
            field->offset = end;
        end += unwritten;
        put_number(out, 2, field->tag);
        put_number(out, 2, field->type);
        put_number(out, word, field->size / field_type_bytes(field->type));
        if (field->offset)
            put_number(out, word, field->offset);
        else
            fwrite(field->small, word, 1, out);
    }
    put_number(out, word, next_directory);

    for (const tiff_field *field = d->fields; field < d->fields + d->count; field++) {
        if (field->offset < first_value)
            continue;
        fwrite(field->large ? field->large : field->small, field->size, 1, out);
        if (field->size % 2)
            fputc(0, out);
    }
    return end - position;
}
