/* Reads a PNG into a device's memory: kernels or the cores inflate it, and kernels undo the row
 * filters. The file is not interlaced, and its rows hold the image's own samples. */
#ifndef CODEC_PNG_READ_DEVICE_H
#define CODEC_PNG_READ_DEVICE_H

#include "codec/png/chunks.h"
#include "device/pool.h"

/* A file's rows, with their filters not yet undone. */
typedef struct png_rows {
    const input_file *file;
    const chunk_survey *survey;
    const imf_image *shape;
    block *staged; /* all of them, inflated; or NULL */
} png_rows;

/* Returns 0 for an image that the kernels cannot take. */
double png_read_saving_ns(const imf_image *shape);

/* Inflates the rows ahead of the read. It does nothing if they are damaged or memory is short. */
void png_stage_rows(png_rows *rows, pool *host_memory);
void png_unstage_rows(png_rows *rows);

codec_outcome png_read_on_device(const png_rows *rows, const slice *into, const codec_device *on,
                                 error *err);

#endif
