#include "medians.h"

#include "../common/arrays.h"
#include "common/rounding.h"
#include "networks.h"
#include "rank/small_disc.h"
#include "rank/sorted_tiles.h"

/* Blocks whose tiles do not fit shared memory each need a workspace. This many fill a large GPU. */
enum { BUFFERED_WORKERS = 512 };

static bool is_small_disc(disc window)
{
    return window.count == RADIUS_1_SAMPLES || window.count == RADIUS_2_SAMPLES;
}

static double network_work(disc window, imf_type type)
{
    return (is_small_disc(window) ? 0.05 : 0.1) * window.count * imf_type_size(type);
}

static double sorted_tiles_work(disc window, imf_type type)
{
    return (type == IMF_F32 ? 55 : 42) + 3.2 * window.reach;
}

static bool takes_network(disc window, imf_type type, int32_t device)
{
    if (device == IMF_DEVICE_CUDA)
        return network_radius(window) <=
               (type == IMF_F32 ? GPU_FLOAT_NETWORK_RADIUS : GPU_NETWORK_RADIUS);
    return network_radius(window) <= CPU_NETWORK_RADIUS &&
           network_work(window, type) < sorted_tiles_work(window, type);
}

double median_work(disc window, imf_type type)
{
    return takes_network(window, type, IMF_DEVICE_CPU) ? network_work(window, type)
                                                       : sorted_tiles_work(window, type);
}

static imf_status launch_gpu_network(const imf_job *job, imf_rect area, disc window,
                                     imf_buffer nan_seen)
{
    const network_layout layout = lay_out_gpu_network(window, job->src.type);
    const int first = area.x / word_pixels(job->src.type) & -NETWORK_ALIGNMENT;
    const int last = (area.x + area.width - 1) / word_pixels(job->src.type);
    imf_extent extent =
        imf_over_rect((imf_rect){first, area.y, last + 1 - first, area.height}, job->src.depth);
    extent.shared_bytes =
        (int64_t)sizeof(uint32_t) * NETWORK_PITCH * (NETWORK_TILE_ROWS + 2 * layout.radius);

    const char *kernel = layout.radius <= 4   ? "median_networks_to_4"
                         : layout.radius <= 6 ? "median_networks_to_6"
                                              : "median_networks_to_8";
    imf_buffer src = job->src, dst = job->dst;
    src.type = dst.type = IMF_U8;
    return imf_launch(job, kernel, extent, src, dst, layout, nan_seen);
}

static imf_status launch_small_disc(const imf_job *job, imf_rect area, disc window,
                                    imf_buffer nan_seen)
{
    imf_extent extent = imf_over_rect(area, job->src.depth);
    extent.scratch_bytes = SMALL_DISC_SIDE * SMALL_DISC_PITCH;
    return imf_launch(job, "median_small_disc", extent, job->src, job->dst, window.count, nan_seen);
}

static imf_status launch_cpu_network(const imf_job *job, imf_rect area, disc window,
                                     imf_buffer nan_seen)
{
    cpu_network network;
    const imf_status status = make_cpu_network(job, window, job->src.type, &network);
    if (status != IMF_OK)
        return status;
    const imf_buffer exchanges = upload_records(job, network.exchanges, network.program.length);
    imf_extent extent = imf_over_rect(area, job->src.depth);
    extent.scratch_bytes = network.scratch_bytes;
    return imf_launch(job, "median_program", extent, job->src, job->dst, window, exchanges,
                      network.program, nan_seen);
}

static imf_status launch_network(const imf_job *job, imf_rect area, disc window,
                                 imf_buffer nan_seen)
{
    if (job->device == IMF_DEVICE_CUDA)
        return launch_gpu_network(job, area, window, nan_seen);
    if (is_small_disc(window))
        return launch_small_disc(job, area, window, nan_seen);
    return launch_cpu_network(job, area, window, nan_seen);
}

static tile_plan plan_tiles(imf_rect area, disc window)
{
    tile_plan plan = {.area = area};
    plan.side = imf_min(TILE_MAX_SIDE, REGION_MAX_SIDE - 2 * window.reach);
    plan.across = divide_up(area.width, plan.side);
    plan.count = plan.workers = plan.across * divide_up(area.height, plan.side);
    const int region_side = plan.side + 2 * window.reach;
    plan.capacity = round_up(region_side * region_side, CHUNK);
    return plan;
}

static imf_status launch_sorted_tiles(const imf_job *job, imf_rect area, disc window,
                                      imf_buffer nan_seen, bool only_nan)
{
    tile_plan plan = plan_tiles(area, window);
    const int64_t worker_bytes = plan.capacity * GPU_BYTES_PER_PIXEL;
    plan.only_nan = only_nan;
    plan.in_buffer = job->device == IMF_DEVICE_CUDA &&
                     SORTER_SHARED_BYTES + worker_bytes > job->max_shared_bytes;
    if (plan.in_buffer)
        plan.workers = imf_clamp(BUFFERED_WORKERS / job->src.depth, 1, plan.count);
    const imf_buffer workspace = imf_alloc_array(
        job, IMF_U8, plan.in_buffer ? worker_bytes * plan.workers * job->src.depth : 1);

    imf_extent extent = imf_over_size(1, plan.workers, job->src.depth);
    extent.shared_bytes = SORTER_SHARED_BYTES + (plan.in_buffer ? 0 : worker_bytes);
    extent.scratch_bytes = plan.capacity * CPU_BYTES_PER_PIXEL;
    return imf_launch(job, "median_sorted_tiles", extent, job->src, job->dst, window, plan,
                      nan_seen, workspace);
}

imf_status filter_by_median(const imf_job *job, imf_rect area, disc window)
{
    const imf_buffer nan_seen = imf_alloc_array(job, IMF_U32, 1);
    if (!takes_network(window, job->src.type, job->device))
        return launch_sorted_tiles(job, area, window, nan_seen, false);

    /* Networks cannot leave NaN out, so sorted tiles do again whatever regions hold any. */
    const bool floats = job->src.type == IMF_F32;
    if (floats)
        imf_fill(job, nan_seen, 0);
    const imf_status status = launch_network(job, area, window, nan_seen);
    if (!floats)
        return status;
    return launch_sorted_tiles(job, area, window, nan_seen, true);
}
