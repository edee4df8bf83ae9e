#include "batch/lossless.h"

#include "base/log.h"
#include "base/parallel.h"
#include "batch/child.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static file_format lossless_format_of(const image_info *image)
{
    if (!image->is_mask_or_values)
        return FORMAT_NONE;
    return codec_needs_tiff(&image->shape) ? FORMAT_TIFF : FORMAT_PNG;
}

/* Returns the place of the next input, from `start` on, that is named like a JPEG. All the shards'
 * inputs count, so that all the shards come to the same names. */
static size_t find_jpeg(const input_list *inputs, size_t start)
{
    while (start < inputs->count && format_from_path(inputs->files[start]->leaf) != FORMAT_JPEG)
        start++;
    return start;
}

static bool try_input(const batch_plan *plan, const char *path, queues *q, file_format *formats,
                      error *err)
{
    run_options options = plan->options->image;
    if (options.read.series == SERIES_ALL)
        options.read.series = 1;
    image_source *source = codec_open(path, &options.read, NULL, err);
    if (!source)
        return false;
    run *r = run_open(plan->options->chain, source, q, &options, err);
    const bool is_planned = r && run_plan(r, 0, err);
    for (int i = 0; is_planned && i < plan->outputs.count; i++)
        formats[i] = lossless_format_of(run_image(r, plan->outputs.items[i].file.step));
    run_close(r);
    source->close(source);
    return is_planned;
}

/* False only for lack of memory. Any other failure is for the input's worker to meet again. */
static bool try_inputs(const batch_plan *plan, file_format *formats)
{
    static char unused_crash_message[2];
    const batch_options *o = plan->options;
    o->divert_crash_message(unused_crash_message, sizeof unused_crash_message);
    log_set_default(NULL);
    parallel_set_threads(1);

    devices cpu;
    error err;
    if (!devices_open(&cpu, &(device_options){.device = DEVICE_CPU}, &err))
        return false;
    queues q = queues_open(&cpu);
    const input_list *inputs = &plan->inputs;
    for (size_t i = find_jpeg(inputs, 0); i < inputs->count; i = find_jpeg(inputs, i + 1)) {
        const path_text path = batch_file_path(inputs->files[i]);
        struct stat status;
        alarm((unsigned)ceil(o->timeout_seconds));
        if (stat(path.text, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        if (try_input(plan, path.text, &q, formats, &err))
            return true;
        if (err.status == IMF_ERR_MEMORY)
            return false;
    }
    return true;
}

static bool may_write_jpeg_unasked(const batch_plan *plan)
{
    if (find_jpeg(&plan->inputs, 0) == plan->inputs.count)
        return false;
    for (int i = 0; i < plan->outputs.count; i++)
        if (output_has_input_format(&plan->outputs, &plan->outputs.items[i]))
            return true;
    return false;
}

bool lossless_choose_formats(batch_plan *plan, error *err)
{
    if (!may_write_jpeg_unasked(plan))
        return true;
    const size_t size = (size_t)plan->outputs.count * sizeof(file_format);
    file_format *formats =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (formats == MAP_FAILED)
        return fail_memory(err);

    const pid_t child = child_fork();
    if (child == 0)
        _exit(try_inputs(plan, formats) ? EXIT_SUCCESS : EXIT_FAILURE);
    const int status = child > 0 ? child_wait(child) : EXIT_FAILURE;
    for (int i = 0; i < plan->outputs.count; i++)
        plan->outputs.items[i].lossless_format = formats[i];
    munmap(formats, size);
    if (status == EXIT_FAILURE)
        return fail_memory(err);
    return true;
}
