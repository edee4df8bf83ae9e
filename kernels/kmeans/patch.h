/* Reads a patch of the image as a batch of points. */
#ifndef KERNELS_KMEANS_PATCH_H
#define KERNELS_KMEANS_PATCH_H

#include "batch.h"
#include "lab.h"

typedef struct patch {
    int x, y;
    int width, height; /* less than PATCH_SIDE at the area's end */
    int index;
} patch;

IMF_FN patch patch_at(int x, int y, imf_rect area)
{
    const patch p = {x, y, imf_min(area.width - (x - area.x), PATCH_SIDE),
                     imf_min(area.height - (y - area.y), PATCH_SIDE),
                     (y - area.y) / PATCH_SIDE * divide_up(area.width, PATCH_SIDE) +
                         (x - area.x) / PATCH_SIDE};
    return p;
}

/* Loops over this lane's points `i`, with the column and row of each in the patch. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
#if IMF_GPU
#define FOR_PIXELS(i, column, row)                                                                 \
    IMF_UNROLL                                                                                     \
    for (int i = 0, column = LANE % PATCH_SIDE, row = LANE / PATCH_SIDE; i < PER_LANE;                 \
         i++, row += GPU_WARP_SIZE / PATCH_SIDE)
#else
#define FOR_PIXELS(i, column, row)                                                                 \
    for (int row = 0; row < PATCH_SIDE; row++)                                                     \
        IMF_INDEPENDENT KEEP_LOOP                                                                   \
        for (int column = 0, i = row * PATCH_SIDE; column < PATCH_SIDE; column++, i++)
#endif
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

IMF_FN bool is_whole(patch p)
{
    return p.width == PATCH_SIDE && p.height == PATCH_SIDE;
}

IMF_FN imf_src samples_of(imf_src_u8 bytes, imf_type type)
{
    const imf_src src = {bytes.data, bytes.pitch, bytes.stride, 0, 0, 0, type};
    return src;
}

IMF_FN point point_of_samples(point samples, point_space space)
{
    float *at = samples.at;
    const float per_white = space.per_white;
    if (space.lab && has_three_colors(space.metric.axes)) {
        const lab_color lab = lab_of_rgb(at[0] * per_white, at[1] * per_white, at[2] * per_white);
        at[0] = lab.l;
        at[1] = lab.a;
        at[2] = lab.b;
    } else if (space.lab) {
        at[0] = lightness_of_gray(at[0] * per_white);
    }
    FOR_AXES (axis, space.metric.axes & AXES_RGB)
        at[axis] *= space.scale;
    return samples;
}

/* Where a patch is cut, other pixels of it stand in for the missing ones. */
IMF_FN void load_plane(float values[PER_LANE], imf_src src, patch p, int plane, float scale,
                       bool whole)
{
    src.data = IMF_ROW(src, p.y, plane);
#if IMF_GPU
    /* Stepping a pointer takes a third of the instructions of finding each address. */
    const int x = p.x + imf_min(LANE % PATCH_SIDE, p.width - 1), step = GPU_WARP_SIZE / PATCH_SIDE;
    int row = imf_min(LANE / PATCH_SIDE, p.height - 1);
    src.data = (const char *)IMF_ROW(src, row, 0) + (int64_t)x * imf_type_size(src.type);
    FOR_LANE (i) {
        values[i] = imf_get(src, 0, 0, 0) * scale;
        if (whole || (row += step) < p.height)
            src.data = IMF_ROW(src, step, 0);
    }
#else
    /* The processor cannot follow so many rows at once by itself. */
    enum { CACHE_LINE_BYTES = 64 };
    for (int row = 0; whole && row < PATCH_SIDE; row++)
        __builtin_prefetch((const char *)IMF_ROW(src, row, 0) +
                           (int64_t)p.x * imf_type_size(src.type) + CACHE_LINE_BYTES);
    FOR_PIXELS (i, column, row)
        values[i] = imf_get(src, p.x + (whole ? column : imf_min(column, p.width - 1)),
                            whole ? row : imf_min(row, p.height - 1), 0) *
                    scale;
#endif
}

