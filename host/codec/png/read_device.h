/* Reads a PNG into a device's memory: the host inflates it, and kernels undo the row filters. The
 * file is not interlaced, and its rows hold the image's own samples. */
#ifndef CODEC_PNG_READ_DEVICE_H
#define CODEC_PNG_READ_DEVICE_H

#include "codec/png/chunks.h"
#include "device/pool.h"

/* Starts zeroed. */
typedef struct inflated_rows {
    bool was_tried;
    block *rows; /* NULL if the file is damaged, or memory ran out */
} inflated_rows;

/* Returns 0 for an image that the kernels cannot take. */
double png_read_saving_ns(const imf_image *shape);

/* Does nothing if it has been tried already. */
void png_inflate_rows(inflated_rows *inflated, const input_file *file, const chunk_survey *survey,
                      const imf_image *shape, pool *host_memory);

/* Declines if there are no rows. */
codec_outcome png_read_on_device(const inflated_rows *inflated, const slice *into,
                                 const codec_device *on, error *err);

void inflated_rows_free(inflated_rows *inflated);

#endif
