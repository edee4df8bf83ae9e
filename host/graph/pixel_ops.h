/* What the host does to pixels around a filter, with kernels of its own, inside the filter's
 * job. Like the job's other calls, these do nothing once it has failed. */
#ifndef GRAPH_PIXEL_OPS_H
#define GRAPH_PIXEL_OPS_H

#include "plugin/job.h"

const program *pixel_ops_program(void);

/* Starts a job that is the host's alone. End it with job_finish. */
void pixel_ops_begin_job(job *j, queue *q, pool *host_memory);

/* How a filter wants its planes. */
typedef struct presentation {
    int32_t layout; /* IMF_LAYOUT_ */
    bool as_float;
} presentation;

/* `planes` as the filter wants to read them, or a place for it to write them. Either is `planes`
 * itself where that will do. */
imf_buffer pixel_ops_present(job *j, imf_buffer planes, presentation how);
imf_buffer pixel_ops_prepare(job *j, imf_buffer planes, presentation how);

/* Moves what the filter wrote, in a buffer from pixel_ops_prepare, to `planes`. */
void pixel_ops_collect(job *j, imf_buffer written, imf_buffer planes, presentation how);

/* Between sample types, keeping opaque opaque. */
void pixel_ops_convert_alpha(job *j, imf_buffer to, imf_buffer from);

/* Copy from `src` the pixels outside a rectangle; and those inside it but not in a mask. */
void pixel_ops_put_back_outside(job *j, imf_buffer dst, imf_buffer src, imf_rect bounds);
void pixel_ops_put_back_unselected(job *j, imf_buffer dst, imf_buffer src, imf_rect bounds,
                                   imf_buffer mask);

/* The display range that ImageJ gives these planes on opening them. */
display_range pixel_ops_measure_range(job *j, imf_buffer planes);

/* Finds the extremes of each of several buffers, with one wait. A failure leaves `out` as it is. */
void pixel_ops_measure_ranges(job *j, const imf_buffer *planes, int count, display_range *out);

/* Fails the job unless every sample is 0 or 255. */
void pixel_ops_require_mask(job *j, imf_buffer planes);

/* Makes `mask` 255 where a gray image is neither `zero` nor NaN, or with `invert` everywhere else.
 * Returns the bounds of those pixels, which have no width if there are none. */
imf_rect pixel_ops_select(job *j, imf_buffer mask, imf_buffer image, float zero, bool invert);

#endif
