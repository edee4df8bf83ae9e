#include "discs.h"

#include "../common/arrays.h"
#include "../common/contrast_limits.h"
#include "rank/float_moments.h"

/* The percentage of the pixels that ImageJ leaves outside the range of a variance or a top hat. */
static const double SATURATED = 0.5;

disc disc_of_radius(double radius)
{
    /* ImageJ enlarges two ranges of radii, to give the discs of its early versions. */
    if (radius >= 1.5 && radius < 1.75)
        radius = 1.75;
    else if (radius >= 2.5 && radius < 2.85)
        radius = 2.85;
    return disc_within((int)(radius * radius) + 1);
}

static imf_extent over_fold(imf_rect area, int32_t depth, disc window)
{
    imf_extent extent = imf_over_rect(area, depth);
    extent.shared_bytes = fold_shared_bytes(window);
    return extent;
}

imf_status filter_by_extreme(const imf_job *job, imf_buffer src, imf_buffer dst, imf_rect area,
                             disc window, int greatest)
{
    return imf_launch(job, "disc_min_max", over_fold(area, src.depth, window), src, dst, window,
                      greatest);
}

static imf_status slide_over_floats(const imf_job *job, imf_buffer src, imf_buffer means,
                                    imf_buffer variances, int wanted, imf_rect area, disc window)
{
    imf_extent rows = imf_over_rect(area, src.depth);
    rows.area.width = 1;
    const imf_buffer starts = alloc_records(job, float_sums, (int64_t)src.height * src.depth);
    imf_launch(job, "disc_float_starts", rows, src, starts, window, area.x);
    return imf_launch(job, "disc_float_moments", rows, src, starts, means, variances, wanted,
                      window, area.x, area.x + area.width);
}

imf_status filter_by_moment(const imf_job *job, imf_buffer src, imf_buffer dst, imf_rect area,
                            disc window, int variance)
{
    if (src.type == IMF_F32)
        return slide_over_floats(job, src, dst, dst, variance ? WANTS_VARIANCES : WANTS_MEANS, area,
                                 window);
    if (job->device != IMF_DEVICE_CPU && (variance || window.reach > MOST_FOLDED_REACH))
        return imf_launch(job, variance ? "slid_variance" : "slid_mean",
                          imf_over_rect(area, src.depth), src, dst, window);
    return imf_launch(job, variance ? "disc_variance" : "disc_mean",
                      over_fold(area, src.depth, window), src, dst, window);
}

imf_status find_float_moments(const imf_job *job, imf_buffer src, imf_buffer means,
                              imf_buffer variances, disc window)
{
    return slide_over_floats(job, src, means, variances, WANTS_MEANS | WANTS_VARIANCES,
                             whole_image(job), window);
}

double extreme_work(disc window, imf_type type)
{
    return 0.05 * (window.reach + 2) * imf_type_size(type);
}

double mean_work(disc window, imf_type type)
{
    return (0.5 + 0.3 * window.reach) * (type == IMF_F32 ? 3 : 1);
}

imf_status filter_and_fit_range(const imf_job *job, imf_run_fn *filter)
{
    if (!(job->wants & IMF_WANT_RANGE) || job->src.type == IMF_U8)
        return filter(job);

    /* The range is that of a channel's whole first slice, which the host has yet to complete. */
    if (job->has_selection)
        imf_copy(job, job->dst, job->src);
    filter(job);
    if (job->selection_mask.data)
        imf_launch(job, "keep_unselected", imf_over_rect(job->selection, job->src.depth), job->src,
                   job->dst, job->selection_mask);
    const int32_t colors = job->in->colors;
    for (int32_t i = 0; i < job->slices.count; i++) {
        if (job->slice + i * job->slices.step >= job->in->channels)
            break;
        const contrast_limits limits = find_contrast_limits(
            job, whole_region(planes_from(job->dst, i * colors, colors)), SATURATED);
        imf_begin_plane(job, i * colors);
        if (limits.found)
            imf_set_range(job, (float)limits.low, (float)limits.high);
    }
    return job_status(job);
}
