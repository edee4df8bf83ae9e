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
    plan->flags = IMF_PLAN_JOINS_SLICES;
    plan->work *= 0.2;
    return check_same_type(job, with, "with");
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    (void)job;
    (void)image;
    return (imf_slices){slice, 1, 1};
}

/* Copies all of src but `hole`. Rows that it does not touch are copied whole, which is faster,
 * but takes a GPU a call for each plane. */
static void copy_around(const imf_job *job, imf_buffer dst, imf_buffer src, imf_rect hole)
{
    const int32_t right = hole.x + hole.width, bottom = hole.y + hole.height;
    const imf_rect parts[] = {{0, 0, src.width, hole.y},
                              {0, bottom, src.width, src.height - bottom},
                              {0, hole.y, hole.x, hole.height},
                              {right, hole.y, src.width - right, hole.height}};
    for (const imf_rect *part = parts; part < parts + 4; part++) {
        if (part->width == src.width && part->height > 0 && job->slices.count == 1)
            copy_whole_rows(job, imf_crop(dst, *part), imf_crop(src, *part));
        else
            place(job, dst, imf_crop(src, *part), part->x, part->y);
    }
}

/* Returns the part of dst that was covered. `with` has the call's slices, or one for them all. */
static imf_rect place_in_each(const imf_job *job, imf_buffer with)
{
    const paste_params *p = job->params;
    if (with.depth == job->dst.depth)
        return place(job, job->dst, with, p->x, p->y);
    imf_rect covered = {0};
    for (int color = 0; color < with.depth; color++)
        covered = place(job, every_nth_plane(job->dst, color, with.depth),
                        repeated_plane(imf_plane(with, color), job->slices.count), p->x, p->y);
    return covered;
}

static imf_status run(const imf_job *job)
{
    const paste_params *p = job->params;
    imf_buffer colors = {0}, alpha = {0};
    imf_fetch(job, p->with, job->slice, &colors, &alpha);
    const imf_rect covered = place_in_each(job, colors);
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
