/* The regions-3d filter, which measures a label volume as MorphoLibJ does. */
#include "../common/integers.h"
#include "../common/refusals.h"
#include "filters.h"
#include "labels.h"
#include "volume_table.h"

/* Runs take this much for labelled blobs, and several times more in noise. */
static const double BYTES_PER_VOXEL = 1;

typedef struct regions_3d_params {
    const imf_image *labels, *redirect;
} regions_3d_params;

static const imf_param params[] = {
    {IMF_IMAGE(regions_3d_params, labels), .flags = IMF_LABELS,
     .help = "The label volume; by default the current image, unless that looks like a picture"},
    {IMF_IMAGE(regions_3d_params, redirect),
     .help = "The image whose values are measured; by default the current image"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const regions_3d_params *p = job->params;
    plan->output = IMF_OUTPUT_UNCHANGED;
    plan->work *= 3;
    check_palette_decided(job, p->labels ? p->labels : job->in);
    if (p->labels && p->labels->colors > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "labels= is in colour, but labels are the values of a gray image");
    check_volume_table(job, p->redirect ? p->redirect : job->in);
    return plan_whole_volumes(job, plan, BYTES_PER_VOXEL);
}

static imf_status run(const imf_job *job)
{
    const regions_3d_params *p = job->params;
    if (!(job->wants & IMF_WANT_TABLE))
        return IMF_OK;
    const imf_image *image = p->labels ? p->labels : job->in;
    object_runs regions;
    imf_buffer raw_labels;
    const imf_buffer planes = fetch_matching(job, image);
    find_volume_labels(job, planes, zero_sample(image), &regions, &raw_labels);
    const imf_status status = imf_note(job, "count", regions.object_count);
    if (status != IMF_OK || regions.object_count == 0)
        return status;

    const uint32_t *raw = host_view(job, raw_labels);
    if (!raw)
        return job_status(job);
    check_labels_are_exact(job, image, label_of(image, raw[regions.object_count - 1]));
    const imf_buffer tall = as_one_plane(planes);
    if (!p->labels)
        check_is_no_picture(job, tall, imf_over(tall).area, &regions, raw,
                            "threshold stack-histogram=true + particles-3d redirect=@input");
    volume_table table;
    if (open_volume_table(&table, job) != IMF_OK)
        return job_status(job);
    volume_portion part = start_portions(job, p->redirect ? p->redirect : job->in);
    while (next_volume_portion(job, &regions, &part))
        for (int32_t i = 0; i < part.count; i++)
            add_volume_row(&table, &part, i, label_of(image, raw[part.first + i]));
    return flush_volume_table(&table);
}

const imf_filter regions_3d_filter = {
    .name = "regions-3d",
    .summary = "Measure each object of a label volume",
    .category = "Volumes",
    .keywords = "labels, regionprops, morpholibj, nuclei, cells, volume",
    .description = "A label is a value above 0, and its object is all the voxels that have it, "
                   "joined or not. Each channel and time point gives a row for each of its labels, "
                   "in ascending order, and the image passes through. One label volume serves "
                   "every channel and time point.",
    .example = "labels=labels.tif",
    .accepts = IMF_GRAY,
    IMF_PARAMS(regions_3d_params, params),
    IMF_COLUMNS(volume_columns),
    .setup = setup,
    .run = run,
};
