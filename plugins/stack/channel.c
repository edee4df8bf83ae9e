/* One output of ImageJ's ChannelSplitter: a colour plane of RGB, or every n-th slice of a
 * hyperstack. */
#include "../common/arrays.h"
#include "../common/copying.h"
#include "filters.h"

typedef struct channel_params {
    int32_t index;
} channel_params;

static const imf_param params[] = {
    {IMF_INT(channel_params, index), .flags = IMF_REQUIRED, .min = 1, .max = INT32_MAX,
     .help = "The channel to keep, from 1; of RGB, 1 is red, 2 green and 3 blue"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const int index = ((const channel_params *)job->params)->index;
    const bool of_colors = job->in->colors > 1;
    const int count = of_colors ? job->in->colors : job->in->channels;
    if (count == 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image is gray and has only one channel; leave this step out");
    if (index > count)
        return imf_fail(job, IMF_ERR_USAGE, "index=%d, but the image has only %d channels", index,
                        count);

    if (of_colors) {
        plan->out->colors = 1;
        plan->range = IMF_RANGE_RESET;
        plan->flags = IMF_PLAN_JOINS_SLICES;
    } else {
        plan->out->channels = 1;
        plan->out->luts = imf_channel_lut(job->in, index - 1);
        plan->out->lut_count = plan->out->luts ? 1 : 0;
        plan->flags = IMF_PLAN_REARRANGES;
    }
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= 0.1;
    return IMF_OK;
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    const int channel = ((const channel_params *)job->params)->index - 1;
    return (imf_slices){slice * image->channels + channel, 1, 1};
}

/* Only a colour of RGB has to be copied. */
static imf_status run(const imf_job *job)
{
    const int color = ((const channel_params *)job->params)->index - 1;
    return copy_whole_rows(job, job->dst, every_nth_plane(job->src, color, job->in->colors));
}

const imf_filter channel_filter = {
    .name = "channel",
    .summary = "Keep one colour of an RGB image, or one channel of a hyperstack",
    .category = "Colour and type",
    .keywords = "extract, red, green, blue",
    .imagej = "Image > Color > Split Channels",
    .description = "The result is gray, with as many bits as before.",
    .example = "index=1",
    IMF_PARAMS(channel_params, params),
    .setup = setup,
    .run = run,
    .needs = needs,
};
