#include "batch/conflicts.h"

#include "batch/hash.h"
#include "graph/path_template.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t make_key(const void *data, size_t size, size_t index)
{
    return hash_add(0, data, size) << 32 | index;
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

/* Returns the place of the first key that is not below this one. */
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

static bool allocate_keys(key_set *set, size_t most, error *err)
{
    if (most > UINT32_MAX)
        return fail(err, IMF_ERR_USAGE, "a batch reads or writes at most %u files", UINT32_MAX);
    set->keys = calloc(most, sizeof *set->keys);
    if (!set->keys)
        return fail_memory(err);
    return true;
}

static void sort_keys(key_set *set)
{
    qsort(set->keys, set->count, sizeof *set->keys, compare_keys);
}

/* Two outputs of one name. An output's number counts through the inputs, and within each through
 * its files. */

typedef struct name_keys {
    key_set set;
    size_t first_number; /* of the input at hand */
} name_keys;

static bool add_name(void *context, int n, const char *path, error *err)
{
    (void)err;
    name_keys *names = context;
    names->set.keys[names->set.count++] =
        make_key(path, strlen(path), names->first_number + (size_t)n);
    return true;
}

static const batch_file *input_of(const batch_plan *plan, uint64_t key)
{
    return plan->inputs.files[(uint32_t)key / (uint32_t)plan->outputs.files_per_input];
}

static bool path_of(const batch_plan *plan, uint64_t key, path_text *path, error *err)
{
    const int n = (int)((uint32_t)key % (uint32_t)plan->outputs.files_per_input);
    return plan_output(plan, input_of(plan, key), n, path, err);
}

/* An input that does not exist writes nothing. */
static bool input_exists(const batch_plan *plan, uint64_t key)
{
    return access(batch_file_path(input_of(plan, key)).text, F_OK) == 0;
}

static bool fail_same_place(const char *path, error *err)
{
    return fail(err, IMF_ERR_USAGE, "%s: two outputs would go to the same place", path);
}

static bool check_pair(const batch_plan *plan, uint64_t a, uint64_t b, error *err)
{
    path_text output, other;
    if (!path_of(plan, a, &output, err) || !path_of(plan, b, &other, err))
        return false;
    if (strcmp(output.text, other.text) != 0 || !input_exists(plan, b))
        return true;
    if (input_of(plan, a) == input_of(plan, b))
        return fail_same_place(output.text, err);
    return fail(err, IMF_ERR_USAGE, "%s and %s would both be written to %s",
                batch_file_path(input_of(plan, a)).text, batch_file_path(input_of(plan, b)).text,
                output.text);
}

static bool compare_names(const batch_plan *plan, name_keys *names, error *err)
{
    for (size_t i = 0; i < plan->inputs.count; i++) {
        names->first_number = i * (size_t)plan->outputs.files_per_input;
        if (!plan_each_output(plan, plan->inputs.files[i], add_name, names, err))
            return false;
    }
    sort_keys(&names->set);
    const uint64_t *keys = names->set.keys;
    const size_t count = names->set.count;
    for (size_t i = 0; i + 1 < count; i++) {
        if (!hashes_match(keys[i], keys[i + 1]) || !input_exists(plan, keys[i]))
            continue;
        for (size_t j = i + 1; j < count && hashes_match(keys[i], keys[j]); j++)
            if (!check_pair(plan, keys[i], keys[j], err))
                return false;
    }
    return true;
}

static bool check_names(const batch_plan *plan, error *err)
{
    const size_t count = plan->inputs.count * (size_t)plan->outputs.files_per_input;
    if (count == 0)
        return true;
    name_keys names = {0};
    if (!allocate_keys(&names.set, count, err))
        return false;
    const bool ok = compare_names(plan, &names, err);
    free(names.set.keys);
    return ok;
}

/* An output in the place of a file that is read. Those are numbered in this order: each input with
 * its companions, the fixed files, the list of inputs, and the chain's file. */

static size_t read_count(const batch_plan *plan)
{
    return plan->inputs.count * (1 + plan->companions.count) + plan->fixed_files.count + 2;
}

static path_text copy_path(const char *text)
{
    path_text path;
    snprintf(path.text, sizeof path.text, "%s", text ? text : "");
    return path;
}

/* Returns an empty path for a file that there is not. */
static path_text read_path(const batch_plan *plan, size_t number)
{
    const size_t per_input = 1 + plan->companions.count;
    if (number < plan->inputs.count * per_input) {
        path_text path = batch_file_path(plan->inputs.files[number / per_input]);
        if (number % per_input > 0) {
            const char *pattern = plan->companions.items[number % per_input - 1];
            arena memory = {0};
            error ignored;
            path = copy_path(path_template_fill(pattern, path.text, &memory, &ignored));
            arena_free(&memory);
        }
        return path;
    }
    number -= plan->inputs.count * per_input;
    if (number < plan->fixed_files.count)
        return copy_path(plan->fixed_files.items[number]);
    if (number == plan->fixed_files.count)
        return copy_path(plan->options->list_file);
    return copy_path(plan->options->chain->file);
}

static bool identify(const char *path, file_identity *identity)
{
    struct stat status;
    if (path_is_dash(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *identity = file_identity_of(&status);
    return true;
}

static bool index_read_files(conflicts *c, error *err)
{
    if (c->read.keys)
        return true;
    if (!allocate_keys(&c->read, read_count(c->plan), err))
        return false;
    file_identity identity;
    for (size_t i = 0; i < read_count(c->plan); i++)
        if (identify(read_path(c->plan, i).text, &identity))
            c->read.keys[c->read.count++] = make_key(&identity, sizeof identity, i);
    sort_keys(&c->read);
    return true;
}

static bool check_is_not_read(conflicts *c, const char *output, error *err)
{
    file_identity target, other;
    if (!identify(output, &target))
        return true;
    if (!index_read_files(c, err))
        return false;

    const key_set *read = &c->read;
    const uint64_t key = make_key(&target, sizeof target, 0);
    for (size_t i = find_key(read, key); i < read->count && hashes_match(key, read->keys[i]); i++) {
        const path_text path = read_path(c->plan, (uint32_t)read->keys[i]);
        if (identify(path.text, &other) && file_identity_compare(&target, &other) == 0)
            return fail(err, IMF_ERR_USAGE, "%s: the output would replace the input %s", output,
                        path.text);
    }
    return true;
}

/* Compares an output with the report, and with the batch's tables from the `first` output on. */
static bool check_place(conflicts *c, const char *output, int first, error *err)
{
    const batch_outputs *outputs = &c->plan->outputs;
    if (!check_is_not_read(c, output, err))
        return false;
    for (int i = first; i < outputs->count; i++)
        if (paths_coincide(outputs->items[i].path, output))
            return fail_same_place(output, err);
    if (paths_coincide(c->plan->options->report, output))
        return fail_same_place(output, err);
    return true;
}

bool conflicts_check_output(conflicts *c, const char *output, error *err)
{
    return check_place(c, output, 0, err);
}

static bool check_planned_output(void *context, int n, const char *path, error *err)
{
    (void)n;
    return conflicts_check_output(context, path, err);
}

/* In an empty folder, an output can be in the place only of a batch's table or of the report. */
static bool check_planned_outputs(conflicts *c, error *err)
{
    const batch_plan *plan = c->plan;
    const batch_options *o = plan->options;
    bool has_table_or_report = o->report != NULL;
    for (int i = 0; i < plan->outputs.count; i++)
        has_table_or_report |= output_is_batch_table(&plan->outputs.items[i]);
    if (!has_table_or_report && o->output_folder &&
        path_folder_is_empty(outputs_root(o).text, NULL))
        return true;
    for (size_t i = 0; i < plan->count; i++)
        if (!plan_each_output(plan, plan->files[i], check_planned_output, c, err))
            return false;
    return true;
}

bool conflicts_check(conflicts *c, const batch_plan *plan, error *err)
{
    *c = (conflicts){.plan = plan};
    if (!check_names(plan, err) || !check_planned_outputs(c, err))
        return false;
    for (int i = 0; i < plan->outputs.count; i++) {
        const char *table = plan->outputs.items[i].path;
        if (table && !check_place(c, table, i + 1, err))
            return false;
    }
    if (plan->options->report && !check_is_not_read(c, plan->options->report, err))
        return false;
    /* The workers' threads must find the index ready. */
    if (outputs_first_series(plan->options))
        return index_read_files(c, err);
    return true;
}

void conflicts_free(conflicts *c)
{
    free(c->read.keys);
}
