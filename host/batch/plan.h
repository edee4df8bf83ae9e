/* Which files this shard takes, and where their outputs go. Making a plan writes nothing. */
#ifndef BATCH_PLAN_H
#define BATCH_PLAN_H

#include "batch/inputs.h"

typedef struct batch_plan {
    const batch_options *options;
    input_list inputs; /* of all the shards, each once */

    /* This shard's. Elsewhere a file is known by its index among them. */
    const batch_file *const *files;
    size_t count;
    uint32_t *by_path; /* the indexes, in the order of the paths */

    /* Second images, tables and the selection's mask: what every result also depends on. */
    const char **side_files;
    size_t side_file_count;

    /* What every output's path starts with: the output folder and a slash, or nothing. */
    path_text root;
} batch_plan;

/* Free the plan even after a failure. */
bool plan_make(batch_plan *plan, const batch_options *options, error *err);
void plan_free(batch_plan *plan);

/* Whether this shard has a file of exactly this path. */
bool plan_find(const batch_plan *plan, const char *path, size_t *index);

static inline path_text plan_input(const batch_plan *plan, size_t index)
{
    return batch_file_path(plan->files[index]);
}

/* Gives the path of a file's n-th output. */
bool plan_output(const batch_plan *plan, const batch_file *file, int n, path_text *path,
                 error *err);

/* Records name an output without the root, so that they survive its being moved or renamed. */
const char *plan_within_root(const batch_plan *plan, const char *output);
path_text plan_from_root(const batch_plan *plan, blob name);

#endif
