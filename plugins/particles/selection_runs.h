/* The job's selection, or its ROIs, as objects to measure. Each object's runs lie together. */
#ifndef PLUGINS_PARTICLES_SELECTION_RUNS_H
#define PLUGINS_PARTICLES_SELECTION_RUNS_H

#include "../common/objects.h"

/* Makes one object of the selection, or of the whole image. */
imf_status list_selection_runs(const imf_job *job, object_runs *found);

/* Makes an object of each of the first of `count` ROIs. ROIs may overlap, so it stops before they
 * take much more memory than the image, but always takes one. */
imf_status list_roi_runs(const imf_job *job, const imf_roi *const *rois, int32_t count,
                         object_runs *found);

/* Makes the same objects of only those pixels whose samples are not beyond the limits. */
imf_status limit_runs(const imf_job *job, const object_runs *objects, imf_buffer samples,
                      float lower, float upper, object_runs *limited);

#endif
