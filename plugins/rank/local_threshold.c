/* The methods of Fiji's Auto Local Threshold, which compare each pixel with a statistic of the disc
 * around it. All but Otsu's take that statistic as the rank filters do. */
#include "rank/local_threshold.h"

#include "../common/arrays.h"
#include "../common/refusals.h"
#include "discs.h"
#include "filters.h"
#include "medians.h"
#include "moment_masks.h"

typedef struct local_params {
    int32_t method, radius;
    bool dark;
    int32_t offset, contrast;
    double k, r;
} local_params;

enum { USUAL_CONTRAST = 15 };

static const imf_param params[] = {
    {IMF_CHOICE(local_params, method), .flags = IMF_REQUIRED, .choices = LOCAL_METHODS,
     .help = "What each pixel is compared with"},
    {IMF_INT(local_params, radius), .unit = "px", .min = 1, .max = DISC_MAX_REACH, .initial = 15,
     .help = "Radius of the round window; at most 100 for median and otsu"},
    {IMF_BOOL(local_params, dark), .initial = true,
     .help = "The foreground is the higher values. As in Fiji, an inverting lookup table does not "
             "change that"},
    {IMF_INT(local_params, offset), .min = -255, .max = 255,
     .help = "For mean, median, midgrey and niblack: is taken from the level"},
    {IMF_INT(local_params, contrast), .min = 0, .max = 256, .initial = USUAL_CONTRAST,
     .help = "For bernsen: a window that spans less than this is all foreground or all "
             "background. A Fiji macro's 0 means 15"},
    {IMF_FLOAT(local_params, k), .flags = IMF_OPTIONAL,
     .help = "The weight of the standard deviation. Left out, as with a Fiji macro's 0, it is 0.5 "
             "for sauvola, 0.25 for phansalkar, and 0.2 for niblack, or -0.2 with dark=false"},
    {IMF_FLOAT(local_params, r), .flags = IMF_OPTIONAL, .min = 1e-6, .max = 1e6,
     .help = "The standard deviation at which the level is the mean. Left out, as with a Fiji "
             "macro's 0, it is 128 for sauvola and 0.5 for phansalkar"},
};

static imf_status validate(const imf_job *job)
{
    const local_params *p = job->params;
    const bool takes_r = p->method == LOCAL_SAUVOLA || p->method == LOCAL_PHANSALKAR;
    const bool takes_offset = p->method == LOCAL_MEAN || p->method == LOCAL_MEDIAN ||
                              p->method == LOCAL_MIDGREY || p->method == LOCAL_NIBLACK;
    if (p->offset != 0 && !takes_offset)
        return imf_fail(job, IMF_ERR_USAGE, "offset= is for mean, median, midgrey and niblack");
    if (p->contrast != USUAL_CONTRAST && p->method != LOCAL_BERNSEN)
        return imf_fail(job, IMF_ERR_USAGE, "contrast= is for method=bernsen");
    if (!isnan(p->k) && !takes_r && p->method != LOCAL_NIBLACK)
        return imf_fail(job, IMF_ERR_USAGE, "k= is for niblack, phansalkar and sauvola");
    if (!isnan(p->r) && !takes_r)
        return imf_fail(job, IMF_ERR_USAGE, "r= is for phansalkar and sauvola");
    if (p->method == LOCAL_MEDIAN && p->radius > MEDIAN_MAX_RADIUS)
        return imf_fail(job, IMF_ERR_USAGE, "with method=median the radius is at most %d",
                        MEDIAN_MAX_RADIUS);
    if (p->method == LOCAL_OTSU && p->radius > OTSU_MAX_RADIUS)
        return imf_fail(job, IMF_ERR_USAGE, "with method=otsu the radius is at most %d",
                        OTSU_MAX_RADIUS);
    return IMF_OK;
}

static double work_of(int32_t method, disc window)
{
    switch (method) {
    case LOCAL_MEAN:
    case LOCAL_NIBLACK:
    case LOCAL_SAUVOLA:
        return 3 + mean_work(window, IMF_U8);
    case LOCAL_PHANSALKAR:
        return 10 + 2 * mean_work(window, IMF_F32);
    case LOCAL_MEDIAN:
        return median_work(window, IMF_U8);
    case LOCAL_OTSU:
        return 200 + 4.0 * window.reach;
    default:
        return 0.3 + 2 * extreme_work(window, IMF_U8);
    }
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const local_params *p = job->params;
    plan->output = IMF_OUTPUT_MASK;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= work_of(p->method, disc_of_radius(p->radius));
    if (p->method == LOCAL_PHANSALKAR || p->method == LOCAL_OTSU)
        plan->flags |= IMF_PLAN_DOUBLES;
    if (p->method == LOCAL_PHANSALKAR)
        plan->bytes_per_sample = 3 * sizeof(float);
    return check_palette_decided(job, job->in);
}

