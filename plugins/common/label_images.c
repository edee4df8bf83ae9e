#include "label_images.h"

#include "sort.h"

#include "common/bits.h"
#include "common/runs.h"

/* The kernel key_runs puts a run's object above this many bits of its index. */
enum { RUN_INDEX_BITS = 32 };

/* Takes over `items`, which has a key and an index for each run. */
static imf_status reorder_runs(const imf_job *job, object_runs *objects, imf_buffer items,
                               int key_bits)
{
    const imf_extent each_run = over_items(objects->run_count);
    items = sort_items(job, items, RUN_INDEX_BITS, key_bits);

    const imf_buffer sorted = alloc_records(job, pixel_run, objects->run_count);
    const imf_status status =
        imf_launch(job, "gather_runs", each_run, items, objects->runs, sorted);
    imf_release(job, items);
    imf_release(job, objects->runs);
    objects->runs = sorted;
    return status;
}

static imf_status sort_runs(const imf_job *job, object_runs *objects, int key_bits)
{
    const imf_buffer items = imf_alloc_array(job, IMF_U64, objects->run_count);
    imf_launch(job, "key_runs", over_items(objects->run_count), objects->runs, items);
    return reorder_runs(job, objects, items, key_bits);
}

imf_status group_runs(const imf_job *job, object_runs *objects)
{
    if (objects->object_count <= 1)
        return IMF_OK;
    return sort_runs(job, objects, bits_to_number(objects->object_count));
}

imf_status list_label_runs(const imf_job *job, imf_buffer planes, int zero, object_runs *found)
{
    const imf_extent words = imf_over_size(words_in_row(planes.width), planes.height, planes.depth);
    const int32_t word_count = words.area.width * planes.height * planes.depth;
    const imf_buffer ends = alloc_records(job, run_ends, word_count);
    const imf_buffer earlier = imf_alloc_array(job, IMF_U32, word_count);
    imf_launch(job, "mark_label_runs", words, planes, zero, ends, earlier);
    imf_status status = prefix_sums(job, earlier, &found->run_count);
    if (status == IMF_OK && found->run_count > 0) {
        found->runs = alloc_records(job, pixel_run, found->run_count);
        status = imf_launch(job, "list_label_runs", words, planes, ends, earlier, found->runs);
    }
    imf_release(job, ends);
    imf_release(job, earlier);
    return status;
}

static imf_status find_grouped_labels(const imf_job *job, imf_buffer planes, int zero,
                                      bool by_plane, object_runs *found, imf_buffer *raw_labels)
{
    *found = (object_runs){0};
    imf_status status = list_label_runs(job, planes, zero, found);
    if (status != IMF_OK || found->run_count == 0)
        return status;
    sort_runs(job, found, 8 * imf_type_size(planes.type));

    const imf_extent each_run = over_items(found->run_count);
    if (by_plane) {
        const imf_buffer items = imf_alloc_array(job, IMF_U64, found->run_count);
        imf_launch(job, "key_runs_by_plane", each_run, found->runs, planes.height, items);
        reorder_runs(job, found, items, bits_to_number(planes.depth));
    }
    const imf_buffer earlier = imf_alloc_array(job, IMF_U32, found->run_count);
    imf_launch(job, "mark_last_runs", each_run, found->runs, found->run_count,
               by_plane ? planes.height : 0, earlier);
    prefix_sums(job, earlier, &found->object_count);
    *raw_labels = imf_alloc_array(job, IMF_U32, found->object_count);
    status = imf_launch(job, "number_labels", each_run, found->runs, earlier, *raw_labels);
    imf_release(job, earlier);
    return status;
}

imf_status find_labels(const imf_job *job, imf_buffer planes, int zero, object_runs *found,
                       imf_buffer *raw_labels)
{
    return find_grouped_labels(job, planes, zero, false, found, raw_labels);
}

const label_start *find_labels_of_planes(const imf_job *job, imf_buffer planes, int zero,
                                         object_runs *found, imf_buffer *raw_labels)
{
    find_grouped_labels(job, planes, zero, planes.depth > 1, found, raw_labels);
    const label_start end = {found->run_count, found->object_count};
    label_start *starts = imf_memory(job, (planes.depth + 1) * sizeof *starts);
    if (!starts)
        return NULL;
    memset(starts, 0, planes.depth * sizeof *starts);
    starts[planes.depth] = end;
    if (planes.depth > 1 && end.run > 0) {
        const imf_buffer on_device = alloc_records(job, label_start, planes.depth);
        imf_launch(job, "find_label_starts", over_items(planes.depth), found->runs, end,
                   planes.height, on_device);
        imf_read(job, on_device, starts);
    }
    return job_status(job) == IMF_OK ? starts : NULL;
}

imf_status check_label_count(const imf_job *job, imf_type type, int64_t count)
{
    if (type != IMF_F32 && count > UINT16_MAX)
        return imf_fail(job, IMF_ERR_USAGE,
                        "there are %lld objects, and 16 bits can number only %d; add type=gray32",
                        (long long)count, UINT16_MAX);
    if (count > IMF_EXACT_INTEGER_LIMIT)
        return imf_fail(job, IMF_ERR_USAGE,
                        "there are %lld objects, and a label image can number only %d; leave out "
                        "the small ones with min-size=",
                        (long long)count, IMF_EXACT_INTEGER_LIMIT);
    return IMF_OK;
}
