/* What a run is given beside its chain and input: its options, and where its outputs go. */
#ifndef GRAPH_RUN_OPTIONS_H
#define GRAPH_RUN_OPTIONS_H

#include "graph/frame_stream.h"
#include "graph/selection.h"
#include "graph/shared_images.h"

/* An image of the caller's, which the chain calls @NAME. */
typedef struct bound_image {
    const char *name;
    image_source *source;
    const char *path; /* of a file, if there is no source */
} bound_image;

/* Zero is the default of each. All that it points to must outlast the run. */
typedef struct run_options {
    const char *roi;            /* as --roi takes it */
    const selection *selection; /* a ready one, in place of `roi` */
    read_options read;
    const bound_image *bound;
    int bound_count;
    shared_images *shared; /* holds the files that are the same for every input */

    bool keep_slices;             /* hold all of a stack in memory, and on the GPU */
    bool one_slice_at_a_time;     /* never call a filter from several threads */
    bool caller_waits;            /* for the GPU, where the run may leave kernels running */
    int32_t most_slices_per_call; /* of the output; for testing that a filter does not care */
    double cache_bytes;           /* of the host's memory, for each step's slices that must wait */
    const char *spill_folder;     /* takes those that do not fit; without it they are made again */

    /* May be NULL. Asked while planning, for each step: the `device_saving_ns` of each sink that
     * will take its image, summed. It sets `changes_file` if a GPU would write other bytes. */
    double (*sink_saving_ns)(const void *context, int step, const image_info *image,
                             bool *changes_file);
    const void *sink_context;

    const atomic_bool *cancel;
    void (*progress)(void *context, int64_t slices_done, int64_t slices_planned);
    void *progress_context;
} run_options;

/* Takes a table's rows, in the order of their slices. Used by one thread at a time. */
typedef struct table_sink {
    /* `index` is that of the slice, from 0, in an image of this shape. */
    bool (*add_rows)(struct table_sink *sink, const imf_image *shape, int32_t index,
                     const imf_cell *cells, int64_t rows, error *err);
} table_sink;

/* The image that leaves a step, or the table that it makes. Without a sink it is computed all the
 * same, and left on its device. The caller finishes an image's sink. */
typedef struct run_output {
    int step;
    bool is_table;
    image_sink *image;
    table_sink *table;
    frame_sink *frames; /* in place of `image` */
} run_output;

#endif
