/* ImageJ's Binner. Each slice is binned by itself, and the stored results are then binned along the
 * stack in the same way. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "../common/needed_slices.h"
#include "../common/series.h"
#include "filters.h"

#include "geometry/bin.h"

typedef struct bin_params {
    int32_t x, y, z, method;
} bin_params;

#define FACTOR .min = 1, .max = 65536

static const imf_param params[] = {
    {IMF_INT(bin_params, x), FACTOR, .initial = 2, .help = "How many columns become one"},
    {IMF_INT(bin_params, y), FACTOR, .initial = 2, .help = "How many rows become one"},
    {IMF_INT(bin_params, z), FACTOR, .initial = 1,
     .help = "How many slices become one; frames, if the image has no depth"},
    {IMF_CHOICE(bin_params, method), .choices = "mean|median|min|max|sum",
     .help = "sum stops at the type's greatest value. As in ImageJ, median is NOT the median but "
             "the next value below it, the least of 4 or the fourth least of 9, and negative "
             "values count as 0"},
};

static imf_status validate(const imf_job *job)
{
    const bin_params *p = job->params;
    if (p->method == BIN_MEDIAN && ((int64_t)p->x * p->y < 3 || p->z == 2))
        return imf_fail(job, IMF_ERR_USAGE,
                        "ImageJ's median of 1 or 2 samples is always 0, so x times y must be 3 or "
                        "more, and z cannot be 2; 'z-project method=median group=' is a true one");
    return IMF_OK;
}

static bool widens_range(const imf_job *job)
{
    return ((const bin_params *)job->params)->method == BIN_SUM && job->in->type != IMF_U8;
}

static bool mixes_pixels(const bin_params *p)
{
    return p->method == BIN_MEAN && p->z == 1;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const bin_params *p = job->params;
    const imf_image *in = job->in;
    imf_image *out = plan->out;
    if (p->x > in->width || p->y > in->height || p->z > series_length(in))
        return imf_fail(job, IMF_ERR_USAGE,
                        "a bin of %d x %d x %d is larger than the image, which "
                        "is %d x %d x %d",
                        p->x, p->y, p->z, in->width, in->height, series_length(in));
    out->width /= p->x;
    out->height /= p->y;
    scale_pixel_size(out, p->x, p->y);
    if (p->z > 1) {
        plan_series_groups(out, p->z);
        plan->whole_stack = true;
        plan->flags = IMF_PLAN_JOINS_SLICES;
    } else {
        plan_alpha(job, plan, mixes_pixels(p));
    }
    if (p->method == BIN_SUM)
        out->values = NULL;
    plan->range = widens_range(job) ? IMF_RANGE_READ : 0;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= p->z * (p->method == BIN_MEDIAN ? 3 : 0.7);
    return IMF_OK;
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    return series_group(image, ((const bin_params *)job->params)->z, slice);
}

static bool takes_a_block_each(const imf_job *job, bin_shape bin)
{
    const int64_t samples = (int64_t)bin.width * bin.height;
    return job->device != IMF_DEVICE_CPU && samples >= 1024 && samples < 1 << 30;
}

static imf_status add_blocks(const imf_job *job, bin_shape bin, imf_buffer src, imf_buffer dst,
                             float divisor, float zero)
{
    if (bin.width == 2 && bin.height == 2)
        return imf_launch(job, "bin_sum_of_four", imf_over(dst), src, dst, divisor, zero);
    return imf_launch(job, takes_a_block_each(job, bin) ? "large_bin_sum" : "bin_sum",
                      imf_over(dst), src, dst, bin, divisor, zero);
}

/* A bin lies either within a slice or across slices. */
static imf_status bin_blocks(const imf_job *job, bin_shape bin, imf_buffer src, imf_buffer dst)
{
    const int method = ((const bin_params *)job->params)->method;
    const int64_t count = (int64_t)bin.width * bin.height * bin.slices.size;
    const bool is_large = takes_a_block_each(job, bin);
    switch (method) {
    case BIN_MEAN:
        return add_blocks(job, bin, src, dst, (float)count, 0);
    case BIN_SUM:
        return add_blocks(job, bin, src, dst, 1, (float)zero_sample(job->in));
    case BIN_MEDIAN:
        return imf_launch(job, is_large ? "large_bin_rank" : "bin_rank", imf_over(dst), src, dst,
                          bin, count / 2 + 2);
    default:
        return imf_launch(job, is_large ? "large_bin_extreme" : "bin_extreme", imf_over(dst), src,
                          dst, bin, method == BIN_MAX ? 1.0f : -1.0f);
    }
}

static imf_status bin_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const bin_params *p = job->params;
    return bin_blocks(job, (bin_shape){p->x, p->y, {1, 1}}, src, dst);
}

/* Returns all the slices that the call needs, each binned by itself. */
static imf_buffer binned_slices(const imf_job *job)
{
    const bin_params *p = job->params;
    const imf_buffer dst = job->dst;
    if (p->x == 1 && p->y == 1) {
        const imf_buffer first = imf_fetch_needed(job, 0);
        if (first.depth == p->z * dst.depth)
            return first;
        imf_release(job, first);
    }
    const imf_buffer binned = imf_alloc(job, dst.type, dst.width, dst.height, p->z * dst.depth);
    for (needed_slices some = {0}; fetch_more(job, p->z, &some);)
        bin_planes(job, some.planes,
                   planes_from(binned, some.first * job->in->colors, some.planes.depth));
    return binned;
}

static imf_status run(const imf_job *job)
{
    const bin_params *p = job->params;
    if (widens_range(job)) {
        const double zero = zero_sample(job->in);
        const double most = job->in->type == IMF_U16 ? UINT16_MAX : IMF_FLOAT_MAX;
        const double high = fmin((job->range_high - zero) * p->x * p->y * p->z + zero, most);
        imf_set_range(job, job->range_low, fmax(high, job->range_low));
    }
    if (p->z > 1)
        return bin_blocks(job, (bin_shape){1, 1, {p->z, job->in->colors}}, binned_slices(job),
                          job->dst);
    return on_weighted_colors(job, bin_planes, mixes_pixels(p));
}

const imf_filter bin_filter = {
    .name = "bin",
    .summary = "Shrink the image by joining blocks of pixels",
    .category = "Geometry",
    .keywords = "binning, downsample, pool, block reduce",
    .imagej = "Image > Transform > Bin",
    .description = "Columns, rows and slices that are left over are dropped. The calibration grows "
                   "to match.",
    .example = "x=3 y=2",
    IMF_PARAMS(bin_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
    .needs = needs,
};
