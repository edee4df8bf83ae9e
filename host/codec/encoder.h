/* What the writers of all formats share: the file, and what to say of an image that does not fit.
 */
#ifndef CODEC_ENCODER_H
#define CODEC_ENCODER_H

#include "base/arena.h"
#include "codec/write_options.h"
#include "image/stream.h"

/* The first member of each format's own state. */
typedef struct encoder {
    image_sink sink;
    const struct encoder_class *class;
    image_info info; /* as it is to be stored: stripped if asked, and its EXIF up to date */
    write_options options;
    output_file file;
    char *stream_buffer; /* may be NULL */
    arena memory;
    int32_t slices_written;
    /* What must be done to each slice, on the host, before the format can hold it. */
    const imf_lut *lut_to_apply;
    bool divides_by_alpha;
} encoder;

typedef struct encoder_class {
    size_t size;      /* of its state, which starts zeroed */
    const char *name; /* for messages */
    /* What it holds beyond one slice of 8-bit samples. TIFF holds everything. */
    bool holds_everything, holds_16_bits, holds_alpha, holds_palette;
    int32_t max_side;
    /* Writes the next slice, and what comes before the first or after the last. False, with the
     * cause in errno, if it cannot. */
    bool (*write)(encoder *, const slice *from, const slice_facts *facts);

    /* Both may be NULL. They are as for an image_sink, and the second is called only if the first
     * is above 0. */
    double (*device_saving_ns)(const encoder *);
    codec_outcome (*write_from_device)(encoder *, const slice *from, const slice_facts *facts,
                                       const codec_device *on, error *err);
} encoder_class;

extern const encoder_class png_encoder_class, jpeg_encoder_class, tiff_encoder_class,
    ome_tiff_encoder_class;

double encoder_device_saving_ns(const encoder_class *class, const image_info *info,
                                const write_options *options);

image_sink *encoder_create(const encoder_class *class, const char *path, const image_info *info,
                           const write_options *options, error *err);

static inline bool encoder_changes_colors(const encoder *e)
{
    return e->lut_to_apply || e->divides_by_alpha;
}

bool encoder_put(encoder *e, const void *data, size_t size);

#endif
