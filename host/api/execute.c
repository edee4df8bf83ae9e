/* Executes a run: chooses its devices, and binds its images and outputs to the graph. */
#include "api/run.h"

#include "base/clock.h"
#include "base/log.h"

/* One execution, while it lasts. */
typedef struct execution {
    imgfilter_run *run;
    const given_image *input;
    const given_image *on_gpu; /* the first array that is on one, or NULL */
    file_run files;
} execution;

static bool is_on_gpu(const given_image *image)
{
    return !image->path && image->array.array.device == IMF_DEVICE_CUDA;
}

static const char *label_of(const given_image *image)
{
    return image->path ? image->path : image->array.frames.source.name;
}

static bool survey_images(execution *x, error *err)
{
    for (const given_image *image = x->run->images; image; image = image->next) {
        if (!image->name)
            x->input = image;
        if (!is_on_gpu(image))
            continue;
        if (!x->on_gpu)
            x->on_gpu = image;
        if (image->array.array.gpu != x->on_gpu->array.array.gpu)
            return fail(err, IMF_ERR_USAGE, "%s is on cuda:%d, but %s is on cuda:%d",
                        label_of(x->on_gpu), x->on_gpu->array.array.gpu, label_of(image),
                        image->array.array.gpu);
    }
    if (!x->input)
        return fail(err, IMF_ERR_USAGE, "the run has no input");
    return true;
}

/* Measurements that are redirected to an image use its calibration. The caller gives the pixel size
 * once, and means it for every array of the same size. */
static void share_calibration(array_source *second, const given_image *input)
{
    imf_image *shape = &second->frames.source.info.shape;
    const imf_image *from = &input->array.array.info.shape;
    *shape = second->array.info.shape;
    if (input->path || shape->unit || shape->width != from->width || shape->height != from->height)
        return;
    shape->unit = from->unit;
    shape->y_unit = from->y_unit;
    shape->pixel_width = from->pixel_width;
    shape->pixel_height = from->pixel_height;
    shape->origin_x = from->origin_x;
    shape->origin_y = from->origin_y;
    if (shape->pixel_depth > 0)
        return;
    shape->z_unit = from->z_unit;
    shape->pixel_depth = from->pixel_depth;
    shape->origin_z = from->origin_z;
}

static bool bind_images(execution *x, error *err)
{
    size_t count = 0;
    for (const given_image *image = x->run->images; image; image = image->next)
        count++;
    report *r = x->run->report;
    bound_image *bound = arena_alloc(&r->memory, count, sizeof *bound);
    r->input = arena_strdup(&r->memory, label_of(x->input));
    if (!bound || !r->input)
        return fail_memory(err);

    run_options *options = &x->files.options;
    options->bound = bound;
    for (given_image *image = x->run->images; image; image = image->next) {
        image_source *source = image->path ? NULL : &image->array.frames.source;
        if (image->name && source)
            share_calibration(&image->array, x->input);
        if (image->name)
            bound[options->bound_count++] = (bound_image){image->name, source, image->path};
        else if (source)
            x->files.source = source;
    }
    return true;
}

static bool results_go_to_gpu(const execution *x)
{
    return is_on_gpu(x->input) || (x->run->options.flags & IMGFILTER_TO_GPU);
}

/* With an array on a GPU, the CPU does not stand in unasked: the array would visit the host. */
static device_choice choose_device(const execution *x)
{
    const int32_t on = x->run->options.on;
    if (on == IMGFILTER_ON_CPU)
        return DEVICE_CPU;
    if (on == IMGFILTER_ON_CUDA || x->on_gpu || results_go_to_gpu(x))
        return DEVICE_CUDA;
    return x->run->workspace->devices.options.device;
}

static bool open_devices(const execution *x, error *err)
{
    imgfilter_run *r = x->run;
    const int gpu = x->on_gpu ? x->on_gpu->array.array.gpu : r->options.gpu;
    r->workspace = context_workspace(r->chain->context, gpu, err);
    r->queues = r->workspace ? workspace_borrow(r->workspace, err) : NULL;
    if (!r->queues)
        return false;
    r->queues->choice = choose_device(x);
    if (x->on_gpu || results_go_to_gpu(x))
        return workspace_follow_stream(r->queues, r->options.stream, err);
    return true;
}

