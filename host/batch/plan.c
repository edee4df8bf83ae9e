#include "batch/plan.h"

#include "base/text.h"
#include "batch/outputs.h"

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

/* One that cannot be read would fail every input, so it stops the batch instead. */
static bool add_side_file(batch_plan *plan, const char *path, bool is_read_again, error *err)
{
    struct stat status;
    const bool is_stream =
        path_is_dash(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
    if (is_stream && is_read_again)
        return fail(err, IMF_ERR_READ, "%s: it is read for each input, so it must be a plain file",
                    path);
    if (!is_stream && access(path, R_OK) != 0)
        return fail(err, IMF_ERR_READ, "%s: cannot read: %s", path, strerror(errno));

    const char **files = reallocarray(plan->side_files, plan->side_file_count + 1, sizeof *files);
    if (!files)
        return fail_memory(err);
    plan->side_files = files;
    files[plan->side_file_count++] = path;
    return true;
}

static bool find_side_files(batch_plan *plan, error *err)
{
    named_file file;
    for (int n = 0; (file = chain_named_file(plan->options->chain, n)).path; n++)
        if (!add_side_file(plan, file.path, file.is_image, err))
            return false;
    const char *roi = plan->options->image.roi;
    return !roi || !selection_is_file(roi) || add_side_file(plan, roi, true, err);
}

static void find_root(batch_plan *plan)
{
    const char *folder = plan->options->output_folder;
    if (!folder)
        return;
    const path_text root = outputs_root(plan->options);
    const size_t length = strlen(root.text);
    const bool is_implied = strncmp(folder, root.text, length) != 0 ||
                            (strcmp(root.text, ".") == 0 && folder[1] && folder[1] != '/');
    if (!is_implied)
        text_append(plan->root.text, sizeof plan->root.text, "%s%s", root.text,
                    root.text[length - 1] == '/' ? "" : "/");
}

bool plan_make(batch_plan *plan, const batch_options *options, error *err)
{
    *plan = (batch_plan){.options = options};
    find_root(plan);
    if (!find_side_files(plan, err) || !inputs_gather(&plan->inputs, options, err))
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
    free(plan->side_files);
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

bool plan_output(const batch_plan *plan, const batch_file *file, int n, path_text *path, error *err)
{
    arena memory = {0};
    const char *made =
        outputs_path(plan->options, inputs_output_name(&plan->inputs, file), n, &memory);
    if (!made) {
        arena_free(&memory);
        return fail_memory(err);
    }
    const bool fits = snprintf(path->text, sizeof path->text, "%s", made) < PATH_MAX;
    arena_free(&memory);
    if (!fits)
        return fail(err, IMF_ERR_WRITE, "%.200s...: the path is too long", path->text);
    return true;
}

const char *plan_within_root(const batch_plan *plan, const char *output)
{
    return output + strlen(plan->root.text);
}

path_text plan_from_root(const batch_plan *plan, blob name)
{
    path_text path = plan->root;
    text_append(path.text, sizeof path.text, "%.*s", (int)name.size, name.data);
    return path;
}
