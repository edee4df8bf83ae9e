/* Which files this shard takes, and where their outputs go. Making a plan writes nothing. */
#ifndef BATCH_PLAN_H
#define BATCH_PLAN_H

#include "batch/inputs.h"
#include "batch/outputs.h"

typedef struct path_list {
    const char **items;
    size_t count;
} path_list;

typedef struct batch_plan {
    const batch_options *options;
    input_list inputs; /* of all the shards, each once */
    batch_outputs outputs;

    /* This shard's inputs. Elsewhere an input is known by its index among them. */
    const batch_file *const *files;
    size_t count;
    uint32_t *by_path; /* the indexes, in the order of the paths */

    /* The second images, tables and selections that results also depend on: those that are the
     * same for every input, and the templates of those that each input has its own of. */
    path_list fixed_files, companions;
} batch_plan;

/* Free the plan even after a failure. */
bool plan_make(batch_plan *plan, const batch_options *options, error *err);
void plan_free(batch_plan *plan);

/* Whether this shard has an input of exactly this path; and whether any shard has. */
bool plan_find(const batch_plan *plan, const char *path, size_t *index);
bool plan_any_shard_has(const batch_plan *plan, const char *path);

static inline path_text plan_input(const batch_plan *plan, size_t index)
{
    return batch_file_path(plan->files[index]);
}

/* Gives the path of an input's n-th file, of outputs.files_per_input. Under --series all, these
 * are the files of its first series. */
bool plan_output(const batch_plan *plan, const batch_file *file, int n, path_text *path,
                 error *err);

/* Calls `visit` with each of those paths, until it returns false. One that cannot be made from the
 * input's name is passed over, since that input will fail by itself. */
typedef bool plan_output_fn(void *context, int n, const char *path, error *err);
bool plan_each_output(const batch_plan *plan, const batch_file *file, plan_output_fn *visit,
                      void *context, error *err);

/* Records name an output without the root, so that they survive its being moved or renamed. */
const char *plan_within_root(const batch_plan *plan, const char *output);
path_text plan_from_root(const batch_plan *plan, blob name);

#endif
