/* Where slices come from and go to: a file, or memory. */
#ifndef IMAGE_STREAM_H
#define IMAGE_STREAM_H

#include "image/info.h"

/* One slice, with aligned rows. Without alpha, `alpha.data` is NULL. */
typedef struct slice {
    imf_buffer colors, alpha;
} slice;

/* The slice whose colours, and then alpha if the image has it, are the first of these planes. */
static inline slice slice_of_planes(imf_buffer planes, const imf_image *shape)
{
    slice s = {.colors = planes};
    s.colors.depth = shape->colors;
    if (image_has_alpha(shape))
        s.alpha = imf_plane(planes, shape->colors);
    return s;
}

/* Row y of a plane; alpha comes after the colours. */
static inline void *slice_row(const slice *s, int plane, int32_t y)
{
    return plane < s->colors.depth
               ? (char *)s->colors.data + plane * s->colors.stride + y * s->colors.pitch
               : (char *)s->alpha.data + y * s->alpha.pitch;
}

/* Where a codec's kernels run. */
typedef struct codec_device {
    struct queue *queue;      /* of either device */
    struct pool *host_memory; /* for the compressed bytes */
} codec_device;

typedef enum codec_outcome {
    CODEC_DONE,
    CODEC_DECLINED, /* nothing has changed, and the caller goes on with read() or write() */
    CODEC_FAILED,
} codec_outcome;

/* Used by one thread at a time, though not always the same one. Messages name the file. */
typedef struct image_source {
    image_info info;
    const char *name;
    int32_t series_count;    /* how many separate images the file holds; 0 for memory */
    const char *series_name; /* what the file calls this one, or NULL */
    const char *dialect;     /* whose kind of TIFF it is, or NULL */
    bool has_palette;        /* so its samples depend on what the palette is taken to mean */
    /* The paths of the other files that the image's planes or description come from. */
    const char *const *other_files;
    int32_t other_file_count;
    const char *first_file; /* the one of them that has the first plane; NULL if this file has */
    /* Fills `into`. A stack's slices may be read in any order and again; an image of one slice
     * is read once. */
    bool (*read)(struct image_source *source, int32_t index, const slice *into, error *err);
    void (*close)(struct image_source *source);

    /* May be NULL. Gives the samples that read() would, in the device's memory and in its queue's
     * order. It declines a damaged file, so that read() alone words the refusal. */
    codec_outcome (*read_on_device)(struct image_source *source, int32_t index, const slice *into,
                                    const codec_device *on, error *err);
    double device_saving_ns; /* the time on one core that it saves, for each slice */
    /* May be NULL, and need not be called. Does the host's share of read_on_device() beforehand,
     * so that it can overlap the start of a GPU. Any failure is left for the read to find. */
    void (*stage_for_device)(struct image_source *source, int32_t index, struct pool *host_memory);
} image_source;

/* What the filters found out about a slice. */
typedef struct slice_facts {
    display_range range;                 /* known if it should be stored */
    const display_range *channel_ranges; /* likewise, for each of several channels; or NULL */
    int palette_size; /* if not 0, the filter promises that no other colours occur */
    uint8_t palette[256][3];
} slice_facts;

/* Takes every slice in order. Threads and messages are as for a source. */
typedef struct image_sink {
    bool stores_range;
    bool (*write)(struct image_sink *sink, const slice *from, const slice_facts *facts, error *err);
    /* After the last slice. A file appears only now. */
    bool (*finish)(struct image_sink *sink, error *err);
    /* Frees the sink, and leaves no trace of it unless it finished. */
    void (*close)(struct image_sink *sink);

    /* May be NULL. Like write(), for a slice in the device's memory. */
    codec_outcome (*write_from_device)(struct image_sink *sink, const slice *from,
                                       const slice_facts *facts, const codec_device *on,
                                       error *err);
    double device_saving_ns; /* the time on one core that it saves, for each slice */
} image_sink;

#endif
