#include "batch/overwrite.h"

#include "base/text.h"
#include "batch/child.h"
#include "codec/input_file.h"
#include "codec/signature.h"
#include "image/planes.h"

#include <stdlib.h>
#include <unistd.h>

enum { TRUNCATED_STATUS = 99 };

static bool starts_like_image(const char *path)
{
    input_file file;
    error ignored;
    bool is_image = false;
    if (input_file_open(&file, path, &ignored))
        is_image = signature_identify((blob){file.head, file.head_size}, &ignored) != FORMAT_NONE;
    input_file_close(&file);
    return is_image;
}

static bool read_last_slice(image_source *source, error *err)
{
    const imf_image *shape = &source->info.shape;
    imf_buffer planes =
        planes_layout(shape->type, shape->width, shape->height, image_plane_count(shape));
    planes.data = aligned_alloc(IMF_ROW_ALIGNMENT, planes_bytes(&planes));
    if (!planes.data)
        return fail_memory(err);
    const slice into = slice_of_planes(planes, shape);
    const bool ok = source->read(source, imf_slice_count(shape) - 1, &into, err);
    free(planes.data);
    return ok;
}

/* Tells an output that was cut short, as by a broken copy, from one that somebody has edited. The
 * decoder runs in a child, because it may start threads, and the supervisor has yet to fork. */
static bool is_truncated_image(const char *path)
{
    if (!starts_like_image(path))
        return false;
    const pid_t child = child_fork();
    if (child == 0) {
        error err = {IMF_OK, ""};
        image_source *source = codec_open(path, &(read_options){.series = SERIES_ALL}, NULL, &err);
        const bool is_whole = source && read_last_slice(source, &err);
        _exit(!is_whole && err.status == IMF_ERR_READ ? TRUNCATED_STATUS : EXIT_SUCCESS);
    }
    return child > 0 && child_wait(child) == TRUNCATED_STATUS;
}

static bool fail_in_the_way(const char *output, output_origin origin, error *err)
{
    const char *why = "no batch wrote it";
    if (origin == OUTPUT_OF_OTHER_INPUT)
        why = "a batch wrote it for another input";
    else if (origin != OUTPUT_UNKNOWN)
        why = "it has changed since a batch wrote it";
    return fail(err, IMF_ERR_USAGE, "%s: the output would replace this file, and %s", output, why);
}

static void add_advice(error *err)
{
    text_append(err->message, sizeof err->message, "; move it, or give --overwrite");
}

/* Only a plain file with something in it can be lost. */
static bool holds_data(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_size > 0;
}

typedef struct plan_check {
    output_log *log;
    path_text input; /* whose outputs are being checked */
    size_t in_the_way;
    error first; /* says why the first of them is */
} plan_check;

static bool check_output(void *context, int n, const char *output, error *err)
{
    (void)n;
    plan_check *check = context;
    output_log *log = check->log;
    struct stat status;
    if (!holds_data(output, &status)) {
        output_log_prune(log, output);
        return true;
    }
    const input_key key = output_log_key(log, check->input.text);
    const output_origin origin = output_log_origin(log, key, output, &status);
    if (origin == OUTPUT_OWN || (origin == OUTPUT_SHORTENED && is_truncated_image(output))) {
        output_log_prune(log, output);
        return output_log_adopt(log, key, output, &status, err);
    }
    if (!log->plan->options->overwrite && check->in_the_way++ == 0)
        fail_in_the_way(output, origin, &check->first);
    return true;
}

static path_text input_of_tables(const batch_plan *plan)
{
    const chain *c = plan->options->chain;
    struct stat status;
    if (c->file_count > 0 && stat(c->files[0], &status) == 0 && S_ISDIR(status.st_mode)) {
        path_text folder;
        snprintf(folder.text, sizeof folder.text, "%s", c->files[0]);
        return folder;
    }
    return path_folder(batch_file_path(plan->inputs.files[0]).text);
}

static bool check_outputs(plan_check *check, error *err)
{
    const batch_plan *plan = check->log->plan;
    bool ok = true;
    for (size_t i = 0; ok && i < plan->count; i++) {
        check->input = plan_input(plan, i);
        if (access(check->input.text, F_OK) == 0) /* otherwise it will fail, and write nothing */
            ok = plan_each_output(plan, plan->files[i], check_output, check, err);
    }
    check->input = input_of_tables(plan);
    for (int i = 0; ok && i < plan->outputs.count; i++) {
        const batch_output *output = &plan->outputs.items[i];
        if (output_is_batch_table(output) && output->file.saved)
            ok = check_output(check, 0, output->path, err);
    }
    return ok;
}

bool overwrite_check_plan(output_log *log, error *err)
{
    plan_check check = {.log = log};
    if (!log->plan->options->output_folder)
        return true;
    /* A first run is spared a look at each of its thousands of outputs. */
    const path_text root = outputs_root(log->plan->options);
    if (log->count == 0 && path_folder_is_empty(root.text, STATE_FOLDER_NAME))
        return true;
    if (!check_outputs(&check, err))
        return false;
    if (check.in_the_way == 0)
        return true;
    *err = check.first;
    if (check.in_the_way > 1)
        text_append(err->message, sizeof err->message, " (%zu files are in the way)",
                    check.in_the_way);
    add_advice(err);
    return false;
}

static bool guard_output(void *context, const char *path, const struct stat *status, error *err)
{
    const output_guard *guard = context;
    struct stat old;
    if (!guard->log->plan->options->overwrite && holds_data(path, &old)) {
        const output_origin origin = output_log_origin(guard->log, guard->owner, path, &old);
        if (origin != OUTPUT_OWN) {
            fail_in_the_way(path, origin, err);
            add_advice(err);
            return false;
        }
    }
    return output_log_append(guard->log, guard->owner, path, status, err);
}

output_guard overwrite_guard_for_tables(output_log *log)
{
    return (output_guard){log, output_log_key(log, input_of_tables(log->plan).text)};
}

output_options overwrite_guard_options(output_guard *guard)
{
    return (output_options){.before_commit = guard_output, .context = guard};
}
