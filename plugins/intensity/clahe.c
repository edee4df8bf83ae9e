/* Fiji's Enhance Local Contrast (Zuiderveld, 1994). intensity/clahe.h describes the kernels. */
#include "intensity/clahe.h"

#include "../common/arrays.h"
#include "../common/integers.h"
#include "../common/statistics.h"
#include "filters.h"

typedef struct clahe_params {
    int32_t block, bins;
    float slope;
    bool fast;
} clahe_params;

static const imf_param params[] = {
    {IMF_INT(clahe_params, block), .unit = "px", .min = 3, .max = 4095, .initial = 127,
     .help = "Side of the square window, larger than the features to keep; an even one counts as "
             "one less"},
    {IMF_INT(clahe_params, bins), .min = 2, .max = CLAHE_MAX_BINS, .initial = 256,
     .help = "Bins of a window's histogram. As in Fiji it counts 8-bit levels, whatever the type"},
    {IMF_FLOAT(clahe_params, slope), .min = 0, .max = 1e6, .initial = 3,
     .help = "The most that contrast is raised; 1 changes little"},
    {IMF_BOOL(clahe_params, fast), .initial = true,
     .help = "Blend the curves of windows on a grid; with false, each pixel has its own window"},
};

/* The curves are made for this many points at a time, or two rows of them, to bound the memory. */
enum { CPU_CURVES_AT_ONCE = 1 << 13, GPU_CURVES_AT_ONCE = 1 << 15 };

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const clahe_params *p = job->params;
    const double curve_work = 10.0 * p->bins / (p->block * p->block);
    plan->work *= p->fast ? 3 + curve_work : 2.0 * (p->bins + p->block);
    if (job->in->type != IMF_U8)
        plan->range = IMF_RANGE_READ;
    plan->flags = IMF_PLAN_JOINS_SLICES;
    return IMF_OK;
}

static imf_status equalize_each_pixel(const imf_job *job, imf_buffer levels, imf_buffer equalized,
                                      clahe_window window)
{
    imf_extent extent = imf_over_rect(job->selection, levels.depth);
    extent.scratch_bytes = 2 * (int64_t)sizeof(uint32_t) * window.bins;
    extent.shared_bytes = CLAHE_COLUMNS * extent.scratch_bytes;
    return imf_launch(job, "clahe_each_pixel", extent, levels, equalized, window);
}

static imf_status equalize_by_grid(const imf_job *job, imf_buffer levels, imf_buffer equalized,
                                   clahe_window window)
{
    const grid_axis across = lay_out_axis(levels.width, window.reach);
    const grid_axis down = lay_out_axis(levels.height, window.reach);
    const imf_buffer places = alloc_records(job, grid_place, across.length + down.length);
    imf_launch(job, "clahe_places", over_items(across.length + down.length), places, across, down);

    const int at_once = job->device == IMF_DEVICE_CPU ? CPU_CURVES_AT_ONCE : GPU_CURVES_AT_ONCE;
    const int most_rows = imf_min(imf_max(at_once / across.count / levels.depth, 2), down.count);
    const imf_buffer curves =
        imf_alloc(job, IMF_F32, across.count * CLAHE_LEVELS, most_rows, levels.depth);
    const bool by_cells = job->device == IMF_DEVICE_CPU && window.reach >= CLAHE_CELLS_LEAST_REACH;
    const char *blend = by_cells ? "clahe_blend_cells" : "clahe_blend";
    const int bottom = job->selection.y + job->selection.height;
    imf_status status = IMF_OK;
    for (imf_rect band = job->selection; band.y < bottom && status == IMF_OK;
         band.y += band.height) {
        const int first = place_in_grid(down, band.y).before;
        const int rows = imf_min(most_rows, down.count - first);
        const int end = first + rows < down.count ? grid_point(down, first + rows - 1) : bottom;
        band.height = imf_min(end, bottom) - band.y;
        imf_launch(job, "clahe_curves", imf_over_size(across.count, rows, levels.depth), levels,
                   curves, window, across, down, first);
        status = imf_launch(job, blend, imf_over_rect(band, levels.depth), levels, equalized,
                            curves, places, first);
    }
    imf_release(job, curves);
    return status;
}

static imf_status equalize(const imf_job *job, imf_buffer levels, imf_buffer equalized)
{
    const clahe_params *p = job->params;
    const clahe_window window = {(p->block - 1) / 2, p->bins, p->slope};
    if (p->fast)
        return equalize_by_grid(job, levels, equalized, window);
    return equalize_each_pixel(job, levels, equalized, window);
}

static imf_buffer levels_of(const imf_job *job)
{
    const imf_buffer src = job->src;
    if (is_rgb8(job->in))
        return gray_region(job, whole_region(src)).planes;
    const imf_buffer levels = imf_alloc(job, IMF_U8, src.width, src.height, src.depth);
    imf_launch(job, "to_bytes", imf_over(levels), src, levels,
               scaling_to_bytes(src.type, job->range_low, job->range_high));
    return levels;
}

static imf_status run(const imf_job *job)
{
    const imf_buffer src = job->src;
    if (src.type == IMF_U8 && job->in->colors == 1)
        return equalize(job, src, job->dst);
    const imf_buffer levels = levels_of(job);
    const imf_buffer equalized = imf_alloc(job, IMF_U8, src.width, src.height, levels.depth);
    equalize(job, levels, equalized);
    return imf_launch(job, "clahe_scale", imf_over_rect(job->selection, src.depth), src, job->dst,
                      levels, equalized, (float)job->range_low);
}

const imf_filter clahe_filter = {
    .name = "clahe",
    .summary = "Raise local contrast, by equalizing the histogram around each pixel",
    .category = "Contrast and background",
    .keywords = "local contrast, adaptive histogram equalization, equalisation",
    .imagej = "Process > Enhance Local Contrast (CLAHE)",
    .description =
        "Contrast-limited adaptive histogram equalization. It works on the 8-bit levels that "
        "`convert type=gray8` would give, and each sample is scaled as its level was. So a 16-bit "
        "or float image's display range matters, and 8-bit RGB keeps its hue. Other colour images "
        "are done channel by channel. Intensities can no longer be compared afterwards.",
    .example = "block=127 slope=3",
    IMF_PARAMS(clahe_params, params),
    .setup = setup,
    .run = run,
};
