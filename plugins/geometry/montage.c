/* ImageJ's MontageMaker, without labels. Each channel's planes are fetched a few at a time,
 * resized, and placed in a grid. */
#include "../common/arrays.h"
#include "../common/needed_slices.h"
#include "filters.h"
#include "resizing.h"

#include "geometry/grid.h"

/* ImageJ judges a picture's background by the commonest value in its last rows, and averages only
 * narrow tiles. */
enum { BACKGROUND_ROWS = 12, LIGHT_BACKGROUND = 200, NARROW_TILE = 200 };

typedef struct montage_params {
    int32_t columns, rows; /* 0 if left out */
    double scale;
    int32_t border;
} montage_params;

#define COUNT .flags = IMF_OPTIONAL, .min = 1, .max = 10000

static const imf_param params[] = {
    {IMF_INT(montage_params, columns), COUNT, .help = "Left out, as many as the planes need"},
    {IMF_INT(montage_params, rows), COUNT,
     .help = "Left out, as many as the planes need. With both, planes past the last tile are "
             "dropped"},
    {IMF_FLOAT(montage_params, scale), .flags = IMF_OPTIONAL, .min = 0.001, .max = 100,
     .help = "Of each tile. As in ImageJ, it is 1 if left out, but 0.5 if a row would be over 800 "
             "pixels wide, and 0.25 if over 1600"},
    {IMF_INT(montage_params, border), .unit = "px", .max = 10000,
     .help =
         "Between the tiles. It is white, but black for an 8-bit picture on a light background"},
};

typedef struct grid {
    int32_t columns, rows;
    int32_t planes; /* how many tiles are filled */
    int32_t tile_width, tile_height;
} grid;

static bool has_gaps(const imf_job *job)
{
    const grid *g = job->state;
    return ((const montage_params *)job->params)->border > 0 || g->planes < g->columns * g->rows;
}

/* Returns the scale that ImageJ's dialog proposes for a row of this many pixels. */
static double usual_scale(double row_width)
{
    if (row_width > 1600)
        return 0.25;
    return row_width > 800 ? 0.5 : 1;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const montage_params *p = job->params;
    const imf_image *in = job->in;
    const int planes = in->depth * in->frames;
    if (in->depth > 1 && in->frames > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image has both slices and frames; choose with substack, or z-project "
                        "it first");
    if (planes == 1 && in->channels > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "each channel has only one plane; to lay the channels out, put 'hyperstack "
                        "channels=1 slices=%d' before it",
                        in->channels);

    grid *g = job->state;
    g->rows = p->rows ? p->rows : (int)sqrt(planes);
    g->columns = p->columns ? p->columns : (planes - 1) / g->rows + 1;
    if (p->columns && !p->rows)
        g->rows = (planes - 1) / g->columns + 1;
    g->planes = (int)fmin(planes, (double)g->columns * g->rows);
    const double scale = isnan(p->scale) ? usual_scale((double)in->width * g->columns) : p->scale;
    const double width = fmax(1, trunc(in->width * scale));
    const double height = fmax(1, trunc(in->height * scale));
    const imf_status status = plan_size(job, plan, (width + p->border) * g->columns - p->border,
                                        (height + p->border) * g->rows - p->border);
    if (status != IMF_OK)
        return status;
    g->tile_width = (int32_t)width;
    g->tile_height = (int32_t)height;

    plan->out->depth = plan->out->frames = 1;
    scale_pixel_size(plan->out, 1 / scale, 1 / scale);
    plan->whole_stack = true;
    plan->selection = IMF_SELECTION_ENDS;
    plan->range = has_gaps(job) && in->type != IMF_U8 ? IMF_RANGE_OPENING : 0;
    plan->work *= g->planes * (scale == 1 ? 0.3 : 1.3 * fmax(1, scale * scale));
    return IMF_OK;
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    return (imf_slices){slice, image->channels, ((const grid *)job->state)->planes};
}

