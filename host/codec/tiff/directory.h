/* Writes TIFF directories, little-endian, without ever seeking. */
#ifndef CODEC_TIFF_DIRECTORY_H
#define CODEC_TIFF_DIRECTORY_H

#include "image/info.h"

#include <stdio.h>

/* The types of a field's values, with TIFF's numbers for them. */
typedef enum field_type {
    FIELD_BYTE = 1,
    FIELD_ASCII = 2,
    FIELD_SHORT = 3,
    FIELD_LONG = 4,
    FIELD_RATIONAL = 5,
    FIELD_UNDEFINED = 7,
    FIELD_LONG8 = 16,
} field_type;

typedef struct tiff_field {
    uint16_t tag;
    field_type type;
    size_t size;
    uint8_t small[8]; /* the value, if it fits */
    const void *large;
    int64_t offset; /* of the value once it is in the file, where later directories share it */
} tiff_field;

typedef struct tiff_directory {
    bool is_big; /* BigTIFF */
    int count;
    tiff_field fields[24]; /* by ascending tag */
} tiff_directory;

/* Adds a field or replaces it. More than 8 bytes of data must last until they are written. Empty
 * data removes the field. */
void directory_set(tiff_directory *d, uint16_t tag, field_type type, const void *data, size_t size);

/* Sets a field to one SHORT, LONG or LONG8. */
void directory_set_number(tiff_directory *d, uint16_t tag, field_type type, uint64_t value);

/* The type of offsets and byte counts. */
static inline field_type directory_offset_type(const tiff_directory *d)
{
    return d->is_big ? FIELD_LONG8 : FIELD_LONG;
}

int field_type_bytes(field_type type);

/* The size of the fields alone, and their size with the values that are not in the file yet. */
int64_t directory_table_size(const tiff_directory *d);
int64_t directory_size(const tiff_directory *d);

/* These return how many bytes they wrote, or would have: the caller checks the stream. */
int64_t directory_write_file_header(const tiff_directory *d, FILE *out);
int64_t directory_write(tiff_directory *d, FILE *out, int64_t position, int64_t next_directory);

#endif
