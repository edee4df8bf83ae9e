/* The objects of a label image, as lists of runs in which each object's runs lie together. */
#ifndef PLUGINS_COMMON_LABEL_IMAGES_H
#define PLUGINS_COMMON_LABEL_IMAGES_H

#include "objects.h"
#include "refusals.h"

#include "common/label_runs.h"

/* Sorts the runs by object. Those of one object keep their order. */
imf_status group_runs(const imf_job *job, object_runs *objects);

/* Finds an object for each value above `zero` in gray planes of fewer than 2^31 samples. The
 * objects are numbered by ascending label, and their runs are grouped, each object's in raster
 * order. A run in plane z has z * height added to its y. `raw_labels` becomes a u32 array of each
 * object's raw sample, unless there is no object. */
imf_status find_labels(const imf_job *job, imf_buffer planes, int zero, object_runs *found,
                       imf_buffer *raw_labels);

/* Does what find_labels does for each plane by itself. The planes' objects follow each other, and
 * their runs are those of a tall mask. Returns where each plane starts, and then where the last
 * ends, in host memory; NULL on failure. */
const label_start *find_labels_of_planes(const imf_job *job, imf_buffer planes, int zero,
                                         object_runs *found, imf_buffer *raw_labels);

/* Lists the runs in raster order, each with its raw sample as its object. This is the first step of
 * find_labels. `found` starts zeroed. */
imf_status list_label_runs(const imf_job *job, imf_buffer planes, int zero, object_runs *found);

/* Refuses to number more objects than samples of `type` can tell apart. */
imf_status check_label_count(const imf_job *job, imf_type type, int64_t count);

#endif
