/* Pearson's correlation of two images, and Manders' coefficients. Plain ImageJ has neither. */
#include "../common/integers.h"
#include "../common/refusals.h"
#include "filters.h"
#include "selection_runs.h"
#include "values.h"

#include "particles/colocalize.h"

typedef struct colocalize_params {
    const imf_image *with;
    int32_t with_channel; /* from 1, or 0 */
    double threshold, with_threshold;
} colocalize_params;

static const imf_param params[] = {
    {IMF_IMAGE(colocalize_params, with), .flags = IMF_REQUIRED | IMF_ANY_SIZE,
     .help = "The other image"},
    {IMF_INT(colocalize_params, with_channel), .flags = IMF_OPTIONAL, .min = 1, .max = INT32_MAX,
     .help = "The channel or colour of the other image to take, from 1"},
    {IMF_FLOAT(colocalize_params, threshold),
     .help = "For M1 and M2, the current image is present where it is above this"},
    {IMF_FLOAT(colocalize_params, with_threshold), .help = "The same for the other image"},
};

static const imf_column columns[] = {
    {"Pixels", "The selected pixels where both images are finite"},
    {"Pearson", "The correlation of the two images there, from -1 to 1"},
    {"M1",
     "Of the current image's values above its threshold, the share where the other is present"},
    {"M2", "The same for the other image"},
};

static imf_status validate(const imf_job *job)
{
    if (!job->has_roi_list)
        return IMF_OK;
    const imf_column with_rois[] = {columns[0], columns[1],  columns[2],
                                    columns[3], {"Roi", ""}, {"RoiName", ""}};
    return imf_set_columns(job, with_rois, sizeof with_rois / sizeof *with_rois);
}

static bool picks_slices(const colocalize_params *p)
{
    return p->with_channel && p->with->colors == 1;
}

/* Returns the slice of `with` that goes with a slice of the input, or -1 if they do not pair up.
 * The host cannot say, because with-channel changes the number of slices. */
static int32_t partner_of(const imf_job *job, int32_t slice)
{
    const colocalize_params *p = job->params;
    const imf_image *in = job->in, *with = p->with;
    const int32_t channels = picks_slices(p) ? 1 : with->channels;
    int32_t index = slice;
    if (channels * with->depth * with->frames != imf_slice_count(in)) {
        const bool repeats = (channels == 1 || channels == in->channels) &&
                             (with->depth == 1 || with->depth == in->depth) &&
                             (with->frames == 1 || with->frames == in->frames);
        if (!repeats)
            return -1;
        const imf_position at = imf_position_of(in, slice);
        index = slice % channels +
                channels * (at.z % with->depth + with->depth * (at.frame % with->frames));
    }
    return picks_slices(p) ? index * with->channels + p->with_channel - 1 : index;
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    (void)image;
    return (imf_slices){partner_of(job, slice), 1, 1};
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const colocalize_params *p = job->params;
    const imf_image *in = job->in, *with = p->with;
    plan->output = IMF_OUTPUT_UNCHANGED;
    if (!job->has_roi_list)
        plan->flags = IMF_PLAN_JOINS_SLICES;
    plan->work *= 4;
    check_palette_decided(job, in);
    check_palette_decided(job, with);
    const int32_t channels = with->colors > 1 ? with->colors : with->channels;
    if (with->width != in->width || with->height != in->height)
        return imf_fail(job, IMF_ERR_USAGE, "with= is %d x %d, but the image is %d x %d",
                        with->width, with->height, in->width, in->height);
    if (with->colors > 1 && !p->with_channel)
        return imf_fail(job, IMF_ERR_USAGE, "with= is in colour; pick one with with-channel=");
    if (p->with_channel > channels)
        return imf_fail(job, IMF_ERR_USAGE, "with-channel=%d, but that image has only %d",
                        p->with_channel, channels);
    if (partner_of(job, 0) < 0)
        return imf_fail(job, IMF_ERR_USAGE,
                        "with= has %d channels, %d planes and %d frames, and the image %d, %d and "
                        "%d; each must be the same or 1, so pick a channel, with with-channel= or "
                        "as in with=@input:2",
                        with->channels, with->depth, with->frames, in->channels, in->depth,
                        in->frames);
    return check_labelling_size(job);
}

/* One of the two images, as the kernel takes it. */
typedef struct channel {
    imf_buffer bytes;
    channel_rule rule;
} channel;

/* `planes` has one plane for each slice, or one for them all. */
static channel channel_of(const imf_job *job, const imf_image *image, imf_buffer planes,
                          double threshold)
{
    measured_image source = {.values = planes, .zero = zero_sample(image)};
    if (image->colors == 1)
        source = prepare_image(job, image, planes, 0);
    channel result = {repeated_plane(source.values, job->src.depth),
                      {threshold, source.values.type, (float)source.zero}};
    result.bytes.type = IMF_U8;
    return result;
}

