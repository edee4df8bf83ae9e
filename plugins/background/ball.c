/* The rolling ball (Sternberg, 1983). The background is a grayscale opening by the ball, taken on a
 * shrunk image and enlarged again. background/ball.h describes the kernels; this file plans the
 * ball, and the pieces that the image is done in. */
#include "background/ball.h"

#include "../common/arrays.h"
#include "common/rounding.h"
#include "estimate.h"

/* The image is done in pieces of at most this many cells each way, to bound the memory. Small
 * planes are done together, in no more cells than such a piece has. */
enum { CPU_PIECE_CELLS = 1024, GPU_PIECE_CELLS = 4096 };

typedef struct rolling_ball {
    int shift;          /* it rolls on an image shrunk by 1 << shift */
    int reach;          /* half the side of the patch of it that is used, in cells */
    double radius;      /* in cells */
    imf_buffer heights; /* as ball_roll takes them */
} rolling_ball;

/* As in ImageJ, a larger ball rolls on a smaller image, and more of its rim is trimmed. */
static rolling_ball ball_of(double full_radius)
{
    static const int trim_percent[] = {24, 24, 32, 40};
    rolling_ball ball = {.shift = (full_radius > 10) + (full_radius > 30) + (full_radius > 100)};
    ball.radius = fmax(1, full_radius / (1 << ball.shift));
    const int trim = (int)(trim_percent[ball.shift] * ball.radius) / 100;
    ball.reach = (int)floor(ball.radius - trim + 0.5);
    return ball;
}

double ball_work(double radius)
{
    const rolling_ball ball = ball_of(radius);
    const double per_cell = 0.2 * (ball.reach + 1) * (ball.reach + 3);
    return 1.2 + per_cell / (1 << 2 * ball.shift);
}

static imf_buffer upload_heights(const imf_job *job, const rolling_ball *ball)
{
    const int reach = ball->reach, count = (reach + 1) * (2 * reach + 1);
    float *const heights = imf_memory(job, count * sizeof *heights), *height = heights;
    for (int dy = 0; heights && dy <= reach; dy++)
        for (int dx = -reach; dx <= reach; dx++)
            *height++ = (float)sqrt(fmax(0, ball->radius * ball->radius - dx * dx - dy * dy));
    return imf_upload(job, IMF_F32, heights, count);
}

static int cells_for(int pixels, int shift)
{
    return ((pixels - 1) >> shift) + 1;
}

static imf_buffer alloc_rolled(const imf_job *job, int width, int height, int depth)
{
    return imf_alloc(job, IMF_F32, round_up(width, ROLL_COLUMNS), round_up(height, ROLL_ROWS),
                     depth);
}

/* Rolls the ball over `from`, which it then releases. */
static void roll(const imf_job *job, imf_buffer from, imf_buffer to, const rolling_ball *ball)
{
    imf_extent extent = imf_over(to);
    extent.scratch_bytes = roll_scratch_bytes(ball->reach);
    extent.shared_bytes = roll_shared_bytes(ball->reach);
    imf_launch(job, "ball_roll", extent, from, to, ball->heights, ball->reach);
    imf_release(job, from);
}

static imf_status subtract_piece(const imf_job *job, imf_buffer src, imf_buffer dst, imf_rect piece,
                                 const rolling_ball *ball, background_plan plan)
{
    const int shift = ball->shift, margin = 2 * ball->reach;

    /* Enlarging reads one cell beyond the piece, and each roll `reach` more. */
    const cell_grid inner = {
        .shift = shift,
        .width = cells_for(src.width, shift),
        .height = cells_for(src.height, shift),
        .x = (piece.x >> shift) - 1,
        .y = (piece.y >> shift) - 1,
        .use = plan.use,
    };
    cell_grid outer = inner;
    outer.x -= margin;
    outer.y -= margin;
    const imf_buffer surface = alloc_rolled(job, cells_for(piece.width, shift) + 2,
                                            cells_for(piece.height, shift) + 2, src.depth);
    const imf_buffer centres =
        alloc_rolled(job, surface.width + margin, surface.height + margin, src.depth);
    const imf_buffer shrunk =
        imf_alloc(job, IMF_F32, centres.width + margin, centres.height + margin, src.depth);

    imf_launch(job, plan.smooths ? "ball_shrink" : "ball_shrink_unsmoothed", imf_over(shrunk), src,
               shrunk, outer);
    roll(job, shrunk, centres, ball);
    roll(job, centres, surface, ball);
    const imf_status status =
        imf_launch(job, "ball_subtract", imf_over_rect(piece, src.depth), src, dst, surface, inner);
    imf_release(job, surface);
    return status;
}

static void subtract_pieces(const imf_job *job, imf_buffer src, imf_buffer dst, int side,
                            const rolling_ball *ball, background_plan plan)
{
    imf_status status = IMF_OK;
    for (int64_t y = 0; y < src.height && status == IMF_OK; y += side) {
        for (int64_t x = 0; x < src.width && status == IMF_OK; x += side) {
            const imf_rect piece = {(int)x, (int)y, imf_min(side, (int)(src.width - x)),
                                    imf_min(side, (int)(src.height - y))};
            status = subtract_piece(job, src, dst, piece, ball, plan);
        }
    }
}

imf_status roll_ball(const imf_job *job, imf_buffer src, imf_buffer dst, background_plan plan)
{
    rolling_ball ball = ball_of(plan.radius);
    ball.heights = upload_heights(job, &ball);
    const int cells = job->device == IMF_DEVICE_CPU ? CPU_PIECE_CELLS : GPU_PIECE_CELLS;
    const double margin = 4 * ball.reach + 2 * ROLL_COLUMNS;
    const double plane_cells =
        (cells_for(src.width, ball.shift) + margin) * (cells_for(src.height, ball.shift) + margin);
    const int at_once = (int)fmax(1, (double)cells * cells / plane_cells);
    for (int z = 0; z < src.depth; z += at_once) {
        const int count = imf_min(at_once, src.depth - z);
        subtract_pieces(job, planes_from(src, z, count), planes_from(dst, z, count),
                        cells << ball.shift, &ball, plan);
    }
    return job_status(job);
}
