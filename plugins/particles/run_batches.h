/* How the kernels of particles/sums.h share the runs out, and the records that they add them to. */
#ifndef PLUGINS_PARTICLES_RUN_BATCHES_H
#define PLUGINS_PARTICLES_RUN_BATCHES_H

#include "../common/objects.h"

#include "particles/sums.h"

/* Each item of a launch takes a batch of runs. */
int runs_in_batch(const imf_job *job);
imf_extent over_batches(const imf_job *job, const object_runs *objects);

/* All threads would queue for the record of an object that has most of the runs. So where runs are
 * many, they are added to several copies of the records. merge_copies returns the totals. */
int copies_of_records(const object_runs *objects);
imf_buffer merge_copies(const imf_job *job, const char *kernel, imf_buffer records,
                        object_range range, int copies);

#endif
