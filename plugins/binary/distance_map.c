#include "binary.h"

#include "binary/distance.h"

static void sweep_on_cpu(const imf_job *job, imf_buffer squares)
{
    const imf_buffer sources = imf_alloc(job, IMF_U32, job->in->width + 2, 4, 2);
    for (int half = 0; half < 2; half++)
        imf_launch(job, "sweep_rows", imf_over_size(1, 1, 2), job->src, sources, half, squares);
}

static void sweep_on_gpu(const imf_job *job, imf_buffer squares)
{
    const int across = tiles_along(job->in->width), down = tiles_along(job->in->height);
    const imf_buffer bits = pack_foreground(job, job->src, whole_image(job));
    const imf_buffer edges = alloc_records(job, tile_edges, across * down * SWEEPS);
    const imf_buffer ticket = alloc_zeroed(job, IMF_U32, 1);
    const int places = (across + down - 1) * imf_min(across, down);
    imf_fill(job, edges, 0xff);
    imf_launch(job, "sweep_tiles", over_items(places), bits, job->in->width, edges, ticket,
               squares);
    imf_release(job, edges);
}

imf_buffer squared_distances(const imf_job *job)
{
    const imf_buffer squares = imf_alloc_array(job, IMF_U32, framed_area(job));
    imf_fill(job, squares, 0xff);
    if (job->device == IMF_DEVICE_CPU)
        sweep_on_cpu(job, squares);
    else
        sweep_on_gpu(job, squares);
    return squares;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_VALUES;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    plan->work *= distance_work(job);
    return check_labelling_size(job);
}

static imf_status run(const imf_job *job)
{
    const imf_buffer squares = squared_distances(job);
    return imf_launch(job, "round_distances", imf_over(job->dst), squares, job->dst);
}

const imf_filter distance_map_filter = {
    .name = "distance-map",
    .summary = "Give each pixel of a mask's objects its distance to the background",
    .category = "Masks",
    .keywords = "distance, distance transform, edm, edt",
    .imagej = "Process > Binary > Distance Map",
    .description = "Distances are in pixels, rounded, and stop at 255. What lies beyond the image "
                   "does not count as background.",
    .accepts = IMF_MASK,
    .setup = setup,
    .run = run,
};
