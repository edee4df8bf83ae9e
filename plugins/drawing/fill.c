/* ImageJ's Filler: Clear, Clear Outside and Fill. Each writes one value on one side of a mask. */
#include "../common/arrays.h"
#include "../common/copying.h"
#include "../common/painting.h"
#include "black_and_white.h"
#include "filters.h"

typedef struct fill_params {
    const imf_image *with;
    double value;
} fill_params;

#define WITH                                                                                       \
    {                                                                                              \
        IMF_IMAGE(fill_params, with),                                                              \
            .flags = IMF_LABELS,                                                                   \
            .help =                                                                                \
                "A mask or labels, whose non-zero pixels are the region; left out, the selection"  \
    }

static const imf_param clearing_params[] = {
    WITH,
    {IMF_FLOAT(fill_params, value), .help = "The value to write, in every colour"},
};

static const imf_param filling_params[] = {
    WITH,
    {IMF_FLOAT(fill_params, value), .flags = IMF_OPTIONAL,
     .help = "The value to write, in every colour. Left out, it is white: 255, or the top of the "
             "display range for 16 bits and floats"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const fill_params *p = job->params;
    if (p->with && p->with->colors > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "with= is in colour; give a mask or labels, such as the result of "
                        "'threshold'");
    if (isnan(p->value))
        plan_black_and_white(job, plan);
    plan->alpha = IMF_ALPHA_WRITTEN;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->flags = IMF_PLAN_JOINS_SLICES;
    plan->work *= 0.3;
    return check_paint_value(job, p->value);
}

static imf_status setup_outside(const imf_job *job, imf_plan *plan)
{
    if (!((const fill_params *)job->params)->with && !job->has_selection)
        return imf_fail(job, IMF_ERR_USAGE,
                        "give the region to keep: a mask as with=, or a selection");
    return setup(job, plan);
}

/* Returns the region as bytes that are not zero inside it. */
static imf_buffer region_mask(const imf_job *job)
{
    const imf_image *with = ((const fill_params *)job->params)->with;
    if (!with)
        return selection_as_mask(job);
    const imf_buffer given = fetch_matching(job, with);
    if (given.type == IMF_U8)
        return given;
    const imf_buffer mask = imf_alloc(job, IMF_U8, given.width, given.height, given.depth);
    imf_launch(job, "mark_non_zero", imf_over(mask), given, mask, (float)zero_sample(with));
    return mask;
}

/* With no mask, the region is the selection's rectangle. */
static void paint_planes(const imf_job *job, imf_buffer src, imf_buffer dst, imf_buffer mask,
                         float sample, int outside)
{
    if (mask.data) {
        /* With a mask for each slice, the colours go one by one. */
        const int32_t step = mask.depth == 1 ? 1 : dst.depth / mask.depth;
        for (int32_t color = 0; color < step; color++) {
            const imf_buffer painted = every_nth_plane(dst, color, step);
            imf_launch(job, "paint_masked", imf_over(painted), every_nth_plane(src, color, step),
                       mask, painted, sample, outside);
        }
        return;
    }
    if (job->has_selection)
        copy_whole_rows(job, dst, src);
    paint(job, dst, job->selection, sample);
}

static imf_status paint_region(const imf_job *job, int outside)
{
    const fill_params *p = job->params;
    const float sample = isnan(p->value) ? shown_as(job, true) : sample_of_value(job->in, p->value);
    const bool needs_mask = p->with || job->selection_mask.data || outside;
    const imf_buffer mask = needs_mask ? region_mask(job) : (imf_buffer){0};
    if (job->dst_alpha.data)
        paint_planes(job, job->src_alpha, job->dst_alpha, mask, imf_white(job->in->type), outside);
    paint_planes(job, job->src, job->dst, mask, sample, outside);
    return job_status(job);
}

static imf_status run_inside(const imf_job *job)
{
    return paint_region(job, false);
}

static imf_status run_outside(const imf_job *job)
{
    return paint_region(job, true);
}

const imf_filter clear_filter = {
    .name = "clear",
    .summary = "Set the pixels inside a mask or the selection to 0",
    .category = "Drawing",
    .keywords = "erase, blank, redact",
    .imagej = "Edit > Clear",
    .description = "With neither, the whole image is cleared. Cleared pixels are opaque.",
    IMF_PARAMS(fill_params, clearing_params),
    .setup = setup,
    .run = run_inside,
};

const imf_filter clear_outside_filter = {
    .name = "clear-outside",
    .summary = "Set the pixels outside a mask or the selection to 0",
    .category = "Drawing",
    .keywords = "apply mask, cut out, isolate",
    .imagej = "Edit > Clear Outside",
    .description = "Cleared pixels are opaque.",
    .example = "with=@input",
    IMF_PARAMS(fill_params, clearing_params),
    .setup = setup_outside,
    .run = run_outside,
};

const imf_filter fill_filter = {
    .name = "fill",
    .summary = "Paint the pixels inside a mask or the selection",
    .category = "Drawing",
    .keywords = "paint, set",
    .imagej = "Edit > Fill",
    .description = "With neither, the whole image is filled. Filled pixels are opaque.",
    IMF_PARAMS(fill_params, filling_params),
    .setup = setup,
    .run = run_inside,
};
