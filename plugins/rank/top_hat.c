/* The top hat of ImageJ's RankFilters: the image less its opening, or its closing, by a disc. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "discs.h"
#include "filters.h"

typedef struct top_hat_params {
    double radius;
    bool light, subtract;
} top_hat_params;

static const imf_param params[] = {
    {DISC_RADIUS(top_hat_params, DISC_MAX_REACH)},
    {IMF_BOOL(top_hat_params, light), .help = "The objects are darker than the background"},
    {IMF_BOOL(top_hat_params, subtract), .initial = true,
     .help = "With false the result is the background: a grayscale opening, or with light=true "
             "a closing"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const top_hat_params *p = job->params;
    plan->work *= 0.2 + 2 * extreme_work(disc_of_radius(p->radius), job->in->type);
    plan->bytes_per_sample = imf_type_size(job->in->type);
    plan->flags = IMF_PLAN_JOINS_SLICES;
    return IMF_OK;
}

static imf_rect grown_within(imf_rect area, int margin, imf_rect whole)
{
    const int left = imf_max(area.x - margin, 0), top = imf_max(area.y - margin, 0);
    const int right = imf_min(area.x + area.width, whole.width - margin) + margin;
    const int bottom = imf_min(area.y + area.height, whole.height - margin) + margin;
    return (imf_rect){left, top, right - left, bottom - top};
}

static bool background_is_high(const imf_job *job)
{
    const top_hat_params *p = job->params;
    return p->light != has_inverting_lut(job->in);
}

static imf_status find_background(const imf_job *job)
{
    const top_hat_params *p = job->params;
    const disc window = disc_of_radius(p->radius);
    const imf_buffer src = job->src;
    const imf_buffer first = imf_alloc(job, src.type, src.width, src.height, src.depth);
    const imf_rect reached = grown_within(job->selection, window.reach, whole_image(job));
    filter_by_extreme(job, src, first, reached, window, background_is_high(job));
    return filter_by_extreme(job, first, job->dst, job->selection, window,
                             !background_is_high(job));
}

static imf_status subtract_background(const imf_job *job)
{
    find_background(job);
    return imf_launch(job, "keep_difference", imf_over_rect(job->selection, job->src.depth),
                      job->src, job->dst, (int)background_is_high(job));
}

static imf_status run(const imf_job *job)
{
    const top_hat_params *p = job->params;
    if (!p->subtract)
        return find_background(job);
    return filter_and_fit_range(job, subtract_background);
}

const imf_filter top_hat_filter = {
    .name = "top-hat",
    .summary = "Keep the objects that are smaller than a round window",
    .category = "Contrast and background",
    .keywords = "background, tophat, gray opening, gray closing, morphology, spots",
    .imagej = "Process > Filters > Top Hat",
    .description = "The background is what min and then max leave of the image, or max and then "
                   "min with light=true. It becomes black, or white with light=true; in a float "
                   "image it becomes 0 either way.",
    .example = "radius=10",
    IMF_PARAMS(top_hat_params, params),
    .setup = setup,
    .run = run,
};
