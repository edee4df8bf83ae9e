#include "medians.h"

#include "../common/arrays.h"
#include "bit_planes.h"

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

typedef struct offset {
    int dx, dy, dz;
} offset;

static void add_tap(tap_list *list, imf_buffer src, offset to)
{
    const int i = list->count++;
    list->bytes[i] =
        to.dz * src.stride + to.dy * src.pitch + (int64_t)to.dx * imf_type_size(src.type);
    list->axes[i] = pack_axes(to.dx, to.dx, to.dy, to.dz);
}

static bool has_tap(const tap_list *list, offset to)
{
    for (int i = 0; i < list->count; i++)
        if (list->axes[i] == pack_axes(to.dx, to.dx, to.dy, to.dz))
            return true;
    return false;
}

/* Lists up to `most` of the offsets that lie in the windows of all of a thread's rows. */
static tap_list list_shared_taps(imf_buffer src, const ball_window *window, int rows, int most)
{
    tap_list list = {0};
    for (int i = rows - 1; i < window->shape.row_count; i++) {
        const ball_row row = window->rows[i], above = window->rows[i - (rows - 1)];
        const int half = above.dz == row.dz ? imf_min(row.half, above.half) : -1;
        for (int dx = -half; dx <= half && list.count < most; dx++)
            add_tap(&list, src, (offset){dx, row.dy, row.dz});
    }
    return list;
}

static network_taps list_taps(const imf_job *job, const ball_window *window, int network_voxels)
{
    const int half = network_voxels / 2;
    network_taps taps = {.type = job->src.type, .window = shape_for_run(job, window), .rows = 2};
    taps.shared = list_shared_taps(job->src, window, taps.rows, half);
    if (window->shape.voxels - taps.shared.count > half + 1) {
        taps.rows = 1;
        taps.shared = list_shared_taps(job->src, window, taps.rows, half);
    }
    for (int y = 0; y < taps.rows; y++)
        for (const ball_row *row = window->rows; row < window->rows + window->shape.row_count;
             row++)
            for (offset to = {-row->half, y + row->dy, row->dz}; to.dx <= row->half; to.dx++)
                if (!has_tap(&taps.shared, to))
                    add_tap(&taps.own[y], job->src, to);
    return taps;
}

static imf_status sort_by_network(const imf_job *job, const ball_window *window)
{
    int network = 0;
    while (networks[network].voxels < window->shape.voxels)
        network++;
    const network_taps taps = list_taps(job, window, networks[network].voxels);
    imf_buffer src = job->src, dst = job->dst;
    const imf_extent threads = imf_over_size(divide_up(dst.width, voxels_for_a_thread(dst.type)),
                                             divide_up(dst.height, taps.rows), dst.depth);
    src.type = dst.type = IMF_U8;
    return imf_launch(job, networks[network].kernel, threads, src, dst, taps);
}

imf_status launch_medians(const imf_job *job, const ball_window *window)
{
    if (job->device == IMF_DEVICE_CPU)
        return select_by_bits(job, window);
    /* Bit planes take time for each column, and beat the largest network unless it has many. */
    const int most_to_sort = window->shape.reach_x > 3 ? MAX_NETWORK_VOXELS : MAX_HALF_VOXELS;
    if (window->shape.voxels > most_to_sort)
        return select_by_planes(job, window);
    return sort_by_network(job, window);
}
