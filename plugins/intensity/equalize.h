/* ImageJ's histogram equalization, in which each count is weighted by its square root. */
#ifndef PLUGINS_INTENSITY_EQUALIZE_H
#define PLUGINS_INTENSITY_EQUALIZE_H

#include <imgfilter/plugin.h>

/* Fills `table` from `counts`. Both have an entry for each value of `type`. */
void make_equalizing_table(const uint64_t *counts, imf_type type, void *table);

/* Maps each slice of job->src to job->dst, by the histogram of its own selection. */
imf_status equalize_each_slice(const imf_job *job);

#endif
