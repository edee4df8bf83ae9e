#include "batch/plan.h"

#include "base/text.h"
#include "graph/path_template.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int compare_indexes(const void *a, const void *b, void *context)
{
    const batch_file *const *files = context;
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const int order = batch_file_compare(files[first], files[second]);
    return order ? order : (first > second) - (first < second);
}

static void index_by_path(batch_plan *plan, const batch_file **files, size_t count)
{
    plan->files = files;
    plan->count = count;
    for (size_t i = 0; i < count; i++)
        plan->by_path[i] = (uint32_t)i;
    qsort_r(plan->by_path, count, sizeof *plan->by_path, compare_indexes, files);
}

/* A path that is given twice keeps its first place. */
static void drop_repeats(batch_plan *plan)
{
    input_list *list = &plan->inputs;
    index_by_path(plan, list->files, list->count);
    for (size_t i = list->count - 1; i > 0; i--) {
        const batch_file **file = &list->files[plan->by_path[i]];
        if (batch_file_compare(*file, list->files[plan->by_path[i - 1]]) == 0)
            *file = NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->files[i])
            list->files[kept++] = list->files[i];
    list->count = kept;
}

static void take_shard(batch_plan *plan)
{
    const batch_options *o = plan->options;
    input_list *list = &plan->inputs;
    size_t first = 0, end = list->count;
    if (o->shard_count) {
        inputs_sort(list->files, list->count);
        first = list->count * (size_t)o->shard_index / (size_t)o->shard_count;
        end = list->count * ((size_t)o->shard_index + 1) / (size_t)o->shard_count;
    }
    index_by_path(plan, list->files + first, end - first);
}

static bool append_path(path_list *list, const char *path, error *err)
{
    const char **items = reallocarray(list->items, list->count + 1, sizeof *items);
    if (!items)
        return fail_memory(err);
    list->items = items;
    items[list->count++] = path;
    return true;
}

/* A fixed file that cannot be read would fail every input, so it stops the batch instead. A table
 * has been read already, and so may have come through a pipe. */
static bool add_named_file(batch_plan *plan, named_file file, error *err)
{
    const char *path = file.path;
    if (path_is_template(path))
        return append_path(&plan->companions, path, err);
    struct stat status;
    const bool is_stream =
        path_is_dash(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    if (is_stream && file.is_image)
        return fail(err, IMF_ERR_READ, "%s: each worker reads it, so it must be a plain file",
                    path);
    if (!is_stream && access(path, R_OK) != 0)
        return fail(err, IMF_ERR_READ, "%s: cannot read: %s", path, strerror(errno));
    return append_path(&plan->fixed_files, path, err);
}

static bool find_named_files(batch_plan *plan, error *err)
{
    named_file file;
    for (int n = 0; (file = chain_named_file(plan->options->chain, n)).path; n++)
        if (!add_named_file(plan, file, err))
            return false;
    const char *roi = plan->options->image.roi;
    if (roi && selection_is_file(roi))
        return add_named_file(plan, (named_file){roi, true}, err);
    return true;
}

bool plan_make(batch_plan *plan, const batch_options *options, error *err)
{
    *plan = (batch_plan){.options = options};
    if (!outputs_list(&plan->outputs, options, err) || !find_named_files(plan, err) ||
        !inputs_gather(&plan->inputs, options, err))
        return false;
    plan->by_path = calloc(plan->inputs.count, sizeof *plan->by_path);
    if (!plan->by_path)
        return fail_memory(err);
    drop_repeats(plan);
    take_shard(plan);
    return true;
}

void plan_free(batch_plan *plan)
{
    free(plan->fixed_files.items);
    free(plan->companions.items);
    outputs_free(&plan->outputs);
    free(plan->by_path);
    inputs_free(&plan->inputs);
}

bool plan_find(const batch_plan *plan, const char *path, size_t *index)
{
    for (size_t low = 0, high = plan->count; low < high;) {
        const size_t middle = (low + high) / 2;
        *index = plan->by_path[middle];
        const int order = strcmp(path, plan_input(plan, *index).text);
        if (order == 0)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

static int compare_with_input(const void *path, const void *file)
{
    return strcmp(path, batch_file_path(*(const batch_file *const *)file).text);
}

bool plan_any_shard_has(const batch_plan *plan, const char *path)
{
    size_t index;
    if (!plan->options->shard_count)
        return plan_find(plan, path, &index);
    return bsearch(path, plan->inputs.files, plan->inputs.count, sizeof(batch_file *),
                   compare_with_input) != NULL;
}

bool plan_output(const batch_plan *plan, const batch_file *file, int n, path_text *path, error *err)
{
    const batch_output *output = plan->outputs.items;
    for (; n >= output->files_per_input; output++)
        n -= output->files_per_input;
    const variant v = {.sweep_index = n, .series = outputs_first_series(plan->options)};
    return outputs_name(&plan->outputs, output, inputs_output_name(&plan->inputs, file).text, v,
                        path, err);
}

bool plan_each_output(const batch_plan *plan, const batch_file *file, plan_output_fn *visit,
                      void *context, error *err)
{
    for (int n = 0; n < plan->outputs.files_per_input; n++) {
        path_text path;
        error why;
        if (plan_output(plan, file, n, &path, &why)) {
            if (!visit(context, n, path.text, err))
                return false;
        } else if (why.status == IMF_ERR_MEMORY) {
            return fail_memory(err);
        }
    }
    return true;
}

const char *plan_within_root(const batch_plan *plan, const char *output)
{
    return output + strlen(plan->outputs.root.text);
}

path_text plan_from_root(const batch_plan *plan, blob name)
{
    path_text path = plan->outputs.root;
    text_append(path.text, sizeof path.text, "%.*s", (int)name.size, name.data);
    return path;
}
