#include "medians.h"

#include "../common/arrays.h"

#include "common/rounding.h"
#include "rank_3d/median.h"

static const struct {
    int voxels;
    const char *kernel;
} networks[] = {
    {7, "median_network_7"},   {19, "median_network_19"},   {33, "median_network_33"},
    {63, "median_network_63"}, {125, "median_network_125"},
};

static imf_status select_by_bits(const imf_job *job, const ball_window *window)
{
    const imf_buffer rows = upload_records(job, window->rows, window->shape.row_count);
    imf_extent extent = imf_over(job->dst);
    extent.scratch_bytes = (int64_t)MEDIAN_STRIP_BYTES * window->shape.voxels;
    return imf_launch(job, "median_by_bits", extent, job->src, job->dst, rows,
                      shape_for_run(job, window));
}

static network_taps list_taps(const imf_job *job, const ball_window *window)
{
    const imf_buffer src = job->src;
    network_taps taps = {.type = src.type, .window = shape_for_run(job, window)};
    int i = 0;
    for (const ball_row *row = window->rows; row < window->rows + window->shape.row_count; row++) {
        for (int64_t dx = -row->half; dx <= row->half; dx++, i++) {
            taps.bytes[i] =
                row->dz * src.stride + row->dy * src.pitch + dx * imf_type_size(src.type);
            taps.dx[i] = (int8_t)dx;
            taps.dy[i] = (int8_t)row->dy;
            taps.dz[i] = (int8_t)row->dz;
        }
    }
    return taps;
}

static imf_status sort_by_network(const imf_job *job, const ball_window *window)
{
    int network = 0;
    while (networks[network].voxels < window->shape.voxels)
        network++;
    imf_buffer src = job->src, dst = job->dst;
    const int threads = divide_up(dst.width, voxels_for_a_thread(dst.type));
    src.type = dst.type = IMF_U8;
    return imf_launch(job, networks[network].kernel, imf_over_size(threads, dst.height, dst.depth),
                      src, dst, list_taps(job, window));
}

imf_status launch_medians(const imf_job *job, const ball_window *window)
{
    if (job->device == IMF_DEVICE_CPU || window->shape.voxels > MAX_NETWORK_VOXELS)
        return select_by_bits(job, window);
    return sort_by_network(job, window);
}
