#include "foreground.h"

#include "../common/integers.h"

static void note_limits(const imf_job *job, int32_t plane, threshold_limits used)
{
    imf_begin_plane(job, plane);
    if (!isnan(used.level))
        imf_note(job, "level", used.level);
    if (isfinite(used.lower))
        imf_note(job, "lower", used.lower - zero_sample(job->in));
    if (isfinite(used.upper))
        imf_note(job, "upper", used.upper - zero_sample(job->in));
}

/* The lower and the upper limit of each plane in turn. */
static imf_buffer upload_limits(const imf_job *job, const threshold_limits *limits, int32_t count)
{
    const int32_t planes = job->src.depth;
    float(*pairs)[2] = imf_memory(job, planes * sizeof *pairs);
    for (int32_t plane = 0; pairs && plane < planes; plane++) {
        pairs[plane][0] = (float)limits[plane % count].lower;
        pairs[plane][1] = (float)limits[plane % count].upper;
    }
    return imf_upload(job, IMF_F32, pairs, 2 * planes);
}

imf_status keep_foreground(const imf_job *job, const threshold_limits *limits, int32_t count)
{
    const imf_buffer src = job->src, dst = job->dst;
    for (int32_t plane = 0; plane < src.depth; plane++)
        note_limits(job, plane, limits[plane % count]);
    if (dst.type == IMF_U8 && count == 1)
        return imf_launch(job, "mask_between", imf_over(dst), src, dst, (float)limits->lower,
                          (float)limits->upper);
    return imf_launch(job, dst.type == IMF_U8 ? "mask_planes_between" : "keep_planes_between",
                      imf_over(dst), src, dst, upload_limits(job, limits, count));
}
