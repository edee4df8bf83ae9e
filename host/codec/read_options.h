/* What the user can say about how a file is read. */
#ifndef CODEC_READ_OPTIONS_H
#define CODEC_READ_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum { DEFAULT_MAX_PIXELS = 2000000000 };

enum {
    SERIES_UNSAID = 0, /* a file of several images is refused */
    SERIES_ALL = -1,   /* opens the first; the caller goes on to the source's series_count */
};

typedef enum palette_meaning {
    PALETTE_UNSAID,
    PALETTE_COLORS,
    PALETTE_INDICES,
    PALETTE_LABELS, /* for labels or a mask: the indices, unless the palette is all gray */
} palette_meaning;

/* Zero is the default of each. */
typedef struct read_options {
    int64_t max_pixels;   /* of one slice */
    int32_t series;       /* which image of the file, from 1 */
    bool is_second_image; /* a file of one image then serves for every series */
    palette_meaning palette;
} read_options;

static inline int64_t read_max_pixels(const read_options *options)
{
    return options->max_pixels ? options->max_pixels : DEFAULT_MAX_PIXELS;
}

#endif