/* Chan's update: a difference between the two sets' means adds to the sums about the new mean. */
static void merge_sums(pair_sums *total, const pair_sums *part)
{
    if (part->count == 0)
        return;
    const double share = part->count / (total->count + part->count), weight = total->count * share;
    const double steps[2] = {part->means[0] - total->means[0], part->means[1] - total->means[1]};
    for (int i = 0; i < 2; i++) {
        total->means[i] += steps[i] * share;
        total->squares[i] += part->squares[i] + steps[i] * steps[i] * weight;
        total->above[i] += part->above[i];
        total->shared[i] += part->shared[i];
    }
    total->products += part->products + steps[0] * steps[1] * weight;
    total->count += part->count;
}

static void add_pair_row(const imf_job *job, const pair_sums *sums, const imf_roi *roi)
{
    const imf_cell row[] = {
        {sums->count, NULL},
        {sums->products / sqrt(sums->squares[0] * sums->squares[1]), NULL},
        {sums->shared[0] / sums->above[0], NULL},
        {sums->shared[1] / sums->above[1], NULL},
        {roi ? roi->number : 0, NULL},
        {0, roi ? roi->name : ""},
    };
    imf_add_rows(job, row, 1);
}

/* `rois` has an element for each object, or is NULL. */
static imf_status add_pair_rows(const imf_job *job, const channel pair[2],
                                const object_runs *objects, const imf_roi *const *rois)
{
    const int32_t count = objects->run_count, planes = job->src.depth;
    const imf_buffer records = alloc_records(job, pair_sums, (int64_t)imf_max(count, 1) * planes);
    const pixel_run *runs = NULL;
    if (count > 0) {
        imf_launch(job, "sum_pairs", imf_over_size(count, 1, planes), objects->runs, count,
                   pair[0].bytes, pair[0].rule, pair[1].bytes, pair[1].rule, records);
        runs = host_view(job, objects->runs);
    }
    const pair_sums *parts = host_view(job, records);
    if (job_status(job) != IMF_OK)
        return job_status(job);

    for (int32_t z = 0; z < planes; z++, parts += count) {
        imf_begin_plane(job, z);
        for (int32_t object = 0, run = 0; object < objects->object_count; object++) {
            pair_sums total = {0};
            for (; runs && run < count && runs[run].object == (uint32_t)object; run++)
                merge_sums(&total, &parts[run]);
            add_pair_row(job, &total, rois ? rois[object] : NULL);
        }
    }
    imf_release(job, records);
    imf_release(job, objects->runs);
    return job_status(job);
}

static imf_status run(const imf_job *job)
{
    const colocalize_params *p = job->params;
    if (!(job->wants & IMF_WANT_TABLE))
        return IMF_OK;
    imf_buffer other;
    if (imf_fetch(job, p->with, partner_of(job, job->slice), &other, NULL) != IMF_OK)
        return job_status(job);
    if (p->with->colors > 1)
        other = every_nth_plane(other, p->with_channel - 1, p->with->colors);
    const channel pair[2] = {channel_of(job, job->in, job->src, p->threshold),
                             channel_of(job, p->with, other, p->with_threshold)};

    object_runs objects;
    if (!job->has_roi_list) {
        if (list_selection_runs(job, &objects) != IMF_OK)
            return job_status(job);
        return add_pair_rows(job, pair, &objects, NULL);
    }
    for (int32_t done = 0; done < job->roi_count; done += objects.object_count) {
        if (list_roi_runs(job, job->rois + done, job->roi_count - done, &objects) != IMF_OK)
            break;
        if (add_pair_rows(job, pair, &objects, job->rois + done) != IMF_OK)
            break;
    }
    return job_status(job);
}

const imf_filter colocalize_filter = {
    .name = "colocalize",
    .summary = "Make a table of how well the image agrees with another",
    .category = "Measuring",
    .keywords = "colocalisation, colocalization, pearson, manders, correlation, overlap",
    .description =
        "For two channels of one file, write 'channel index=1 + colocalize with=@input:2'. "
        "Each slice gives a row for the selection; with a .zip of ROIs, a row for each, under Roi "
        "and RoiName. The thresholds do not affect Pearson. A coefficient with nothing to divide "
        "by, as of a flat image, is NaN.",
    .example = "with=other.tif threshold=40 with-threshold=40",
    .accepts = IMF_GRAY,
    IMF_PARAMS(colocalize_params, params),
    IMF_COLUMNS(columns),
    .validate = validate,
    .setup = setup,
    .run = run,
    .needs = needs,
};
