#include "volume_objects.h"

#include "integers.h"

imf_status plan_whole_volumes(const imf_job *job, imf_plan *plan, double bytes_per_voxel)
{
    const imf_image *in = job->in;
    plan->volume = IMF_VOLUME_WHOLE;
    plan->bytes_per_sample = bytes_per_voxel;
    if ((in->width + 2.0) * ((double)in->height * slices_in_volume(in) + 2) <= INT32_MAX)
        return IMF_OK;
    return imf_fail(job, IMF_ERR_USAGE,
                    "%d x %d x %d voxels are too many: with a border of one voxel there may be %d "
                    "at most; add a crop or resize step",
                    in->width, in->height, slices_in_volume(in), INT32_MAX);
}

void plan_labels(imf_plan *plan, int32_t label_type)
{
    plan->output = IMF_OUTPUT_VALUES;
    plan->range = IMF_RANGE_RESET;
    plan->out->type = label_type == LABELS_GRAY32 ? IMF_F32 : IMF_U16;
}

imf_buffer pack_volume_foreground(const imf_job *job)
{
    const imf_buffer mask = as_one_plane(job->src);
    return pack_foreground(job, mask, imf_over(mask).area);
}

imf_buffer pack_volume_background(const imf_job *job)
{
    return pack_background(job, as_one_plane(job->src));
}

imf_status find_volume_objects(const imf_job *job, imf_buffer bits, connectivity connect,
                               object_runs *found)
{
    const imf_status status = find_runs(job, bits, found);
    if (status != IMF_OK || found->run_count == 0)
        return status;
    imf_launch(job, "join_volume_runs", over_items(found->run_count), bits, found->earlier,
               found->runs, job->in->height, connect == CONNECT_SIDES_AND_CORNERS ? 1 : 0);
    return number_objects(job, found);
}

imf_status find_volume_labels(const imf_job *job, imf_buffer planes, int zero, object_runs *found,
                              imf_buffer *raw_labels)
{
    if (planes.type == IMF_F32)
        return find_labels(job, planes, zero, found, raw_labels);
    *found = (object_runs){0};
    const imf_status status = list_label_runs(job, planes, zero, found);
    if (status != IMF_OK || found->run_count == 0)
        return status;

    const imf_extent each_run = over_items(found->run_count);
    const imf_buffer earlier = alloc_zeroed(job, IMF_U32, value_count(planes.type));
    imf_launch(job, "mark_used_labels", each_run, found->runs, earlier);
    prefix_sums(job, earlier, &found->object_count);
    *raw_labels = imf_alloc_array(job, IMF_U32, found->object_count);
    return imf_launch(job, "number_used_labels", each_run, found->runs, earlier, *raw_labels);
}

imf_status paint_volume_objects(const imf_job *job, const object_runs *objects,
                                imf_buffer raw_values)
{
    return paint_objects(job, objects, raw_values, as_one_plane(job->dst));
}
