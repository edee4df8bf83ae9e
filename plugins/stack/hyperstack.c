/* ImageJ's HyperStackConverter. The slices are passed on in their new order, with no copy. */
#include "filters.h"

enum { CHANNELS, SLICES, FRAMES, DIMENSIONS };

typedef struct hyperstack_params {
    int32_t channels, slices, frames; /* 0 if left out */
    int32_t order;
} hyperstack_params;

#define COUNT .flags = IMF_OPTIONAL, .min = 1, .max = INT32_MAX

static const imf_param params[] = {
    {IMF_INT(hyperstack_params, channels), COUNT, .help = "How many channels there are"},
    {IMF_INT(hyperstack_params, slices), COUNT, .help = "How many planes there are in depth"},
    {IMF_INT(hyperstack_params, frames), COUNT, .help = "How many time points there are"},
    {IMF_CHOICE(hyperstack_params, order), .choices = "czt|ctz|zct|ztc|tcz|tzc",
     .help = "How the planes lie now, the fastest first: c is channels, z slices and t frames"},
};

/* In the order of the choices. */
static const int orders[][DIMENSIONS] = {{CHANNELS, SLICES, FRAMES}, {CHANNELS, FRAMES, SLICES},
                                         {SLICES, CHANNELS, FRAMES}, {SLICES, FRAMES, CHANNELS},
                                         {FRAMES, CHANNELS, SLICES}, {FRAMES, SLICES, CHANNELS}};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const hyperstack_params *p = job->params;
    const imf_image *in = job->in;
    imf_image *out = plan->out;
    out->channels = p->channels ? p->channels : in->channels;
    out->depth = p->slices ? p->slices : in->depth;
    out->frames = p->frames ? p->frames : in->frames;
    const double planes = (double)out->channels * out->depth * out->frames;
    if (planes != imf_slice_count(in))
        return imf_fail(job, IMF_ERR_USAGE,
                        "channels=%d slices=%d frames=%d makes %.0f planes, but the image has %d",
                        out->channels, out->depth, out->frames, planes, imf_slice_count(in));
    if (in->colors > 1 && out->channels > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "a colour image cannot have channels; color-stack makes them of its "
                        "colours");
    plan->flags = IMF_PLAN_REARRANGES;
    plan->work = 0;
    return IMF_OK;
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    (void)image;
    const int *order = orders[((const hyperstack_params *)job->params)->order];
    const imf_image *out = job->out;
    const int32_t lengths[DIMENSIONS] = {out->channels, out->depth, out->frames};
    const imf_position position = imf_position_of(out, slice);
    const int32_t at[DIMENSIONS] = {position.channel, position.z, position.frame};
    int32_t index = 0;
    for (int i = DIMENSIONS - 1; i >= 0; i--)
        index = index * lengths[order[i]] + at[order[i]];
    return (imf_slices){index, 1, 1};
}

const imf_filter hyperstack_filter = {
    .name = "hyperstack",
    .summary = "Say which of a stack's planes are channels, slices and frames",
    .category = "Stacks",
    .keywords = "reshape, dimensions, deinterleave, reorder",
    .imagej =
        "Image > Hyperstacks > Stack to Hyperstack; Image > Hyperstacks > Hyperstack to Stack",
    .description = "The three counts must multiply to the number of planes. One that is left out "
                   "keeps its value, so a stack of 12 slices becomes a movie with slices=1 "
                   "frames=12.",
    IMF_PARAMS(hyperstack_params, params),
    .setup = setup,
    .needs = needs,
};
