/* distance-map, as in ImageJ's EDM class: four sweeps, in each of which a pixel inherits its
 * nearest background pixel from its neighbours. binary/distance.h has the details. */
#include "binary.h"

#include "binary/distance.h"
#include "common/bits.h"

static void sweep_on_cpu(const imf_job *job, imf_buffer mask, imf_buffer squares)
{
    const imf_buffer sources = imf_alloc(job, IMF_U32, mask.width + 2, SWEEP_ROWS, 2);
    for (int half = 0; half < 2; half++)
        imf_launch(job, "sweep_rows", imf_over_size(1, 1, 2), mask, sources, half, squares);
}

static void sweep_on_gpu(const imf_job *job, imf_buffer mask, imf_buffer squares)
{
    const int words = words_in_row(mask.width);
    const imf_buffer bits = imf_alloc(job, IMF_U32, words + 2, mask.height + 2, 1);
    imf_fill(job, bits, 0);
    imf_launch(job, "pack_bits", imf_over_size(words, mask.height, 1), mask, bits,
               imf_over(mask).area, 0u);

    const int across = tiles_along(mask.width), down = tiles_along(mask.height);
    const imf_buffer edges = alloc_records(job, tile_edges, across * down * SWEEPS);
    const imf_buffer next_tile = alloc_zeroed(job, IMF_U32, 1);
    const int places = (across + down - 1) * imf_min(across, down);
    imf_fill(job, edges, 0xff);
    imf_launch(job, "sweep_tiles", over_items(places), bits, mask.width, edges, next_tile, squares);
    imf_release(job, edges);
}

imf_buffer squared_distances(const imf_job *job, imf_buffer mask)
{
    const int64_t count = (int64_t)(mask.width + 2) * (mask.height + 2);
    const imf_buffer squares = imf_alloc_array(job, IMF_U32, count);
    imf_fill(job, squares, 0xff);
    if (job->device == IMF_DEVICE_CPU)
        sweep_on_cpu(job, mask, squares);
    else
        sweep_on_gpu(job, mask, squares);
    return squares;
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

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->work *= distance_work(job);
    plan->bytes_per_sample = sizeof(uint32_t);
    return plan_distances(job, plan);
}

static imf_status run(const imf_job *job)
{
    const imf_buffer squares = squared_distances(job, job->src);
    return imf_launch(job, "show_distances", imf_over(job->dst), squares, job->dst);
}

const imf_filter distance_map_filter = {
    .name = "distance-map",
    .summary = "Give each pixel of a mask's objects its distance to the background",
    .category = "Masks",
    .keywords = "distance, distance transform, edm, edt",
    .imagej = "Process > Binary > Distance Map",
    .description = "Distances are in pixels. What lies beyond the image does not count as "
                   "background.",
    .accepts = IMF_MASK,
    IMF_PARAMS(distance_params, distance_param_table),
    .setup = setup,
    .run = run,
};
