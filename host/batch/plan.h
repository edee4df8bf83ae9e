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

/* The path of a file's n-th output; NULL when memory runs out. */
const char *plan_output(const batch_plan *plan, const batch_file *file, int n, arena *memory);

#endif
