#include "medians.h"

#include "../common/arrays.h"

#include "rank_3d/median.h"

static const struct {
    int voxels;
    const char *kernel;
} networks[] = {
    {7, "median_network_7"},   {19, "median_network_19"},   {33, "median_network_33"},
    {63, "median_network_63"}, {125, "median_network_125"},
};

static imf_status select_by_bits(const imf_job *job, const ball_window *window, imf_buffer rows,
                                 imf_rect area)
{
    if (area.width == 0 || area.height == 0)
        return IMF_OK;
    imf_extent extent = imf_over_rect(area, job->dst.depth);
    extent.scratch_bytes = (int64_t)MEDIAN_STRIP_BYTES * window->shape.voxels;
    return imf_launch(job, "median_by_bits", extent, job->src, job->dst, rows,
                      shape_for_run(job, window));
}

/* Lists the offsets that are inside for plane `z` of src. */
static network_taps taps_at(const imf_job *job, const ball_window *window, int z)
{
    const imf_buffer src = job->src;
    network_taps taps = {.type = src.type, .left = window->shape.reach_x};
    for (const ball_row *row = window->rows; row < window->rows + window->shape.row_count; row++) {
        if (z + row->dz < 0 || z + row->dz >= src.depth)
            continue;
        for (int64_t dx = -row->half; dx <= row->half; dx++)
            taps.bytes[taps.count++] =
                row->dz * src.stride + row->dy * src.pitch + dx * imf_type_size(src.type);
    }
    return taps;
}

/* Takes `count` planes of dst from `first`, whose windows all have the same offsets inside. */
static void sort_planes(const imf_job *job, const ball_window *window, imf_rect inner, int first,
                        int count)
{
    const int z = first + shape_for_run(job, window).src_z;
    const network_taps taps = taps_at(job, window, z);
    int network = 0;
    while (networks[network].voxels < taps.count)
        network++;

    imf_buffer src = imf_plane(job->src, z), dst = imf_plane(job->dst, first);
    src.depth = dst.depth = count;
    src.type = dst.type = IMF_U8;
    const imf_rect threads = {0, inner.y, inner.width / voxels_for_a_thread(taps.type),
                              inner.height};
    imf_launch(job, networks[network].kernel, imf_over_rect(threads, count), src, dst, taps);
}

/* The planes near either end of the volume each take a launch, and the rest take one together. */
static void sort_all_planes(const imf_job *job, const ball_window *window, imf_rect inner)
{
    const ball shape = shape_for_run(job, window);
    const int first_whole = shape.reach_z - shape.src_z;
    const int end_whole = imf_min(job->src.depth - shape.reach_z - shape.src_z, job->dst.depth);
    for (int z = 0, count; z < job->dst.depth; z += count) {
        count = z >= first_whole && z < end_whole ? end_whole - z : 1;
        sort_planes(job, window, inner, z, count);
    }
}

imf_status launch_medians(const imf_job *job, const ball_window *window)
{
    const ball shape = window->shape;
    const int width = job->dst.width, height = job->dst.height;
    const imf_buffer rows = upload_records(job, window->rows, shape.row_count);
    const imf_rect inner = {shape.reach_x, shape.reach_y,
                            (width - 2 * shape.reach_x) & -voxels_for_a_thread(job->src.type),
                            height - 2 * shape.reach_y};
    const bool has_inner = inner.width > 0 && inner.height > 0;
    if (job->device == IMF_DEVICE_CPU || shape.voxels > MAX_NETWORK_VOXELS || !has_inner)
        return select_by_bits(job, window, rows, whole_image(job));

    sort_all_planes(job, window, inner);
    const int right = inner.x + inner.width, bottom = inner.y + inner.height;
    const imf_rect sides[] = {{0, 0, width, inner.y},
                              {0, inner.y, inner.x, inner.height},
                              {right, inner.y, width - right, inner.height},
                              {0, bottom, width, height - bottom}};
    for (size_t i = 0; i < sizeof sides / sizeof *sides; i++)
        select_by_bits(job, window, rows, sides[i]);
    return job_status(job);
}
