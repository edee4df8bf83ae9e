#include "moment_masks.h"

#include "../common/arrays.h"
#include "common/rounding.h"

/* Floats lose a few parts in ten million of the greatest term, and no deviation passes 128. */
static float margin_of(local_rule rule)
{
    const double weighted = rule.method == LOCAL_SAUVOLA ? 255 * (128 / rule.r + 1) : 128;
    return (float)(2e-6 * (510 + fabs(rule.k) * weighted));
}

static sliding_disc plan_slide(disc window, local_rule rule)
{
    const int left = divide_up(window.reach, 4);
    /* Starting a strip costs about as much as `reach` rows of it. */
    const int strip = 24 + window.reach / 2;
    return (sliding_disc){window, left, left + window.reach / 4 + 1, strip, margin_of(rule)};
}

/* The columns that fill up the outer groups are empty. */
static imf_buffer upload_columns(const imf_job *job, sliding_disc slide)
{
    const int reach = slide.window.reach;
    column_group *groups = imf_memory(job, slide.groups * sizeof *groups);
    for (int i = 0; groups && i < 4 * slide.groups; i++) {
        const int dx = i - 4 * slide.left;
        const bool is_inside = disc_holds(slide.window, dx, 0);
        const int span = is_inside ? disc_span(slide.window, dx) : 0;
        groups[i / 4].top[i % 4] = reach - span;
        groups[i / 4].end[i % 4] = reach + span + is_inside;
    }
    return upload_records(job, groups, slide.groups);
}

imf_status mask_by_moments(const imf_job *job, disc window, local_rule rule)
{
    const imf_buffer src = job->src, dst = job->dst;
    if (job->device == IMF_DEVICE_CPU)
        return imf_launch(job, "mask_by_folded_moments", imf_over(dst), src, dst, window, rule);

    const sliding_disc slide = plan_slide(window, rule);
    const int words = divide_up(src.width, 4);
    const imf_buffer padded =
        imf_alloc(job, IMF_U32, words + slide.groups, src.height + 2 * window.reach + 1, src.depth);
    imf_launch(job, "pad_for_sliding", imf_over(padded), src, padded, slide);
    const imf_extent strips = imf_over_size(words, divide_up(src.height, slide.strip), src.depth);
    return imf_launch(job, "mask_by_slid_moments", strips, padded, dst, upload_columns(job, slide),
                      slide, rule);
}
