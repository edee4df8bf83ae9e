/* ImageJ's BackgroundSubtracter, with its rolling ball (Sternberg, 1983). The background is a
 * grayscale opening by the ball, taken on a shrunk image and enlarged again. background/ball.h
 * describes the kernels; this file plans the ball, and the pieces that the image is done in. */
#include "../common/integers.h"
#include "background/ball.h"
#include "common/rounding.h"

#include <imgfilter/plugin.h>

typedef struct background_params {
    double radius;
    bool light;
} background_params;

static const imf_param params[] = {
    {IMF_FLOAT(background_params, radius), .unit = "px", .min = 0.0001, .max = 2000, .initial = 50,
     .help = "Radius of the ball; at least that of the largest object to keep"},
    {IMF_BOOL(background_params, light), .help = "The objects are darker than the background"},
};

/* The image is done in pieces of at most this many cells each way, to bound the memory. */
enum { CPU_PIECE_CELLS = 1024, GPU_PIECE_CELLS = 4096 };

typedef struct rolling_ball {
    int shift; /* it rolls on an image shrunk by 1 << shift */
    int reach; /* half the side of the patch of it that is used, in cells */
    float *heights;
} rolling_ball;

static int height_count(const rolling_ball *ball)
{
    return (ball->reach + 1) * (2 * ball->reach + 1);
}

/* As in ImageJ, a larger ball rolls on a smaller image, and more of its rim is trimmed. */
static imf_status make_ball(const imf_job *job, double full_radius, rolling_ball *ball)
{
    static const int trim_percent[] = {24, 24, 32, 40};
    ball->shift = (full_radius > 10) + (full_radius > 30) + (full_radius > 100);
    const double radius = fmax(1, full_radius / (1 << ball->shift));
    const int trim = (int)(trim_percent[ball->shift] * radius) / 100;
    ball->reach = (int)floor(radius - trim + 0.5);

    float *height = ball->heights = imf_memory(job, height_count(ball) * sizeof(float));
    if (!height)
        return IMF_ERR_MEMORY;
    for (int dy = 0; dy <= ball->reach; dy++)
        for (int dx = -ball->reach; dx <= ball->reach; dx++)
            *height++ = (float)sqrt(fmax(0, radius * radius - dx * dx - dy * dy));
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const background_params *p = job->params;
    rolling_ball *ball = job->state;
    const imf_status status = make_ball(job, p->radius, ball);

    const double per_cell = 0.2 * (ball->reach + 1) * (ball->reach + 3);
    plan->work *= 1.2 + per_cell / (1 << 2 * ball->shift);
    plan->flags = IMF_PLAN_REENTRANT;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    return status;
}

static int cells_for(int pixels, int shift)
{
    return ((pixels - 1) >> shift) + 1;
}

static imf_buffer alloc_rolled(const imf_job *job, int width, int height)
{
    return imf_alloc(job, IMF_F32, round_up(width, ROLL_COLUMNS), round_up(height, ROLL_ROWS), 1);
}

/* Rolls the ball over `from`, which it then releases. */
static void roll(const imf_job *job, imf_buffer from, imf_buffer to, imf_buffer heights)
{
    const rolling_ball *ball = job->state;
    imf_extent extent = imf_over(to);
    extent.scratch_bytes = roll_scratch_bytes(ball->reach);
    imf_launch(job, "ball_roll", extent, from, to, heights, ball->reach);
    imf_release(job, from);
}

static imf_status subtract_piece(const imf_job *job, imf_buffer src, imf_buffer dst, imf_rect piece,
                                 imf_buffer heights)
{
    const background_params *p = job->params;
    const rolling_ball *ball = job->state;
    const int shift = ball->shift, margin = 2 * ball->reach;

    /* Enlarging reads one cell beyond the piece, and each roll `reach` more. */
    const cell_grid inner = {
        .shift = shift,
        .width = cells_for(src.width, shift),
        .height = cells_for(src.height, shift),
        .x = (piece.x >> shift) - 1,
        .y = (piece.y >> shift) - 1,
        .sign = p->light != has_inverting_lut(job->in) ? -1 : 1,
    };
    cell_grid outer = inner;
    outer.x -= margin;
    outer.y -= margin;
    const imf_buffer surface =
        alloc_rolled(job, cells_for(piece.width, shift) + 2, cells_for(piece.height, shift) + 2);
    const imf_buffer centres = alloc_rolled(job, surface.width + margin, surface.height + margin);
    const imf_buffer shrunk =
        imf_alloc(job, IMF_F32, centres.width + margin, centres.height + margin, 1);

    imf_launch(job, "ball_shrink", imf_over(shrunk), src, shrunk, outer);
    roll(job, shrunk, centres, heights);
    roll(job, centres, surface, heights);
    const imf_status status =
        imf_launch(job, "ball_subtract", imf_over_rect(piece, 1), src, dst, surface, inner);
    imf_release(job, surface);
    return status;
}

static imf_status subtract_plane(const imf_job *job, imf_buffer src, imf_buffer dst,
                                 imf_buffer heights)
{
    const rolling_ball *ball = job->state;
    const int cells = job->device == IMF_DEVICE_CPU ? CPU_PIECE_CELLS : GPU_PIECE_CELLS;
    const int side = cells << ball->shift;
    imf_status status = IMF_OK;
    for (int64_t y = 0; y < src.height && status == IMF_OK; y += side) {
        for (int64_t x = 0; x < src.width && status == IMF_OK; x += side) {
            const imf_rect piece = {(int)x, (int)y, imf_min(side, (int)(src.width - x)),
                                    imf_min(side, (int)(src.height - y))};
            status = subtract_piece(job, src, dst, piece, heights);
        }
    }
    return status;
}

/* Corrects the brightness of 8-bit RGB. Two planes of dst serve as its working space. */
static imf_status subtract_from_brightness(const imf_job *job, imf_buffer heights)
{
    const imf_buffer brightness = imf_plane(job->dst, 1), corrected = imf_plane(job->dst, 0);
    imf_launch(job, "take_brightness", imf_over(brightness), job->src, brightness);
    subtract_plane(job, brightness, corrected, heights);
    return imf_launch(job, "restore_color", imf_over(corrected), job->src, job->dst);
}

static imf_status run(const imf_job *job)
{
    const rolling_ball *ball = job->state;
    const imf_buffer heights = imf_upload(job, IMF_F32, ball->heights, height_count(ball));
    if (job->src.type == IMF_U8 && job->src.depth == 3)
        return subtract_from_brightness(job, heights);

    imf_status status = IMF_OK;
    for (int z = 0; z < job->src.depth; z++)
        status = subtract_plane(job, imf_plane(job->src, z), imf_plane(job->dst, z), heights);
    return status;
}

static const imf_filter subtract_background = {
    .name = "subtract-background",
    .summary = "Remove a smooth, uneven background with a rolling ball",
    .category = "Contrast and background",
    .keywords = "background, rolling ball, illumination, shading",
    .imagej = "Process > Subtract Background",
    .description = "The background is the surface that a ball sweeps as it rolls under the image, "
                   "seen as a landscape whose heights are the samples. It becomes black, or white "
                   "with light=true; in a float image it becomes 0 either way.\n\n"
                   "In 8-bit RGB the brightness is corrected, and hue and saturation are kept to 8 "
                   "bits. Other colour images are done channel by channel. A selection is ignored.",
    .example = "radius=50",
    .state_size = sizeof(rolling_ball),
    IMF_PARAMS(background_params, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &subtract_background);