static void take_options(execution *x)
{
    imgfilter_run *r = x->run;
    const imgfilter_options *o = &r->options;
    x->files.options = (run_options){
        .read = {.max_pixels = o->max_pixels, .series = o->series, .palette = o->palette},
        /* A file must not be finished after a fault, and the times in a log include the GPU's. */
        .caller_waits = !r->files && !log_shows(LOG_VERBOSE),
        .progress = o->progress,
        .progress_context = o->progress_context};
    x->files.write = (write_options){.quality = o->quality, .compression = o->compression};
}

_Static_assert((int)IMGFILTER_PALETTE_COLORS == PALETTE_COLORS &&
                   (int)IMGFILTER_PALETTE_INDICES == PALETTE_INDICES,
               "passed on as they are");
_Static_assert((int)IMGFILTER_COMPRESS_FAST == COMPRESSION_FAST &&
                   (int)IMGFILTER_COMPRESS_SMALL == COMPRESSION_SMALL &&
                   (int)IMGFILTER_COMPRESS_NONE == COMPRESSION_NONE,
               "passed on as they are");

static bool gather_results(execution *x, error *err)
{
    imgfilter_run *r = x->run;
    r->results = (run_results){.chain = &r->chain->steps,
                               .options = &r->options,
                               .input_axes = x->input->path ? NULL : &x->input->array.array.axes,
                               .device = results_go_to_gpu(x) ? IMF_DEVICE_CUDA : IMF_DEVICE_CPU,
                               .context = r->chain->context,
                               .workspace = r->workspace};
    return run_results_attach(&r->results, &x->files, err);
}

static bool execute(execution *x, error *err)
{
    imgfilter_run *r = x->run;
    if (r->files)
        x->files = *r->files;
    if (!r->is_for_command)
        take_options(x);
    x->files.options.cancel = &r->is_cancelled;
    if (r->is_cancelled)
        return fail(err, IMF_ERR_CANCELLED, "cancelled");
    if (!survey_images(x, err) || !bind_images(x, err) || !open_devices(x, err))
        return false;
    if (!r->files && !gather_results(x, err))
        return false;
    if (!file_run_execute(&x->files, r->queues, r->report))
        return false;
    return run_results_finish(&r->results, r->queues, err);
}

/* Nothing may outlast the work: neither a kernel that reads the caller's memory, nor the start of a
 * GPU, which logs. */
static void close_devices(imgfilter_run *r, bool ok)
{
    error later;
    if (!ok)
        queues_wait(r->queues, &later);
    workspace_return(r->workspace, r->queues);
    r->queues = NULL;
    if (r->is_for_command)
        return;
    if (r->workspace->devices.is_gpu_starting)
        devices_gpu(&r->workspace->devices, &later);
    workspace_trim(r->workspace, true);
}

static void end_work(imgfilter_run *r, bool ok, error *err)
{
    if (r->queues)
        close_devices(r, ok);
    if (!ok) {
        run_drop_results(r);
        *err = r->report->err;
    }
}

bool imgfilter_run_start(imgfilter_run *r, error *err)
{
    if (r->queues)
        imgfilter_run_wait(r, NULL);
    entry e;
    err = context_enter(r->chain->context, &e, err);
    run_drop_results(r);
    if (!r->is_for_command) {
        report_free(r->report);
        *r->report = (report){.chain = &r->chain->steps};
    }
    const bool ok = execute(&(execution){.run = r}, &r->report->err);
    if (!ok || r->files)
        end_work(r, ok, err);
    entry_end(&e);
    return ok;
}

static bool wait_for_gpu(imgfilter_run *r, error *err)
{
    const double start = clock_ms();
    if (!queues_wait(r->queues, err))
        return queues_blame_fault(r->queues, r->report->input, err);
    r->report->filter_ms += clock_ms() - start;
    return true;
}

bool imgfilter_run_wait(imgfilter_run *r, error *err)
{
    entry e;
    err = context_enter(r->chain->context, &e, err);
    const bool ok = !r->queues || wait_for_gpu(r, &r->report->err);
    end_work(r, ok, err);
    entry_end(&e);
    return ok;
}

bool imgfilter_run_execute(imgfilter_run *r, error *err)
{
    return imgfilter_run_start(r, err) && imgfilter_run_wait(r, err);
}
