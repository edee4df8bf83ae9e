/* The simple ratio of Fiji's Bleach Correction: each time point is multiplied so that its mean is
 * the first's. A scan finds the means. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "filters.h"

typedef struct bleach_params {
    double background;
} bleach_params;

static const imf_param params[] = {
    {IMF_FLOAT(bleach_params, background), .min = -65535, .max = 65535,
     .help = "The value of an empty pixel, which does not fade. As in Fiji, its whole part is "
             "subtracted first and is not added back"},
};

typedef struct bleach_state {
    int32_t planes; /* of one channel, in a time point */
    double *means;  /* the sum of its planes' means, by time point, channel and colour */
} bleach_state;

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const imf_image *in = job->in;
    bleach_state *state = job->state;
    if (in->depth == 1 && in->frames == 1)
        return imf_fail(job, IMF_ERR_USAGE, "the image has only one time point");
    state->planes = in->frames > 1 ? in->depth : 1;
    state->means = imf_memory(job, sizeof(double) * imf_slice_count(in) * in->colors);
    plan->scans = 1;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->flags = IMF_PLAN_REENTRANT;
    return state->means ? IMF_OK : IMF_ERR_MEMORY;
}

/* Returns the summed means of the colours of a slice's channel and time point. */
static double *means_of(const imf_job *job, int32_t slice)
{
    const bleach_state *state = job->state;
    const int64_t channels = job->in->channels, time = slice / channels / state->planes;
    return state->means + (time * channels + slice % channels) * job->in->colors;
}

static int background_shift(const imf_job *job)
{
    return -(int)((const bleach_params *)job->params)->background;
}

/* A plane's selected samples, as sum_selected leaves them. */
typedef struct plane_total {
    uint64_t sum, count;
} plane_total;

static imf_status find_means(const imf_job *job, imf_buffer on_device)
{
    const imf_image *in = job->in;
    const size_t planes = (size_t)imf_slice_count(in) * in->colors;
    plane_total *totals = imf_memory(job, planes * sizeof *totals);
    if (!totals || imf_read(job, on_device, totals) != IMF_OK)
        return job_status(job);

    memset(((bleach_state *)job->state)->means, 0, planes * sizeof(double));
    for (size_t i = 0; i < planes; i++) {
        const int32_t slice = (int32_t)(i / in->colors);
        if (totals[i].count == 0)
            return imf_fail(job, IMF_ERR_USAGE,
                            "the selection is empty on slice %d, so its fading is unknown; use one "
                            "selection for all slices",
                            slice + 1);
        means_of(job, slice)[i % in->colors] +=
            (double)totals[i].sum / (double)totals[i].count - zero_sample(in);
    }
    return IMF_OK;
}

/* The totals stay on the device until the last slice, so that no other waits for it. */
static imf_status scan(const imf_job *job)
{
    const int32_t slices = imf_slice_count(job->in), colors = job->in->colors;
    const imf_buffer totals = imf_alloc_lasting(job, 0, IMF_U64, 2 * colors, slices, 1);
    if (job->slice == 0)
        imf_fill(job, totals, 0);

    const int masked = job->selection_mask.data != NULL;
    const imf_buffer mask = mask_or_dummy(job, job->selection_mask);
    imf_launch(job, "sum_selected", imf_over_rect(job->selection, colors), job->src, mask, masked,
               background_shift(job), imf_crop(totals, (imf_rect){0, job->slice, totals.width, 1}));
    if (job->slice < slices - 1)
        return job_status(job);
    return find_means(job, totals);
}

static imf_status run(const imf_job *job)
{
    const int32_t planes = ((const bleach_state *)job->state)->planes;
    for (int color = 0; color < job->in->colors; color++) {
        const double first = means_of(job, job->slice % job->in->channels)[color] / planes;
        const double mean = means_of(job, job->slice)[color] / planes;
        if (first <= 0 && mean > 0)
            return imf_fail(job, IMF_ERR_USAGE,
                            "the first time point has nothing above the background, so the others "
                            "would be blanked; drop it with substack");
        const imf_buffer dst = imf_plane(job->dst, color);
        imf_launch(job, "correct_bleaching", imf_over(dst), imf_plane(job->src, color), dst,
                   background_shift(job), zero_sample(job->in), mean > 0 ? first / mean : 1.0);
    }
    return job_status(job);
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
