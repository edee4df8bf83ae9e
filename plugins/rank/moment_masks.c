#include "moment_masks.h"

#include "../common/arrays.h"
#include "common/rounding.h"

/* So many warps fill a large GPU. Starting a strip costs about as much as a few rows of it, so
 * there should be no more. */
enum { WANTED_WARPS = 3072, SHORTEST_STRIP = 8, LONGEST_STRIP = 256 };

/* Floats lose a few parts in ten million of the greatest term, and no deviation passes 128. */
static rough_level rough_level_of(local_rule rule, double count)
{
    const double weighted = rule.method == LOCAL_SAUVOLA ? 255 * (128 / rule.r + 1) : 128;
    rough_level level = {.margin = (float)(2e-6 * (510 + fabs(rule.k) * weighted))};
    if (rule.method == LOCAL_SAUVOLA) {
        level.of_sum = (float)((1 - rule.k) / count);
        level.of_product = (float)(rule.k / rule.r / count / count);
    } else {
        level.of_sum = (float)(1 / count);
        level.of_root = rule.method == LOCAL_NIBLACK ? (float)(rule.k / count) : 0;
        level.constant = (float)-rule.offset;
    }
    return level;
}

static sliding_disc plan_slide(disc window, local_rule rule, double span_rows)
{
    const int left = divide_up(window.reach, 4), sets = divide_up(4 * left + window.reach + 1, 16);
    const double strip = fmin(fmax(span_rows / WANTED_WARPS, SHORTEST_STRIP), LONGEST_STRIP);
    return (sliding_disc){window, left, sets, (int)ceil(strip), rough_level_of(rule, window.count)};
}

/* The columns that fill up the outer sets are empty. */
static imf_buffer upload_columns(const imf_job *job, sliding_disc slide)
{
    const int reach = slide.window.reach, count = 4 * slide.sets;
    column_group *groups = imf_memory(job, count * sizeof *groups);
    for (int i = 0; groups && i < 4 * count; i++) {
        const int dx = i - 4 * slide.left;
        const bool is_inside = disc_holds(slide.window, dx, 0);
        const int span = is_inside ? disc_span(slide.window, dx) : 0;
        column_group *group = &groups[i / 16 * 4 + i % 4];
        group->top[i / 4 % 4] = reach - span;
        group->end[i / 4 % 4] = reach + span + is_inside;
    }
    return upload_records(job, groups, count);
}

imf_status mask_by_moments(const imf_job *job, disc window, local_rule rule)
{
    const imf_buffer src = job->src, dst = job->dst;
    if (job->device == IMF_DEVICE_CPU)
        return imf_launch(job, "mask_by_folded_moments", imf_over(dst), src, dst, window, rule);

    const int words = divide_up(src.width, 4), spans = divide_up(words, SLIDING_SPAN);
    const sliding_disc slide = plan_slide(window, rule, (double)spans * src.height * src.depth);
    const imf_buffer columns = upload_columns(job, slide);
    const imf_buffer padded = imf_alloc(job, IMF_U32, words + 4 * slide.sets,
                                        src.height + 2 * window.reach + 1, src.depth);
    imf_launch(job, "pad_for_sliding", imf_over(padded), src, padded, slide);
    const int strips = divide_up(src.height, slide.strip);
    const imf_buffer starts =
        alloc_records(job, window_sums, (int64_t)src.width * strips * src.depth);
    imf_launch(job, "start_strips", imf_over_size(src.width, strips, src.depth), src, starts,
               slide);
    return imf_launch(job, "mask_by_slid_moments", imf_over_size(spans, strips, src.depth), padded,
                      dst, columns, starts, slide, rule);
}
