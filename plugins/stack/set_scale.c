/* ImageJ's ScaleDialog and ImageProperties. Only the image's description changes. */
#include "../common/calibration.h"
#include "filters.h"

#include <math.h>
#include <strings.h>

typedef struct set_scale_params {
    double pixel_width, pixel_height, pixel_depth, frame_interval;
    const char *unit;
} set_scale_params;

#define LENGTH .flags = IMF_OPTIONAL, .min = 1e-12, .max = 1e12

static const imf_param params[] = {
    {IMF_FLOAT(set_scale_params, pixel_width), LENGTH,
     .help = "In the unit; a known distance divided by its length in pixels"},
    {IMF_FLOAT(set_scale_params, pixel_height), LENGTH,
     .help = "In the unit. Left out, a square pixel stays square, and with a new unit any pixel "
             "keeps its shape"},
    {IMF_FLOAT(set_scale_params, pixel_depth), LENGTH,
     .help = "From plane to plane, in the unit. Left out, it stays, in the unit that it had"},
    {IMF_FLOAT(set_scale_params, frame_interval), LENGTH,
     .help = "From frame to frame, in seconds unless the file names another unit of time"},
    {IMF_TEXT(set_scale_params, unit), .flags = IMF_OPTIONAL,
     .help = "The name of the unit, such as um or mm; a new one needs pixel-width. pixel removes "
             "the calibration"},
};

static bool has_length(const set_scale_params *p)
{
    return !isnan(p->pixel_width) || !isnan(p->pixel_height) || !isnan(p->pixel_depth);
}

static bool removes_scale(const set_scale_params *p)
{
    return p->unit && (strcasecmp(p->unit, "pixel") == 0 || strcasecmp(p->unit, "pixels") == 0);
}

static imf_status validate(const imf_job *job)
{
    const set_scale_params *p = job->params;
    if (!has_length(p) && !p->unit && isnan(p->frame_interval))
        return imf_fail(job, IMF_ERR_USAGE, "give a scale, such as pixel-width=0.325 unit=um");
    if (p->unit && !*p->unit)
        return imf_fail(job, IMF_ERR_USAGE, "the unit is empty; unit=pixel removes the scale");
    if (removes_scale(p) && has_length(p))
        return imf_fail(job, IMF_ERR_USAGE, "unit=pixel removes the scale, so it takes no length");
    return IMF_OK;
}

static double given_or(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

static bool changes_unit(const set_scale_params *p, const imf_image *image)
{
    return p->unit && !is_same_unit(unit_name(image), p->unit);
}

/* An area is labelled with one unit, so a pixel's height follows its width into a new one. */
static void set_pixel_size(const set_scale_params *p, imf_image *image)
{
    const bool had_one_unit = !image->unit || is_same_unit(image->unit, image->y_unit);
    const bool keeps_shape = changes_unit(p, image) || image->pixel_height == image->pixel_width;
    if (!isnan(p->pixel_height))
        image->pixel_height = p->pixel_height;
    else if (keeps_shape && had_one_unit && !isnan(p->pixel_width))
        image->pixel_height = p->pixel_width * (image->pixel_height / image->pixel_width);
    image->pixel_width = given_or(p->pixel_width, image->pixel_width);

    if (p->unit)
        image->unit = p->unit;
    if (had_one_unit || !isnan(p->pixel_height))
        image->y_unit = image->unit;
}

/* A depth that is not given keeps its physical size, so it keeps its unit when the pixel's changes.
 */
static void set_depth(const set_scale_params *p, const imf_image *in, imf_image *out)
{
    const char *old_unit = in->z_unit ? in->z_unit : unit_name(in);
    const bool keeps_depth = isnan(p->pixel_depth) && in->pixel_depth > 0;
    out->pixel_depth = given_or(p->pixel_depth, in->pixel_depth);
    out->z_unit = keeps_depth && !is_same_unit(old_unit, unit_name(out)) ? old_unit : NULL;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const set_scale_params *p = job->params;
    imf_image *out = plan->out;
    if (has_length(p) && !p->unit && !out->unit)
        return imf_fail(job, IMF_ERR_USAGE, "the image has no unit yet; give one, as in unit=um");
    if (changes_unit(p, out) && !removes_scale(p) && isnan(p->pixel_width))
        return imf_fail(job, IMF_ERR_USAGE,
                        "a pixel is %g %s wide, and a new unit converts nothing; give pixel-width= "
                        "in %s too",
                        out->pixel_width, unit_name(out), p->unit);

    set_pixel_size(p, out);
    set_depth(p, job->in, out);
    out->frame_interval = given_or(p->frame_interval, out->frame_interval);
    if (removes_scale(p))
        remove_scale(out);
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->work = 0;
    return IMF_OK;
}

const imf_filter set_scale_filter = {
    .name = "set-scale",
    .summary = "Give the image a pixel size, a slice spacing or a frame interval",
    .category = "Measuring",
    .keywords = "calibrate, calibration, microns, units, resolution, voxel size",
    .imagej = "Analyze > Set Scale; Image > Properties",
    .description = "It replaces the values that it is given, and changes no pixel. Later "
                   "measurements and scale bars use them, and a TIFF keeps them.",
    .example = "pixel-width=0.325 pixel-height=0.325 unit=um",
    IMF_PARAMS(set_scale_params, params),
    .validate = validate,
    .setup = setup,
};
