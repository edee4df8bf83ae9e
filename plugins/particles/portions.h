/* Measures the shapes of a list of objects. Their records take the most memory, so they are held
 * for only a portion of the objects at a time:
 *
 *     for (portion part = {0}; next_portion(job, objects, &part);)
 *         finish_portion(job, objects, source, stages, &part);
 */
#ifndef PLUGINS_PARTICLES_PORTIONS_H
#define PLUGINS_PARTICLES_PORTIONS_H

#include "particles/walks.h"
#include "values.h"

typedef struct portion {
    int32_t first, count;
    imf_buffer shape_records, detail_records; /* on the device */
    shape_sums *shapes;                       /* the same in host memory, once finished */
    object_details *details;                  /* if the stages ask for any */
} portion;

/* Releases the portion, and starts to sum the shapes of the next. Returns false after the last. */
bool next_portion(const imf_job *job, const object_runs *objects, portion *part);

/* Measures what `stages` asks for, and fills in `shapes` and `details`. If it has any of
 * STAGE_WALKS, the runs must be grouped by object. `source` gives the calibration and the values.
 */
imf_status finish_portion(const imf_job *job, const object_runs *objects,
                          const measured_image *source, uint32_t stages, portion *part);

/* Moves a finished shape from a tall mask into its own plane, and returns which that is. */
int32_t unstack_shape(const imf_job *job, shape_sums *shape);

/* Makes `values`, which has its source, cover a finished portion. A CPU holds one portion's values
 * at a time, to save memory. A GPU measures all the objects with the first. */
imf_status measure_portion_values(const imf_job *job, const object_runs *objects,
                                  const portion *part, uint32_t stages, object_values *values);

#endif
