/* libjpeg's view of an input file. Each thread that decodes needs its own. */
#ifndef CODEC_JPEG_DECOMPRESSOR_H
#define CODEC_JPEG_DECOMPRESSOR_H

#include "codec/input_file.h"
#include "codec/jpeg/errors.h"

typedef struct decompressor {
    struct jpeg_decompress_struct jpeg;
    jpeg_errors errors;
    struct jpeg_source_mgr input;
    const input_file *file;
    int64_t offset;   /* of the first byte that has not been in the buffer */
    bool ran_out;     /* of bytes, before the marker that ends the image */
    error read_error; /* of the file itself */
    uint8_t buffer[1 << 17];
} decompressor;

/* Reads up to the first scan, keeping EXIF and the profile. Refuses all but 8-bit samples. */
decompressor *decompressor_open(const input_file *file, error *err);
void decompressor_close(decompressor *d);

/* The offset of the next byte that libjpeg will read: after opening, the first of a scan's data. */
static inline int64_t decompressor_position(const decompressor *d)
{
    return d->offset - (int64_t)d->input.bytes_in_buffer;
}

/* Whoever calls libjpeg sets `errors.escape` first, and on coming back there returns this. */
bool decompressor_fail(decompressor *d, error *err);

#endif
