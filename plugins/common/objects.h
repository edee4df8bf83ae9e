/* Finds the connected objects of a mask. kernels/common/labelling.h has the algorithm. */
#ifndef PLUGINS_COMMON_OBJECTS_H
#define PLUGINS_COMMON_OBJECTS_H

#include "arrays.h"
#include "prefix_sums.h"

/* Refuses an image whose pixels, with a frame around them, cannot be numbered in an int32_t. */
imf_status check_labelling_size(const imf_job *job);

/* These make bits for a mask, laid out as common/bits.h says: all clear, set for its foreground
 * within `area`, or set for its background. */
imf_buffer alloc_bits(const imf_job *job, imf_buffer mask);
imf_buffer pack_foreground(const imf_job *job, imf_buffer mask, imf_rect area);
imf_buffer pack_background(const imf_job *job, imf_buffer mask);

/* Extents with an item for each word of bits. over_words_in has a plane for each of the mask's, and
 * over_words_of takes the bits as one tall mask. */
imf_extent over_words_in(imf_buffer mask);
imf_extent over_words_of(imf_buffer bits);

typedef enum { CONNECT_SIDES, CONNECT_SIDES_AND_CORNERS } connectivity;

/* Objects, as a list of their runs. */
typedef struct object_runs {
    imf_buffer runs; /* pixel_run; none if the counts are 0 */
    int32_t run_count, object_count;
    imf_buffer earlier; /* of a mask, as common/labelling.h describes it; else none */
} object_runs;

/* The extent of a kernel over lanes, which common/runs.h describes. */
imf_extent over_lanes(const imf_job *job, const object_runs *objects);

/* Lists the runs of a mask in raster order, each as an object of its own. */
imf_status find_runs(const imf_job *job, imf_buffer bits, object_runs *found);

/* Lists the runs of a mask as connected objects, numbered in raster order of their first pixels. */
imf_status find_objects(const imf_job *job, imf_buffer bits, connectivity connect,
                        object_runs *found);

/* The two halves of find_objects. The first joins the runs into sets, as common/labelling.h says,
 * and the second numbers the sets. */
imf_status find_joined_runs(const imf_job *job, imf_buffer bits, connectivity connect,
                            object_runs *found);
imf_status number_objects(const imf_job *job, object_runs *found);

/* Gives each object's pixels its value, a raw sample, unless that is 0. If dst has several planes,
 * the runs are those of a tall mask. */
imf_status paint_objects(const imf_job *job, const object_runs *objects, imf_buffer raw_values,
                         imf_buffer dst);

#endif
