/* What the readers of all formats share: the file, the limits and the orientation. */
#ifndef CODEC_DECODER_H
#define CODEC_DECODER_H

#include "base/arena.h"
#include "codec/input_file.h"
#include "codec/read_options.h"
#include "image/stream.h"

/* The first member of each format's own state. */
typedef struct decoder {
    image_source source;
    const struct decoder_class *class;
    input_file file;
    arena memory; /* what source.info points to */
    read_options options;
    int orientation;        /* as in EXIF; anything but 2 to 8 is upright */
    bool leaves_sample_out; /* each pixel has one that is neither colour nor alpha */
    bool has_told_of_loss;
} decoder;

/* A format sees the image as stored, before it is turned upright. Its messages give the cause
 * and leave out the file's name. */
typedef struct decoder_class {
    size_t size; /* of its state, which starts zeroed */
    /* Fills in source.info and the orientation. */
    bool (*open)(decoder *, error *);
    bool (*read)(decoder *, int32_t index, const slice *into, error *);
    /* Called after a failed open too. */
    void (*release)(decoder *);
} decoder_class;

extern const decoder_class png_decoder_class, jpeg_decoder_class, tiff_decoder_class;

/* Takes over the file, even on failure. */
image_source *decoder_open(const decoder_class *class, input_file file, const char *name,
                           const read_options *options, error *err);

/* Records that the file holds `count` images, and gives the one to read, from 0. A format that
 * never holds several need not call this. */
bool decoder_pick_series(decoder *d, int32_t count, int32_t *index, error *err);

/* Refuses a slice with no pixels or too many. */
bool decoder_check_size(const decoder *d, int64_t width, int64_t height, error *err);

/* Refuses a file in which `needed` bytes, the least that its pixels could take, are not there. */
bool decoder_check_data(const decoder *d, double needed, int64_t present, error *err);

/* Copies metadata to where it lasts as long as the source. */
bool decoder_keep(decoder *d, blob *kept, const void *data, size_t size, error *err);

#endif
