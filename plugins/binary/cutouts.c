/* Splits a mask of small objects, as kernels/binary/cutouts.h describes. */
#include "terrain.h"

_Static_assert(sizeof(cutout_totals) <= sizeof(object_extent), "the totals lead the extents");

/* This holds the whole cutout of a few nuclei, and fits in the 48 kB that every GPU gives a block.
 */
enum { GPU_SHARED_BYTES = 44 << 10 };

/* Cutouts suit a mask unless it has very many runs, or its objects' bounds overlap many times.
 * Either way their memory or time would outgrow the image. Small masks are let off. */
enum { LEAST_PIXELS_PER_RUN = 8, MOST_BYTES_PER_PIXEL = 64, SPARE_PIXELS = 1 << 18 };

/* A block spends some tens of microseconds on the least of objects, so specks suit a GPU better as
 * one terrain. */
enum { GPU_LEAST_PIXELS_PER_OBJECT = 512 };

/* A GPU's block needs up to 50 ms for the largest cutout, in which time terrains would have done
 * about this many slices. */
enum { LEAST_SLICES_TOGETHER = 256 };

/* A GPU takes the cutouts in parts of about this size. */
enum { STORE_BYTES_PER_PIXEL = 16 };

static uint32_t shared_bytes_of(const imf_job *job)
{
    return job->device == IMF_DEVICE_CPU ? 0 : GPU_SHARED_BYTES;
}

static uint64_t allowed_pixels(const imf_job *job)
{
    return (uint64_t)framed_area(job) * job->src.depth + SPARE_PIXELS;
}

bool cuts_out_slices_together(const imf_image *image)
{
    return imf_slice_count(image) >= LEAST_SLICES_TOGETHER &&
           ((int64_t)image->width + 2) * ((int64_t)image->height + 2) <= MOST_CUTOUT_CELLS;
}

static bool suits_cutouts(const imf_job *job, const cutout_totals *totals)
{
    const bool has_large_object = totals->most_bytes == UINT32_MAX;
    if (has_large_object)
        return false;
    if (job->device != IMF_DEVICE_CPU &&
        totals->quick_count > allowed_pixels(job) / GPU_LEAST_PIXELS_PER_OBJECT)
        return false;
    return totals->bytes <= allowed_pixels(job) * MOST_BYTES_PER_PIXEL;
}

bool plan_cutouts(const imf_job *job, const object_runs *joined, imf_buffer squares,
                  cutout_plan *plan)
{
    /* Several planes have enough objects to keep the device busy beside a large one. */
    const bool is_alone = job->src.depth == 1;
    const cutout_source source = {job->in->width, job->in->height,
                                  is_alone ? MOST_CUTOUT_AREA : MOST_CUTOUT_CELLS};
    if (is_alone && (uint64_t)joined->run_count > allowed_pixels(job) / LEAST_PIXELS_PER_RUN)
        return false;
    const imf_extent each_run = over_items(joined->run_count);
    plan->extents = alloc_zeroed_records(job, object_extent, 1 + joined->run_count);
    plan->roots = imf_alloc_array(job, IMF_U32, 2 * (int64_t)joined->run_count);
    plan->greatest_squares = alloc_zeroed(job, IMF_U32, job->src.depth);
    imf_launch(job, "measure_extents", each_run, joined->runs, squares, source, plan->extents);
    imf_launch(job, "place_cutouts", each_run, joined->runs, source, shared_bytes_of(job),
               plan->extents, plan->greatest_squares, plan->roots, (uint32_t)joined->run_count);
    const imf_rect totals = {0, 0, sizeof plan->totals, 1};
    if (imf_read(job, imf_crop(plan->extents, totals), &plan->totals) != IMF_OK)
        return false;
    if (!is_alone || suits_cutouts(job, &plan->totals))
        return true;
    imf_release(job, plan->extents);
    imf_release(job, plan->roots);
    return false;
}

imf_status split_cutouts(const imf_job *job, imf_buffer bits, const object_runs *joined,
                         imf_buffer squares, const cutout_plan *plan)
{
    const cutout_totals *totals = &plan->totals;
    imf_extent each_root = over_items((int32_t)(totals->slow_count + totals->quick_count));
    each_root.area.x = joined->run_count - (int32_t)totals->slow_count;
    each_root.shared_bytes = shared_bytes_of(job);
    each_root.scratch_bytes = totals->most_bytes;

    uint64_t part_bytes = totals->bytes, store_bytes = 1;
    if (job->device != IMF_DEVICE_CPU) {
        if (part_bytes > allowed_pixels(job) * STORE_BYTES_PER_PIXEL)
            part_bytes = allowed_pixels(job) * STORE_BYTES_PER_PIXEL;
        store_bytes = part_bytes + totals->most_bytes;
    }
    const imf_buffer store = imf_alloc_array(job, IMF_U8, (int64_t)store_bytes);
    for (uint64_t first = 0; first < totals->bytes; first += part_bytes) {
        const cutout_store part = {first, first + part_bytes, shared_bytes_of(job)};
        imf_launch(job, "split_cutouts", each_root, bits, joined->earlier, joined->runs,
                   plan->roots, plan->extents, squares, plan->greatest_squares, part, store,
                   job->dst);
    }
    return job_status(job);
}
