#include "batch/conflicts.h"

#include "batch/fingerprint.h"
#include "batch/outputs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Both checks sort a short key for each file, since whole names would double a batch's memory.
 * The upper half of a key is a hash and the lower the file's index; equal hashes are a reason to
 * look closer. */
typedef struct key_set {
    uint64_t *keys;
    size_t count;
} key_set;

static uint64_t make_key(const void *data, size_t size, size_t index)
{
    return fingerprint_add(0, data, size) << 32 | index;
}

static bool hashes_match(uint64_t a, uint64_t b)
{
    return a >> 32 == b >> 32;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* The place of the first key that is not below this one. */
static size_t find_key(const key_set *set, uint64_t key)
{
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (set->keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A file that does not exist writes nothing. */
static bool exists(const batch_file *file)
{
    return access(batch_file_path(file).text, F_OK) == 0;
}

static bool check_pair(const batch_plan *plan, uint32_t a, uint32_t b, error *err)
{
    const batch_file *first = plan->inputs.files[a], *second = plan->inputs.files[b];
    path_text output, other;
    if (!plan_output(plan, first, 0, &output, err) || !plan_output(plan, second, 0, &other, err))
        return false;
    if (strcmp(output.text, other.text) == 0 && exists(second))
        return fail(err, IMF_ERR_USAGE, "%s and %s would both be written to %s",
                    batch_file_path(first).text, batch_file_path(second).text, output.text);
    return true;
}

/* If the first outputs of two inputs differ, so do all of a sweep's. */
static bool check_names(const batch_plan *plan, uint64_t *keys, error *err)
{
    const size_t count = plan->inputs.count;
    for (size_t i = 0; i < count; i++) {
        path_text output;
        if (!plan_output(plan, plan->inputs.files[i], 0, &output, err))
            return false;
        keys[i] = make_key(output.text, strlen(output.text), i);
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i + 1 < count; i++) {
        if (!hashes_match(keys[i], keys[i + 1]) || !exists(plan->inputs.files[(uint32_t)keys[i]]))
            continue;
        for (size_t j = i + 1; j < count && hashes_match(keys[i], keys[j]); j++)
            if (!check_pair(plan, (uint32_t)keys[i], (uint32_t)keys[j], err))
                return false;
    }
    return true;
}

static bool identify(const char *path, file_identity *identity)
{
    struct stat status;
    if (path_is_dash(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *identity = file_identity_of(&status);
    return true;
}

static size_t read_count(const batch_plan *plan)
{
    return plan->inputs.count + plan->side_file_count + (plan->options->list_file != NULL);
}

/* Everything that the batch reads: the inputs, the side files and the list. */
static path_text read_path(const batch_plan *plan, size_t index)
{
    if (index < plan->inputs.count)
        return batch_file_path(plan->inputs.files[index]);
    index -= plan->inputs.count;
    path_text path;
    snprintf(path.text, sizeof path.text, "%s",
             index < plan->side_file_count ? plan->side_files[index] : plan->options->list_file);
    return path;
}

static void index_read_files(const batch_plan *plan, key_set *read)
{
    file_identity identity;
    for (size_t i = 0; i < read_count(plan); i++)
        if (identify(read_path(plan, i).text, &identity))
            read->keys[read->count++] = make_key(&identity, sizeof identity, i);
    qsort(read->keys, read->count, sizeof *read->keys, compare_keys);
}

/* `read` is filled only once some output turns out to exist. */
static bool check_target(const batch_plan *plan, key_set *read, const char *output, error *err)
{
    file_identity target, other;
    if (!identify(output, &target))
        return true;
    if (read->count == 0)
        index_read_files(plan, read);

    const uint64_t key = make_key(&target, sizeof target, 0);
    for (size_t i = find_key(read, key); i < read->count && hashes_match(key, read->keys[i]); i++) {
        const path_text path = read_path(plan, (uint32_t)read->keys[i]);
        if (identify(path.text, &other) && file_identity_compare(&target, &other) == 0)
            return fail(err, IMF_ERR_USAGE, "%s: the output would replace the input %s", output,
                        path.text);
    }
    return true;
}

static bool check_apart(const char *text_file, const char *output, error *err)
{
    return !paths_coincide(text_file, output) ||
           fail(err, IMF_ERR_USAGE, "%s: two outputs would go to the same place", text_file);
}

static bool check_outputs_of(const batch_plan *plan, const batch_file *file, key_set *read,
                             error *err)
{
    const batch_options *o = plan->options;
    for (int n = 0; n < outputs_per_input(o); n++) {
        path_text output;
        if (!plan_output(plan, file, n, &output, err) ||
            !check_target(plan, read, output.text, err))
            return false;
        if (!check_apart(o->table, output.text, err) || !check_apart(o->report, output.text, err))
            return false;
    }
    return true;
}

static bool check_targets(const batch_plan *plan, key_set *read, error *err)
{
    const batch_options *o = plan->options;
    for (size_t i = 0; i < plan->count; i++)
        if (!check_outputs_of(plan, plan->files[i], read, err))
            return false;
    return (!o->table || check_target(plan, read, o->table, err)) &&
           (!o->report ||
            (check_target(plan, read, o->report, err) && check_apart(o->table, o->report, err)));
}

bool conflicts_check(const batch_plan *plan, error *err)
{
    uint64_t *keys = calloc(read_count(plan), sizeof *keys);
    if (!keys)
        return fail_memory(err);
    const bool ok = (!plan->options->output_folder || check_names(plan, keys, err)) &&
                    check_targets(plan, &(key_set){.keys = keys}, err);
    free(keys);
    return ok;
}
