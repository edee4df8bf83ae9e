/* show=overlay: the objects' outlines and numbers, in colour on an image. */
#ifndef PLUGINS_PARTICLES_OVERLAY_H
#define PLUGINS_PARTICLES_OVERLAY_H

#include "../common/objects.h"

/* Refuses an image that the job's mask cannot be drawn on. */
imf_status check_backdrop(const imf_job *job, const imf_image *backdrop);

/* Writes all of job->dst: the job's slice of `backdrop`, with its contrast stretched. */
imf_status draw_backdrop(const imf_job *job, const imf_image *backdrop);

typedef struct number_place {
    int32_t x, y; /* of the middle of the number */
} number_place;

/* Writes numbers[i] at places[i]. If `numbers` is NULL, they count from 1. */
imf_status draw_numbers(const imf_job *job, const number_place *places, const double *numbers,
                        int32_t count);

#endif
