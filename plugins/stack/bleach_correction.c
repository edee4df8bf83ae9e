/* The simple ratio of Fiji's Bleach Correction: each time point is multiplied so that its mean is
 * the first's. A scan finds the means. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "filters.h"

#include "stack/pixel_runs.h"

typedef struct bleach_params {
    double background;
} bleach_params;

static const imf_param params[] = {
    {IMF_FLOAT(bleach_params, background), .min = -65535, .max = 65535,
     .help = "The value of an empty pixel, which does not fade. As in Fiji, its whole part is "
             "subtracted first and is not added back"},
};

enum { TOTALS_SLOT, RATIOS_SLOT };

typedef struct bleach_state {
    double *ratios; /* for each plane; 0 or less if it would be blanked */
} bleach_state;

static int64_t plane_count(const imf_image *image)
{
    return (int64_t)imf_slice_count(image) * image->colors;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const imf_image *in = job->in;
    bleach_state *state = job->state;
    if (in->depth == 1 && in->frames == 1)
        return imf_fail(job, IMF_ERR_USAGE, "the image has only one time point");
    if (plane_count(in) > INT32_MAX / 2)
        return imf_fail(job, IMF_ERR_USAGE, "the image has more than %d planes", INT32_MAX / 2);
    state->ratios = imf_memory(job, sizeof(double) * plane_count(in));
    plan->scans = 1;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->flags = IMF_PLAN_REENTRANT | IMF_PLAN_JOINS_SLICES;
    return state->ratios ? IMF_OK : IMF_ERR_MEMORY;
}

/* Returns the part of a lasting array, with `each` elements for a plane, from a slice on. */
static imf_buffer lasting_from(const imf_job *job, int slot, imf_type type, int each, int32_t slice)
{
    const int32_t length = (int32_t)plane_count(job->in) * each;
    const int32_t first = slice * job->in->colors * each;
    return imf_crop(imf_alloc_lasting(job, slot, type, length, 1, 1),
                    (imf_rect){first, 0, length - first, 1});
}

static imf_buffer totals_from(const imf_job *job, int32_t slice)
{
    return lasting_from(job, TOTALS_SLOT, IMF_U64, 2, slice);
}

static imf_buffer ratios_from(const imf_job *job, int32_t slice)
{
    return lasting_from(job, RATIOS_SLOT, IMF_F64, 1, slice);
}

static int background_shift(const imf_job *job)
{
    return -(int)((const bleach_params *)job->params)->background;
}

/* A plane's selected samples, as sum_selected leaves them. */
typedef struct plane_total {
    uint64_t sum, count;
} plane_total;

/* Returns the mean of the means of `count` planes that are `step` apart. */
static double mean_of(const imf_image *in, const plane_total *totals, int64_t step, int32_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count * step; i += step)
        sum += (double)totals[i].sum / (double)totals[i].count - zero_sample(in);
    return sum / count;
}

static void find_ratios(const imf_image *in, const plane_total *totals, double *ratios)
{
    const int32_t depth = in->frames > 1 ? in->depth : 1;
    const int64_t step = (int64_t)in->channels * in->colors;
    for (int64_t color = 0; color < step; color++) {
        const double first = mean_of(in, totals + color, step, depth);
        for (int64_t at = color; at < plane_count(in); at += step * depth) {
            const double mean = mean_of(in, totals + at, step, depth);
            for (int32_t z = 0; z < depth; z++)
                ratios[at + z * step] = mean > 0 ? first / mean : 1.0;
        }
    }
}

static imf_status finish_scan(const imf_job *job)
{
    const imf_image *in = job->in;
    const imf_buffer ratios_on_device = ratios_from(job, 0);
    plane_total *totals = imf_memory(job, plane_count(in) * sizeof *totals);
    if (!totals || imf_read(job, totals_from(job, 0), totals) != IMF_OK)
        return job_status(job);
    for (int32_t slice = 0; slice < imf_slice_count(in); slice++)
        if (totals[(int64_t)slice * in->colors].count == 0)
            return imf_fail(job, IMF_ERR_USAGE,
                            "the selection is empty on slice %d, so its fading is unknown; use one "
                            "selection for all slices",
                            slice + 1);
    double *ratios = ((bleach_state *)job->state)->ratios;
    find_ratios(in, totals, ratios);
    return imf_write(job, ratios_on_device, ratios);
}

/* The totals stay on the device until the last slice, so that no other waits for it. */
static imf_status scan(const imf_job *job)
{
    const imf_buffer totals = totals_from(job, job->slice);
    if (job->slice == 0)
        imf_fill(job, totals, 0);

    imf_rect aligned = job->selection;
    aligned.x -= aligned.x % GPU_RUN;
    aligned.width += job->selection.x - aligned.x;
    const int masked = job->selection_mask.data != NULL;
    imf_launch(job, "sum_selected", imf_over_rect(aligned, job->src.depth), job->src,
               mask_or_dummy(job, job->selection_mask), masked, job->selection.x,
               background_shift(job), totals);
    if (job->slice + job->slices.count < imf_slice_count(job->in))
        return job_status(job);
    return finish_scan(job);
}

static imf_status run(const imf_job *job)
{
    const int32_t colors = job->in->colors, step = job->slices.step;
    const double *ratios = ((const bleach_state *)job->state)->ratios;
    for (int32_t z = 0; z < job->src.depth; z++)
        if (ratios[(job->slice + z / colors * step) * colors + z % colors] <= 0)
            return imf_fail(job, IMF_ERR_USAGE,
                            "the first time point has nothing above the background, so the others "
                            "would be blanked; drop it with substack");
    return imf_launch(job, "correct_bleaching", imf_over(job->dst), job->src, job->dst,
                      background_shift(job), zero_sample(job->in), ratios_from(job, job->slice),
                      colors, step);
}

const imf_filter bleach_correction_filter = {
    .name = "bleach-correction",
    .summary = "Undo the fading of a time series, by giving each time point the first's mean",
    .category = "Stacks",
    .keywords = "photobleaching, fading, flicker, normalize over time",
    .imagej = "Image > Adjust > Bleach Correction",
    .description = "This is Fiji's simple ratio. A time point is a frame, or a slice if there are "
                   "no frames. The means are taken in the selection, and the whole image is "
                   "corrected. Each channel and colour is corrected by itself.",
    .example = "background=10",
    .accepts = IMF_GRAY8 | IMF_GRAY16 | IMF_RGB8 | IMF_RGB16,
    .state_size = sizeof(bleach_state),
    IMF_PARAMS(bleach_params, params),
    .setup = setup,
    .run = run,
    .scan = scan,
};
