/* Finds the pixels that count, and draws some of them. */
#include "patch.h"
#include "random.h"

/* Loops over this lane's pixels in a run of `length`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_RUN(i, length)                                                                         \
    UNROLL_ON_GPU                                                                                  \
    for (int i = 0; i < PER_LANE && place_of(i) < (length); i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Finds the bits of each pixel's largest magnitude. They put infinity and NaN above every number.
 */
IMF_FN void measure_run(int sizes[PER_LANE], imf_src src, int x, int y, int length)
{
    FOR_LANE (i)
        sizes[i] = 0;
    for (int plane = 0; src.type == IMF_F32 && plane < src.depth; plane++) {
        FOR_RUN (i, length)
            sizes[i] =
                imf_max(sizes[i], (int)(imf_get_raw(src, x + place_of(i), y, plane) & 0x7fffffff));
    }
}

IMF_TUNED_KERNEL(KMEANS_FIND_PIXELS)
{
    const int infinite = (int)imf_float_bits(IMF_INFINITY);
    for (int row = WARP_INDEX; row < tile.y1 - tile.y0; row += BLOCK_WARPS) {
        for (int run = 0; run < divide_up(tile.x1 - tile.x0, BATCH); run++) {
            const int x = tile.x0 + run * BATCH, y = tile.y0 + row;
            const int length = imf_min(tile.x1 - x, BATCH);
            int sizes[PER_LANE], largest = 0;
            float counted[PER_LANE] = {0};
            measure_run(sizes, src, x, y, length);
            FOR_RUN (i, length) {
                const int at = x + place_of(i);
                const bool opaque = !has_alpha || imf_get(alpha, at, y, 0) > 0;
                const bool selected = !has_selection || IMF_AT(selection, at, y, 0);
                const int counts = opaque & selected & (sizes[i] < infinite);
                IMF_AT(mask, at, y, 0) = (uint8_t)counts;
                counted[i] = (float)counts;
                largest = imf_max(largest, sizes[i] & -counts);
            }
            const run_pixels counted_here = {(uint32_t)warp_total(counted),
                                             imf_float_from_bits(warp_max((uint32_t)largest))};
            if (LANE == 0)
                runs[(int64_t)(y - area.y) * divide_up(area.width, BATCH) + (x - area.x) / BATCH] =
                    counted_here;
        }
    }
}

/* Returns the pixel that has `rank` counted pixels before it, in raster order. `before` holds that
 * number for each run of BATCH pixels. */
IMF_FN imf_rect find_pixel(uint32_t rank, imf_src_u8 mask, point_space space,
                           const uint32_t *before)
{
    imf_rect at = space.area;
    if (!space.masked) {
        at.x += (int)(rank % (uint32_t)at.width);
        at.y += (int)(rank / (uint32_t)at.width);
        return at;
    }
    const int row_runs = divide_up(at.width, BATCH);
    int run = 0;
    for (int end = row_runs * at.height; end - run > 1;) {
        const int middle = run + (end - run) / 2;
        if (before[middle] <= rank)
            run = middle;
        else
            end = middle;
    }
    at.x += run % row_runs * BATCH;
    at.y += run / row_runs;
    int to_pass = (int)(rank - before[run]);
    while ((to_pass -= IMF_AT(mask, at.x, at.y, 0)) >= 0)
        at.x++;
    return at;
}

/* An item is a column of `points`. */
IMF_KERNEL(kmeans_draw, (imf_src_u8, image), (imf_src_u8, mask), (point_space, space),
           (const uint32_t *, before), (draw_plan, plan), (imf_dst_f32, points))
{
    const uint64_t within =
        plan.at_random ? (random_at(plan.seed, x) >> 32) * plan.total >> 32 : plan.total / 2;
    const uint32_t rank = (uint32_t)((x * plan.total + within) / (uint32_t)points.width);
    const imf_rect at = find_pixel(rank, mask, space, before);
    point samples = {{0}};
    FOR_AXES (axis, space.metric.axes)
        samples.at[axis] = axis < COLOR_AXES
                               ? imf_get(samples_of(image, space.type), at.x, at.y, axis)
                               : position_of(axis == AXIS_X ? at.x : row_in_layer(at.y, space), 0);
    const point drawn = point_of_samples(samples, space);
    FOR_AXES (axis, AXES_RGB | AXES_POSITION)
        IMF_AT(points, x, axis, 0) = drawn.at[axis];
}
