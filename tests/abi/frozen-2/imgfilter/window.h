/* For a filter's host side: launching the window and fold kernels of kernel.h. */
#ifndef IMGFILTER_WINDOW_H
#define IMGFILTER_WINDOW_H

#include "detail/window_shape.h"
#include "plugin.h"

/* A window of 2 * reach + 1 pixels each way. A reach is from 0 to IMF_MAX_REACH. */
static inline imf_shape imf_rectangle(int32_t reach_x, int32_t reach_y)
{
    const imf_shape shape = {reach_x, reach_y, 2 * IMF_MAX_REACH * IMF_MAX_REACH};
    return shape;
}

/* The offsets with dx * dx + dy * dy <= radius_squared. */
static inline imf_shape imf_disc(int32_t radius_squared)
{
    int32_t reach = -1;
    while (reach <= IMF_MAX_REACH && (reach + 1) * (reach + 1) <= radius_squared)
        reach++;
    const imf_shape shape = {reach, reach, radius_squared};
    return shape;
}

/* Runs a window or fold kernel over an extent, with a window of `shape` on the buffer `src`. The
 * kernel's own arguments follow, as in imf_launch:
 *
 *     imf_launch_window(job, "mean", imf_over(job->dst), job->src, imf_disc(25), job->dst);
 */
#define imf_launch_window(job, kernel, extent, src, shape, ...)                                    \
    imf_launch(job, kernel, imf_window_extent_(job, extent, shape), src,                           \
               imf_plan_window_(job, shape), __VA_ARGS__)

static inline int64_t imf_patch_bytes_(const imf_job *job, imf_shape shape)
{
    const bool on_cpu = job->device == IMF_DEVICE_CPU;
    const int64_t width = on_cpu ? IMF_CPU_PATCH_WIDTH_ : IMF_GPU_PATCH_WIDTH_;
    const int64_t height = on_cpu ? IMF_CPU_PATCH_HEIGHT_ : IMF_GPU_PATCH_HEIGHT_;
    return (width + 2 * (int64_t)shape.reach_x) * (height + 2 * (int64_t)shape.reach_y) *
           (int64_t)sizeof(float);
}

static inline bool imf_is_valid_shape_(imf_shape shape)
{
    return shape.reach_x >= 0 && shape.reach_x <= IMF_MAX_REACH && shape.reach_y >= 0 &&
           shape.reach_y <= IMF_MAX_REACH;
}

static inline imf_window_plan_ imf_plan_window_(const imf_job *job, imf_shape shape)
{
    imf_window_plan_ plan = {shape, 1};
    if (job->device != IMF_DEVICE_CPU && imf_is_valid_shape_(shape))
        plan.is_copied = imf_patch_bytes_(job, shape) <= job->max_shared_bytes;
    return plan;
}

static inline imf_extent imf_window_extent_(const imf_job *job, imf_extent extent, imf_shape shape)
{
    if (!imf_is_valid_shape_(shape))
        imf_fail(job, IMF_ERR_USAGE, "a window must reach from 0 to %d pixels", IMF_MAX_REACH);
    else if (job->device == IMF_DEVICE_CPU)
        extent.scratch_bytes = imf_patch_bytes_(job, shape);
    else if (imf_plan_window_(job, shape).is_copied)
        extent.shared_bytes = imf_patch_bytes_(job, shape);
    return extent;
}

#endif