IMF_FN void load_planes(batch *b, imf_src src, patch p, int axes, float scale, bool whole)
{
    if (has_three_colors(axes)) {
        FOR_AXES (axis, AXES_RGB)
            load_plane(b->at[axis], src, p, axis, scale, whole);
    } else {
        load_plane(b->at[0], src, p, 0, scale, whole);
    }
}

IMF_FN void load_samples(batch *b, imf_src src, patch p, int axes, float scale)
{
    if (is_whole(p))
        load_planes(b, src, p, axes, scale, true);
    else
        load_planes(b, src, p, axes, scale, false);
}

IMF_FN void convert_to_lab(batch *b, point_space space, int color_axes)
{
    space.lab = true;
    space.metric.axes = color_axes;
    FOR_LANE (i) {
        const point lab = point_of_samples(lane_point(b, i, color_axes), space);
        FOR_AXES (axis, color_axes)
            b->at[axis][i] = lab.at[axis];
    }
}

IMF_FN void load_colors(batch *b, imf_src_u8 image, patch p, point_space space)
{
    const int axes = space.metric.axes;
    const float scale = space.lab ? 1 : space.scale;
    if (space.type == IMF_U8)
        load_samples(b, samples_of(image, IMF_U8), p, axes, scale);
    else if (space.type == IMF_U16)
        load_samples(b, samples_of(image, IMF_U16), p, axes, scale);
    else
        load_samples(b, samples_of(image, IMF_F32), p, axes, scale);
    if (space.lab && has_three_colors(axes))
        convert_to_lab(b, space, AXES_RGB);
    else if (space.lab)
        convert_to_lab(b, space, AXES_GRAY);
}

/* A pixel's position is that of its middle. */
IMF_FN float position_of(int first, int offset)
{
    return (float)first + ((float)offset + 0.5f);
}

IMF_FN int row_in_layer(int y, point_space space)
{
    return y & ~space.layer_bits;
}

IMF_FN void load_positions(batch *b, patch p, point_space space)
{
    FOR_PIXELS (i, column, row) {
        b->at[AXIS_X][i] = position_of(p.x, column);
        b->at[AXIS_Y][i] = position_of(row_in_layer(p.y, space), row);
    }
}

/* Gives NaN colours to the pixels that are masked out, or lie beyond a patch that is cut. */
IMF_FN void load_weights(batch *b, imf_src_u8 mask, patch p, point_space space)
{
    float weights[PER_LANE];
    FOR_LANE (i)
        weights[i] = 1;
    if (space.masked && is_whole(p)) {
        load_plane(weights, samples_of(mask, IMF_U8), p, 0, 1, true);
    } else {
        if (space.masked)
            load_plane(weights, samples_of(mask, IMF_U8), p, 0, 1, false);
        FOR_PIXELS (i, column, row)
            weights[i] *= (float)((column < p.width) & (row < p.height));
    }
    if (space.weighted) {
        FOR_LANE (i)
            b->at[AXIS_WEIGHT][i] = weights[i];
    }
    /* Setting all its bits makes a float NaN. */
    FOR_AXES (axis, space.metric.axes & AXES_RGB) {
        FOR_LANE (i)
            b->at[axis][i] =
                imf_float_from_bits(imf_float_bits(b->at[axis][i]) | -(uint32_t)(weights[i] == 0));
    }
}

/* Leaves out the positions unless `axes` has them. `all_count` spares reading the mask. */
IMF_FN void load_patch(batch *b, imf_src_u8 image, imf_src_u8 mask, patch p, point_space space,
                       int axes, bool all_count)
{
    load_colors(b, image, p, space);
    if (IMF_GPU || has_axis(axes, AXIS_X))
        load_positions(b, p, space);
    if (!all_count)
        load_weights(b, mask, p, space);
    b->weighted = space.weighted;
}

#endif
