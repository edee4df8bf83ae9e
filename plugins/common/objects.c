#include "objects.h"

#include "common/bits.h"
#include "common/runs.h"

imf_status check_labelling_size(const imf_job *job)
{
    const int64_t width = job->in->width, height = job->in->height;
    if ((width + 2) * (height + 2) <= INT32_MAX)
        return IMF_OK;
    return imf_fail(job, IMF_ERR_USAGE,
                    "%d x %d pixels are too many: with a border of one pixel there may be %d at "
                    "most; add a crop or resize step",
                    job->in->width, job->in->height, INT32_MAX);
}

imf_extent over_words_in(imf_buffer mask)
{
    return imf_over_size(words_in_row(mask.width), mask.height, mask.depth);
}

imf_extent over_words_of(imf_buffer bits)
{
    return imf_over_size(bits.width - 2, bits.height - 2, 1);
}

static imf_buffer alloc_framed_words(const imf_job *job, imf_buffer mask)
{
    const int32_t rows = top_of_plane(mask.depth - 1, mask.height) + mask.height;
    return imf_alloc(job, IMF_U32, words_in_row(mask.width) + 2, rows + 2, 1);
}

imf_buffer alloc_bits(const imf_job *job, imf_buffer mask)
{
    const imf_buffer bits = alloc_framed_words(job, mask);
    imf_fill(job, bits, 0);
    return bits;
}

static imf_buffer pack(const imf_job *job, imf_buffer mask, imf_rect area, uint32_t flip)
{
    const imf_buffer bits = alloc_framed_words(job, mask);
    imf_launch(job, "pack_bits", imf_over(bits), mask, bits, area, flip);
    return bits;
}

imf_buffer pack_foreground(const imf_job *job, imf_buffer mask, imf_rect area)
{
    return pack(job, mask, area, 0);
}

imf_buffer pack_background(const imf_job *job, imf_buffer mask)
{
    return pack(job, mask, imf_over(mask).area, ~0u);
}

imf_status find_runs(const imf_job *job, imf_buffer bits, object_runs *found)
{
    const imf_rect words = over_words_of(bits).area;
    const imf_buffer totals = alloc_chunk_totals(job, words.width * words.height);
    *found = (object_runs){.earlier = imf_alloc_array(job, IMF_U32, words.width * words.height)};
    imf_launch(job, "count_runs", imf_over(totals), bits, found->earlier, totals);
    const imf_status status = read_total(job, totals, &found->run_count);
    if (status != IMF_OK || found->run_count == 0)
        return status;

    found->object_count = found->run_count;
    found->runs = alloc_records(job, pixel_run, found->run_count);
    return imf_launch(job, "list_runs", imf_over(totals), bits, found->earlier, totals,
                      found->runs);
}

imf_status find_joined_runs(const imf_job *job, imf_buffer bits, connectivity connect,
                            object_runs *found)
{
    const imf_status status = find_runs(job, bits, found);
    if (status != IMF_OK || found->run_count == 0)
        return status;
    return imf_launch(job, "join_runs", over_items(found->run_count), bits, found->earlier,
                      found->runs, connect == CONNECT_SIDES_AND_CORNERS ? 1 : 0);
}

imf_status number_objects(const imf_job *job, object_runs *found)
{
    const int32_t count = found->run_count;
    if (count == 0)
        return job_status(job);
    const imf_buffer roots = imf_alloc_array(job, IMF_U32, count);
    const imf_buffer totals = alloc_chunk_totals(job, count);
    imf_launch(job, "find_roots", imf_over(totals), found->runs, count, roots, totals);
    imf_launch(job, "name_objects", imf_over(totals), found->runs, count, roots, totals);
    imf_release(job, roots);
    return read_total(job, totals, &found->object_count);
}

imf_status find_objects(const imf_job *job, imf_buffer bits, connectivity connect,
                        object_runs *found)
{
    find_joined_runs(job, bits, connect, found);
    return number_objects(job, found);
}

imf_extent over_lanes(const imf_job *job, const object_runs *objects)
{
    return imf_over_size(job->device == IMF_DEVICE_CPU ? 1 : GPU_RUN_LANES, objects->run_count, 1);
}

imf_status paint_objects(const imf_job *job, const object_runs *objects, imf_buffer raw_values,
                         imf_buffer dst)
{
    return imf_launch(job, "paint_objects", over_lanes(job, objects), objects->runs, raw_values,
                      dst);
}
