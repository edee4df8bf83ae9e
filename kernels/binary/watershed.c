/* The steps of the watershed that treat each pixel alike: see watershed.h. */
#include "watershed.h"

#include "common/runs.h"
#include "distance.h"

IMF_GPU_ONLY_KERNEL(SPLIT_OBJECTS);

/* Over runs. */
IMF_KERNEL(sum_areas, (const pixel_run *, runs), (uint32_t *, areas))
{
    const pixel_run run = runs[x];
    imf_atomic_add(&areas[run.object], run.x1 - run.x0);
}

/* Over runs. `next` begins as where each object's list does. */
IMF_KERNEL(list_pixels, (const pixel_run *, runs), (uint32_t *, next), (int, width),
           (int32_t *, pixels))
{
    const pixel_run run = runs[x];
    int32_t *list = pixels + imf_atomic_add(&next[run.object], run.x1 - run.x0);
    for (int column = run.x0; column < run.x1; column++)
        *list++ = framed_index(column, run.y, width);
}

/* Over foreground pixels: puts the bits of each distance in the place of its square. */
IMF_KERNEL(take_roots, (const int32_t *, pixels), (uint32_t *, map), (uint32_t *, greatest))
{
    const uint32_t distance = imf_float_bits(distance_from_square(map[pixels[x]]));
    map[pixels[x]] = distance;
    raise_to(greatest, distance);
}

/* The background is still all ones. */
IMF_FN float distance_at(const uint32_t *map, int at)
{
    return imf_float_from_bits(imf_max((int32_t)map[at], 0));
}

/* On a ridge the true distance peaks between the pixels' centres; this estimates how high. */
IMF_FN float peak_height(const uint32_t *map, int at, int stride)
{
    const float distance = distance_at(map, at);
    float height = distance + 0.5f * ROOT_TWO;
    bool on_ridge = false;
    IMF_UNROLL
    for (int direction = 0; direction < 4; direction++) {
        const float ahead = distance_at(map, neighbor_of(at, direction, stride));
        const float behind = distance_at(map, neighbor_of(at, opposite(direction), stride));
        const bool is_ridge = distance >= imf_maxf(ahead, behind);
        const float base = is_ridge ? (ahead + behind) / 2 : imf_minf(ahead, behind);
        height = imf_minf(height, base + (direction % 2 ? ROOT_TWO : 1));
        on_ridge |= is_ridge;
    }
    return on_ridge ? height : distance;
}

/* Over foreground pixels. */
IMF_KERNEL(estimate_heights, (const int32_t *, pixels), (const uint32_t *, map), (int, width),
           (int, height), (float *, heights))
{
    const int at = pixels[x], stride = width + 2;
    const int column = at % stride, row = at / stride;
    const bool on_border = column == 1 || column == width || row == 1 || row == height;
    heights[at] = on_border ? distance_at(map, at) : peak_height(map, at, stride);
}

/* Over foreground pixels. A pixel may be a peak unless a neighbour is both farther from the
 * background and higher. */
IMF_KERNEL(prepare_cells, (const int32_t *, pixels), (const uint32_t *, map),
           (const float *, heights), (int, stride), (double, level_offset), (double, level_scale),
           (uint32_t *, cells))
{
    const int at = pixels[x];
    const float distance = distance_at(map, at), height = heights[at];
    bool is_overlooked = false, is_rim = false;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++) {
        const int neighbor = neighbor_of(at, direction, stride);
        const float neighbor_distance = distance_at(map, neighbor);
        is_rim |= neighbor_distance == 0;
        is_overlooked |= heights[neighbor_distance > distance ? neighbor : at] > height;
    }
    const int level =
        imf_clamp(1 + (int)floor((distance - level_offset) * level_scale + 0.5), 1, TOP_LEVEL);
    cells[at] = level | (is_overlooked ? 0 : CELL_CANDIDATE) | (is_rim ? CELL_RIM : 0);
}

IMF_POINT_KERNEL(show_set_cells, (const uint32_t *, cells), (imf_dst_u8, dst))
{
    IMF_AT(dst, x, y, 0) = cells[framed_index(x, y, dst.width)] & CELL_SET ? 255 : 0;
}
