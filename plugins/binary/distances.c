#include "distances.h"

#include "binary/distance.h"

static void sweep_on_cpu(const imf_job *job, imf_buffer mask, imf_buffer squares)
{
    const imf_buffer sources = imf_alloc(job, IMF_U32, mask.width + 2, SWEEP_ROWS, 2 * mask.depth);
    for (int half = 0; half < 2; half++)
        imf_launch(job, "sweep_rows", imf_over_size(1, 1, sources.depth), mask, sources, half,
                   squares);
}

static void sweep_on_gpu(const imf_job *job, imf_buffer mask, imf_buffer bits, imf_buffer squares)
{
    const int across = tiles_along(mask.width), down = tiles_along(mask.height);
    const imf_buffer edges =
        alloc_records(job, tile_edges, 1 + mask.depth * across * down * SWEEPS);
    const int places = (across + down - 1) * imf_min(across, down);
    imf_fill(job, edges, 0xff);
    imf_launch(job, "sweep_tiles", over_items(places * mask.depth), bits, mask.width, mask.height,
               edges, squares);
    imf_release(job, edges);
}

imf_buffer squared_distances_of_packed(const imf_job *job, imf_buffer mask, imf_buffer bits)
{
    const int64_t count = plane_start(mask.depth, mask.width, mask.height);
    const imf_buffer squares = imf_alloc_array(job, IMF_U32, count);
    imf_fill(job, squares, 0xff);
    if (job->device == IMF_DEVICE_CPU)
        sweep_on_cpu(job, mask, squares);
    else
        sweep_on_gpu(job, mask, bits, squares);
    return squares;
}

imf_buffer squared_distances(const imf_job *job, imf_buffer mask)
{
    imf_buffer bits = {0};
    if (job->device != IMF_DEVICE_CPU)
        bits = pack_foreground(job, mask, imf_over(mask).area);
    return squared_distances_of_packed(job, mask, bits);
}

const imf_param distance_param_table[1] = {
    {IMF_CHOICE(distance_params, type), .choices = "gray8|gray16|gray32",
     .help = "Type of the output. Integer distances are rounded, and stop at 255 or 65535"},
};

imf_status plan_distances(const imf_job *job, imf_plan *plan)
{
    static const imf_type types[] = {IMF_U8, IMF_U16, IMF_F32};
    const distance_params *p = job->params;
    plan->out->type = types[p->type];
    plan->output = IMF_OUTPUT_VALUES;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    return check_labelling_size(job);
}
