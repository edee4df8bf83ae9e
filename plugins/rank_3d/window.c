#include "window.h"

/* ImageJ takes a radius as a float and squares it as one. That rounding decides the offsets that
 * lie on the surface. */
static double weight_of(double radius)
{
    const float r = (float)radius;
    return r < 1 ? 0 : 1.0 / (r * r);
}

static int reach_of(double radius)
{
    return (int)(float)radius;
}

/* Returns the half-width of a row, or -1 if the window has none there. */
static int half_width(along_axes radii, int dy, int dz)
{
    const along_axes weights = {weight_of(radii.x), weight_of(radii.y), weight_of(radii.z)};
    int half = reach_of(radii.x);
    while (half >= 0 && half * half * weights.x + dy * dy * weights.y + dz * dz * weights.z > 1)
        half--;
    return half;
}

imf_status make_window(const imf_job *job, along_axes radii, ball_window *made)
{
    const int most_y = reach_of(radii.y), most_z = reach_of(radii.z);
    ball_row *rows = imf_memory(job, sizeof *rows * (2 * most_y + 1) * (2 * most_z + 1));
    if (!rows)
        return IMF_ERR_MEMORY;
    ball shape = {0};
    for (int dz = -most_z; dz <= most_z; dz++) {
        for (int dy = -most_y; dy <= most_y; dy++) {
            const int half = half_width(radii, dy, dz);
            if (half < 0)
                continue;
            rows[shape.row_count++] = (ball_row){dy, dz, half};
            shape.voxels += 2 * half + 1;
            shape.reach_x = imf_max(shape.reach_x, half);
            shape.reach_y = imf_max(shape.reach_y, dy);
            shape.reach_z = imf_max(shape.reach_z, dz);
        }
    }
    *made = (ball_window){shape, rows};
    return IMF_OK;
}

ball shape_for_run(const imf_job *job, const ball_window *window)
{
    ball shape = window->shape;
    shape.src_z = job->dst_z - job->src_z;
    return shape;
}
