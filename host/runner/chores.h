/* What the runner does to pixels around a filter, with kernels of its own, inside the filter's
 * job. Like the job's other calls, these do nothing once it has failed. */
#ifndef RUNNER_CHORES_H
#define RUNNER_CHORES_H

#include "plugin/job.h"

const program *chores_program(void);

/* How a filter wants its planes. */
typedef struct presentation {
    int32_t layout; /* IMF_LAYOUT_ */
    bool as_float;
} presentation;

/* `planes` as the filter wants to read them, or a place for it to write them. Either is `planes`
 * itself where that will do. */
imf_buffer chores_present(job *j, imf_buffer planes, presentation how);
imf_buffer chores_prepare(job *j, imf_buffer planes, presentation how);

/* Moves what the filter wrote, in a buffer from chores_prepare, to `planes`. */
void chores_collect(job *j, imf_buffer written, imf_buffer planes, presentation how);

/* Between sample types, keeping opaque opaque. */
void chores_convert_alpha(job *j, imf_buffer to, imf_buffer from);

/* Copy from `src` the pixels outside a rectangle; and those inside it but not in a mask. */
void chores_put_back_outside(job *j, imf_buffer dst, imf_buffer src, imf_rect bounds);
void chores_put_back_unselected(job *j, imf_buffer dst, imf_buffer src, imf_rect bounds,
                                imf_buffer mask);

/* The display range that ImageJ gives these planes on opening them. */
display_range chores_measure_range(job *j, imf_buffer planes);

/* Fails the job unless every sample is 0 or 255. */
void chores_require_mask(job *j, imf_buffer planes);

#endif
