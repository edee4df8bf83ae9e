/* Finding the objects of a mask, for the plugins that work on masks. */
#ifndef PLUGINS_COMMON_LABELS_H
#define PLUGINS_COMMON_LABELS_H

#include "arrays.h"
#include "prefix_sums.h"

/* Refuses an image whose pixels, with a frame around them, cannot be numbered in an int32_t. */
imf_status check_labelling_size(const imf_job *job);

/* Masks as bits, laid out as common/bits.h says. Packing clears the pixels outside `area`. */
imf_buffer alloc_bits(const imf_job *job, int32_t planes);
imf_buffer pack_foreground(const imf_job *job, imf_buffer mask, imf_rect area);
imf_buffer pack_background(const imf_job *job, imf_buffer mask);

/* An item for each word of a mask's bits: plane by plane, or as one tall mask. */
imf_extent over_words_in(imf_buffer mask);
imf_extent over_words_of(imf_buffer bits);

typedef enum { CONNECT_SIDES, CONNECT_SIDES_AND_CORNERS } connectivity;

/* Objects, as a list of their runs. */
typedef struct labels {
    imf_buffer runs; /* pixel_run; none if the counts are 0 */
    int32_t run_count, object_count;
    imf_buffer earlier; /* of a mask, as common/labelling.h describes it; else none */
} labels;

/* Lists the runs of a mask in raster order, each as an object of its own. */
imf_status find_runs(const imf_job *job, imf_buffer bits, labels *found);

/* Lists them as connected objects, numbered in raster order of their first pixels. */
imf_status find_objects(const imf_job *job, imf_buffer bits, connectivity connect, labels *found);

/* The last step of that: numbers the sets into which the runs have been joined. */
imf_status number_objects(const imf_job *job, labels *found);

#endif