static local_rule rule_of(const local_params *p)
{
    local_rule rule = {p->method, p->dark ? 0 : 255, p->offset, p->contrast, p->k, p->r};
    if (isnan(rule.k) && p->method == LOCAL_NIBLACK)
        rule.k = p->dark ? 0.2 : -0.2;
    else if (isnan(rule.k))
        rule.k = p->method == LOCAL_SAUVOLA ? 0.5 : 0.25;
    if (isnan(rule.r))
        rule.r = p->method == LOCAL_SAUVOLA ? 128 : 0.5;
    return rule;
}

static imf_buffer alloc_like_src(const imf_job *job, imf_type type)
{
    return imf_alloc(job, type, job->src.width, job->src.height, job->src.depth);
}

/* Each plane stretched to 8 bits as by enhance-contrast, and then scaled to 0 to 1. */
static imf_buffer normalized(const imf_job *job)
{
    const imf_buffer src = job->src, values = alloc_like_src(job, IMF_F32);
    const imf_buffer keys = alloc_zeroed(job, IMF_U32, 2 * (int64_t)src.depth);
    const imf_buffer tables = imf_alloc(job, IMF_F32, UINT8_MAX + 1, 1, src.depth);
    imf_launch(job, "plane_extremes", imf_over(src), src, keys, 2);
    imf_launch(job, "normalizing_tables", imf_over(tables), keys, tables);
    imf_launch(job, "look_up_by_plane", imf_over(values), src, values, tables);
    return values;
}

static imf_status mask_by_phansalkar(const imf_job *job, disc window, local_rule rule)
{
    const imf_buffer values = normalized(job);
    const imf_buffer means = alloc_like_src(job, IMF_F32), variances = alloc_like_src(job, IMF_F32);
    find_float_moments(job, values, means, variances, window);
    return imf_launch(job, "mask_by_phansalkar", imf_over(job->dst), values, means, variances,
                      job->dst, rule);
}

/* `dst` holds the greatest of each window until it is overwritten. */
static imf_status mask_by_extremes(const imf_job *job, disc window, local_rule rule)
{
    const imf_buffer least = alloc_like_src(job, IMF_U8);
    filter_by_extreme(job, job->src, least, whole_image(job), window, false);
    filter_by_extreme(job, job->src, job->dst, whole_image(job), window, true);
    return imf_launch(job, "mask_by_ranks", imf_over(job->dst), job->src, least, job->dst, job->dst,
                      rule);
}

static imf_status run(const imf_job *job)
{
    const local_params *p = job->params;
    const imf_buffer src = job->src, dst = job->dst;
    const disc window = disc_of_radius(p->radius);
    const local_rule rule = rule_of(p);
    switch (p->method) {
    case LOCAL_MEAN:
    case LOCAL_NIBLACK:
    case LOCAL_SAUVOLA:
        return mask_by_moments(job, window, rule);
    case LOCAL_PHANSALKAR:
        return mask_by_phansalkar(job, window, rule);
    case LOCAL_MEDIAN:
        filter_by_median(job, whole_image(job), window);
        return imf_launch(job, "mask_by_ranks", imf_over(dst), src, dst, dst, dst, rule);
    case LOCAL_OTSU:
        return imf_launch(job, "mask_by_otsu", imf_over(dst), src, dst, p->radius, rule);
    default:
        return mask_by_extremes(job, window, rule);
    }
}

const imf_filter local_threshold_filter = {
    .name = "local-threshold",
    .summary = "Make a mask by comparing each pixel with its surroundings",
    .category = "Thresholding",
    .keywords = "adaptive threshold, binarize, binarise, segment, uneven illumination",
    .imagej = "Image > Adjust > Auto Local Threshold",
    .description =
        "For images whose background varies. The level is the window's mean, its median, or for "
        "midgrey and bernsen the middle of its extremes; contrast takes a pixel that is nearer "
        "the greatest than the least, and otsu chooses a level in the window's histogram.\n\n"
        "With a mean m and a standard deviation s, niblack's level is m + k s, and sauvola's "
        "m (1 + k (s / r - 1)). phansalkar, for faint objects, stretches the slice to 0 to 1 and "
        "adds 2 m exp(-10 m) to sauvola's. A selection is ignored.",
    .example = "method=sauvola radius=15",
    .accepts = IMF_GRAY8,
    IMF_PARAMS(local_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
