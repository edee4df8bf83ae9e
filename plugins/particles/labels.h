/* The values of a label image, and whether they are labels at all. */
#ifndef PLUGINS_PARTICLES_LABELS_H
#define PLUGINS_PARTICLES_LABELS_H

#include "../common/objects.h"

/* Returns the label that a raw sample of `image` stands for. */
double label_of(const imf_image *image, uint32_t raw);

/* Refuses the job's input if it is a picture, whose gray levels would be measured as objects.
 * `plane` is a slice of it, or a volume as one tall plane, and `area` is the part that was
 * searched. `raw_labels` is in host memory. `cure` names the steps that would make labels. */
imf_status check_is_no_picture(const imf_job *job, imf_buffer plane, imf_rect area,
                               const object_runs *found, const uint32_t *raw_labels,
                               const char *cure);

#endif
