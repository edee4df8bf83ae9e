/* Runs that begin or end in files. Reading and writing are runs of a chain that does nothing. */
#include "api/command.h"
#include "api/run.h"

static imgfilter_run *new_idle_run(imgfilter_context *context, const imgfilter_options *options,
                                   error *err)
{
    imgfilter_chain *idle = imgfilter_chain_parse(context, "use image=@input", err);
    imgfilter_run *r = idle ? imgfilter_run_new(idle, options, err) : NULL;
    imgfilter_chain_free(idle);
    if (!r)
        return NULL;
    r->options.flags &= ~(uint32_t)IMGFILTER_NO_IMAGE;
    return r;
}

const imgfilter_array *imgfilter_read(imgfilter_context *context, const char *path,
                                      const imgfilter_options *options, error *err)
{
    imgfilter_run *r = new_idle_run(context, options, err);
    const imgfilter_array *image = NULL;
    if (r && imgfilter_run_set_file(r, NULL, path, err) && imgfilter_run_execute(r, err))
        image = imgfilter_array_ref(imgfilter_run_image(r, NULL));
    imgfilter_run_free(r);
    return image;
}

static bool name_image(void *path, image_target *target, error *err)
{
    target->path = path;
    const file_format format = format_from_path(path);
    if (format == FORMAT_NONE || format == FORMAT_CSV)
        return fail(err, IMF_ERR_USAGE,
                    "%s: cannot tell the format to write; end the name in .png, .jpg or .tif",
                    target->path);
    return true;
}

bool imgfilter_write(imgfilter_context *context, const char *path, const imgfilter_array *array,
                     const imgfilter_options *options, error *err)
{
    const file_run files = {.outputs = &(file_output){.saved = path},
                            .output_count = 1,
                            .name_image = name_image,
                            .context = (void *)path};
    imgfilter_run *r = new_idle_run(context, options, err);
    if (!r)
        return false;
    r->files = &files;
    bool ok = imgfilter_run_set_array(r, NULL, array, err);
    if (ok)
        ok = imgfilter_run_execute(r, err);
    imgfilter_run_free(r);
    return ok;
}

bool command_filter_file(const imgfilter_chain *parsed, const file_run *files, report *r)
{
    imgfilter_run *commanded = imgfilter_run_new(parsed, NULL, &r->err);
    if (!commanded)
        return false;
    commanded->files = files;
    commanded->is_for_command = true;
    commanded->report = r;
    const bool ok = imgfilter_run_set_file(commanded, NULL, r->input, &r->err) &&
                    imgfilter_run_execute(commanded, NULL);
    imgfilter_run_free(commanded);
    return ok;
}
