/* Fiji's Enhance Local Contrast (Zuiderveld, 1994). intensity/clahe.h describes the kernels. */
#include "intensity/clahe.h"

#include "../common/arrays.h"
#include "../common/integers.h"
#include "../common/statistics.h"
#include "common/rounding.h"
#include "common/warp.h"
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

/* Windows of up to this reach are done sooner without a table of curves. */
enum { CPU_FINE_REACH = 6, GPU_FINE_REACH = 15 };

/* A larger window is counted in parts. */
enum { MOST_PIXELS_TO_COUNT = 1 << 16 };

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

/* The form of a kernel that suits the window's bins. */
#define FOR_BINS(name, window) ((window).bins > CLAHE_LEVELS ? name "_many_bins" : (name))

/* Only a GPU reads this table. */
static imf_buffer make_spreads(const imf_job *job, int bins)
{
    const imf_buffer spreads = imf_alloc_array(job, IMF_U32, (int64_t)GPU_WARP_SIZE * bins);
    if (job->device != IMF_DEVICE_CPU)
        imf_launch(job, "clahe_spreads", imf_over_size(GPU_WARP_SIZE, bins, 1), spreads, bins);
    return spreads;
}

static int64_t histogram_bytes(clahe_window window)
{
    return (int64_t)sizeof(uint32_t) * padded_bins(window.bins);
}

/* A strip begins by counting a whole window, so it is not much shorter than one. */
static imf_status equalize_each_pixel(const imf_job *job, imf_buffer levels, imf_buffer equalized,
                                      clahe_window window, imf_buffer spreads)
{
    const pixel_strips strips = {job->selection, job->device == IMF_DEVICE_CPU ? 16 : 4,
                                 imf_max(window.reach / 2, 32)};
    imf_extent extent = imf_over_size(divide_up(strips.area.width, strips.columns),
                                      divide_up(strips.area.height, strips.rows), levels.depth);
    extent.scratch_bytes = (strips.columns + 1) * histogram_bytes(window);
    extent.shared_bytes = STRIP_WARPS * extent.scratch_bytes;
    return imf_launch(job, FOR_BINS("clahe_each_pixel", window), extent, levels, equalized, spreads,
                      window, strips);
}

/* The points on a patch's border are made twice, so it is as large as memory and the need for many
 * patches allow. */
static imf_status equalize_by_patches(const imf_job *job, imf_buffer levels, imf_buffer equalized,
                                      clahe_grid grid, imf_buffer places, imf_buffer spreads)
{
    const int row_bytes = job->device == IMF_DEVICE_CPU ? 128 << 10 : 16 << 10;
    const int points = (int)(row_bytes / histogram_bytes(grid.window));
    const int rows = job->device == IMF_DEVICE_CPU ? 32 : imf_clamp(32 / grid.window.reach, 3, 16);
    const grid_patches patches = {job->selection, points - 1, rows};
    imf_extent extent = imf_over_size(divide_up(grid.across.count, patches.columns),
                                      divide_up(grid.down.count, patches.rows), levels.depth);
    extent.scratch_bytes = extent.shared_bytes = 2 * (int64_t)row_bytes;
    return imf_launch(job, FOR_BINS("clahe_fine_grid", grid.window), extent, levels, equalized,
                      places, spreads, grid, patches);
}

/* Fills `rows` of `curves`, for the grid's rows from `first`. */
static void make_curves(const imf_job *job, imf_buffer levels, imf_buffer curves, clahe_grid grid,
                        int first, int rows, imf_buffer spreads)
{
    const int side = 2 * grid.window.reach + 1;
    const int pixels = imf_min(side, levels.width) * imf_min(side, levels.height);
    const int parts = divide_up(pixels, MOST_PIXELS_TO_COUNT), is_counted = parts > 1;
    imf_buffer counts = spreads; /* any words will do, if they are not read */
    if (is_counted) {
        counts = imf_alloc(job, IMF_U32, curves.width, rows, levels.depth);
        imf_fill(job, counts, 0);
        imf_launch(job, "clahe_count", imf_over_size(grid.across.count * parts, rows, levels.depth),
                   levels, counts, grid, first, parts);
    }
    imf_launch(job, FOR_BINS("clahe_curves", grid.window),
               imf_over_size(grid.across.count, rows, levels.depth), levels, counts, is_counted,
               curves, spreads, grid, first);
}

static imf_status equalize_by_table(const imf_job *job, imf_buffer levels, imf_buffer equalized,
                                    clahe_grid grid, imf_buffer places, imf_buffer spreads)
{
    const grid_axis across = grid.across, down = grid.down;
    const int at_once = job->device == IMF_DEVICE_CPU ? CPU_CURVES_AT_ONCE : GPU_CURVES_AT_ONCE;
    const int most_rows = imf_min(imf_max(at_once / across.count / levels.depth, 2), down.count);
    const imf_buffer curves =
        imf_alloc(job, IMF_F32, across.count * CLAHE_LEVELS, most_rows, levels.depth);
    const char *blend = job->device == IMF_DEVICE_CPU ? "clahe_blend_cells" : "clahe_blend";
    const int bottom = job->selection.y + job->selection.height;
    imf_status status = IMF_OK;
    for (imf_rect band = job->selection; band.y < bottom && status == IMF_OK;
         band.y += band.height) {
        const int first = place_in_grid(down, band.y).before;
        const int rows = imf_min(most_rows, down.count - first);
        const int end = first + rows < down.count ? grid_point(down, first + rows - 1) : bottom;
        band.height = imf_min(end, bottom) - band.y;
        make_curves(job, levels, curves, grid, first, rows, spreads);
        status = imf_launch(job, blend, imf_over_rect(band, levels.depth), levels, equalized,
                            curves, places, first);
    }
    imf_release(job, curves);
    return status;
}

static imf_status equalize(const imf_job *job, imf_buffer levels, imf_buffer equalized)
{
    const clahe_params *p = job->params;
    const clahe_window window = window_of(p->block, p->bins, p->slope);
    const imf_buffer spreads = make_spreads(job, window.bins);
    if (!p->fast)
        return equalize_each_pixel(job, levels, equalized, window, spreads);

    const clahe_grid grid = {window, lay_out_axis(levels.width, window.reach),
                             lay_out_axis(levels.height, window.reach)};
    const int length = levels.width + levels.height;
    const imf_buffer places = alloc_records(job, grid_place, length);
    imf_launch(job, "clahe_places", over_items(length), places, grid.across, grid.down);
    if (window.reach <= (job->device == IMF_DEVICE_CPU ? CPU_FINE_REACH : GPU_FINE_REACH))
        return equalize_by_patches(job, levels, equalized, grid, places, spreads);
    return equalize_by_table(job, levels, equalized, grid, places, spreads);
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
