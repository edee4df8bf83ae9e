/* What a batch calls the files that it writes for each input. */
#ifndef BATCH_OUTPUTS_H
#define BATCH_OUTPUTS_H

#include "base/paths.h"
#include "batch/batch.h"

/* None without an output folder; an image for each value of the sweep; or one table. */
int outputs_per_input(const batch_options *o);

/* The folder for each input's n-th output, and the path of that output for an input whose
 * inputs_output_name is `name`. These give NULL when memory runs out. */
const char *outputs_folder(const batch_options *o, int n, arena *memory);
const char *outputs_path(const batch_options *o, path_text name, int n, arena *memory);

/* The output folder; or, if that is named after the sweep's values, the one that holds them all. */
path_text outputs_root(const batch_options *o);

#endif
