/* ImageJ's Copy and Paste, in the mode that replaces pixels. */
#include "../common/arrays.h"
#include "../common/copying.h"
#include "../common/image_types.h"
#include "../common/painting.h"
#include "filters.h"

typedef struct paste_params {
    const imf_image *with;
    int32_t x, y;
} paste_params;

static const imf_param params[] = {
    {IMF_IMAGE(paste_params, with), .flags = IMF_REQUIRED | IMF_ANY_SIZE,
     .help = "The image to paste, of the same type and any size"},
    {IMF_INT(paste_params, x), .unit = "px", .help = "Where its left column goes"},
    {IMF_INT(paste_params, y), .unit = "px", .help = "Where its top row goes"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const imf_image *with = ((const paste_params *)job->params)->with;
    const int slices = imf_slice_count(with);
    if (slices > 1 && slices != imf_slice_count(job->in))
        return imf_fail(job, IMF_ERR_USAGE,
                        "with= has %d slices; it must have 1, or the %d of the image at this step",
                        slices, imf_slice_count(job->in));
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= 0.2;
    return check_same_type(job, with, "with");
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    (void)job;
    (void)image;
    return (imf_slices){slice, 1, 1};
}

/* Copies all of src but `hole`. Rows that it does not touch are copied whole, which is faster. */
static void copy_around(const imf_job *job, imf_buffer dst, imf_buffer src, imf_rect hole)
{
    const int32_t right = hole.x + hole.width, bottom = hole.y + hole.height;
    const imf_rect parts[] = {{0, 0, src.width, hole.y},
                              {0, bottom, src.width, src.height - bottom},
                              {0, hole.y, hole.x, hole.height},
                              {right, hole.y, src.width - right, hole.height}};
    for (const imf_rect *part = parts; part < parts + 4; part++) {
        if (part->width == src.width && part->height > 0)
            copy_whole_rows(job, imf_crop(dst, *part), imf_crop(src, *part));
        else
            place(job, dst, imf_crop(src, *part), part->x, part->y);
    }
}

static imf_status run(const imf_job *job)
{
    const paste_params *p = job->params;
    imf_buffer colors = {0}, alpha = {0};
    imf_fetch(job, p->with, job->slice, &colors, &alpha);
    const imf_rect covered = place(job, job->dst, colors, p->x, p->y);
    copy_around(job, job->dst, job->src, covered);
    if (job->dst_alpha.data) {
        copy_around(job, job->dst_alpha, job->src_alpha, covered);
        if (alpha.data)
            place(job, job->dst_alpha, alpha, p->x, p->y);
        else
            paint(job, job->dst_alpha, covered, imf_white(job->in->type));
    }
    return job_status(job);
}

const imf_filter paste_filter = {
    .name = "paste",
    .summary = "Copy a second image onto this one",
    .category = "Drawing",
    .keywords = "insert, inset, place, logo",
    .imagej = "Edit > Paste",
    .description = "One slice goes into every slice, and a stack into a stack of as many. What "
                   "falls outside is dropped. Pixels are replaced, not blended by their alpha.",
    .example = "with=@input x=10 y=20",
    IMF_PARAMS(paste_params, params),
    .setup = setup,
    .run = run,
    .needs = needs,
};