static bool has_light_background(const imf_job *job, imf_buffer bytes)
{
    const int rows = imf_min(BACKGROUND_ROWS, bytes.height);
    const int64_t count = (int64_t)rows * bytes.width;
    const imf_buffer strip = imf_crop(bytes, (imf_rect){0, bytes.height - rows, bytes.width, rows});
    uint8_t *samples = imf_memory(job, count * bytes.depth);
    if (!samples || imf_read(job, strip, samples) != IMF_OK)
        return false;

    int64_t histogram[256] = {0};
    for (const uint8_t *at = samples; at < samples + count; at++)
        histogram[bytes.depth == 1 ? *at : (*at + at[count] + at[2 * count] + 1) / 3]++;
    int mode = 0;
    for (int value = 1; value < 256; value++)
        mode = histogram[value] > histogram[mode] ? value : mode;
    return mode >= LIGHT_BACKGROUND;
}

/* Returns a byte for each pixel along a side of the montage, which is 1 between its tiles. */
static imf_buffer mark_borders(const imf_job *job, int32_t length, int32_t tile)
{
    const int32_t period = tile + ((const montage_params *)job->params)->border;
    uint8_t *marks = imf_memory(job, length);
    if (!marks)
        return (imf_buffer){0};
    for (int32_t i = 0; i < length; i++)
        marks[i] = i % period >= tile;
    return imf_upload(job, IMF_U8, marks, length);
}

/* Paints the borders, and the tiles that no plane fills. */
static void paint_gaps(const imf_job *job, imf_buffer first)
{
    const grid *g = job->state;
    float line, empty;
    if (first.type == IMF_U8) {
        empty = has_light_background(job, first) ? UINT8_MAX : 0;
        line = UINT8_MAX - empty;
    } else {
        const imf_range range = imf_opening_range(job, job->in, job->slice);
        empty = (float)fmin(range.low, 0);
        line = (float)range.high;
    }
    const imf_buffer dst = job->dst;
    imf_launch(job, "paint_grid", imf_over(dst), dst, mark_borders(job, dst.width, g->tile_width),
               mark_borders(job, dst.height, g->tile_height), line, empty);
}

static void place_tiles(const imf_job *job, imf_buffer tiles, int32_t first)
{
    const grid *g = job->state;
    const int border = ((const montage_params *)job->params)->border;
    const tile_grid places = {g->columns, g->tile_width + border, g->tile_height + border};
    imf_launch(job, "place_tiles", imf_over(tiles), tiles, job->dst, places, first);
}

static void place_scaled(const imf_job *job, imf_buffer planes, int32_t first)
{
    const grid *g = job->state;
    const resize_method method = {whole_image(job), INTERPOLATE_BILINEAR,
                                  g->tile_width < NARROW_TILE};
    const imf_buffer tiles =
        imf_alloc(job, planes.type, g->tile_width, g->tile_height, planes.depth);
    resize_planes(job, &method, planes, tiles);
    place_tiles(job, tiles, first);
    imf_release(job, tiles);
}

static imf_status run(const imf_job *job)
{
    const grid *g = job->state;
    const imf_image *in = job->in;
    for (needed_slices some = {0}; fetch_more(job, g->planes, &some);) {
        if (some.first == 0 && has_gaps(job))
            paint_gaps(job, planes_from(some.planes, 0, in->colors));
        if (g->tile_width == in->width && g->tile_height == in->height)
            place_tiles(job, some.planes, some.first);
        else
            place_scaled(job, some.planes, some.first);
    }
    return job_status(job);
}

const imf_filter montage_filter = {
    .name = "montage",
    .summary = "Lay the planes of a stack out in a grid",
    .category = "Stacks",
    .keywords = "contact sheet, tile, panels, gallery, figure",
    .imagej = "Image > Stacks > Make Montage",
    .description = "The planes go row by row, and each channel makes its own montage. With neither "
                   "columns nor rows, the grid is about square. Alpha is dropped.",
    .example = "columns=2 border=2",
    .state_size = sizeof(grid),
    IMF_PARAMS(montage_params, params),
    .setup = setup,
    .run = run,
    .needs = needs,
};
