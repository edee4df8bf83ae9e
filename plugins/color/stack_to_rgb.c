/* ImageJ's RGBStackConverter: each channel goes through its display range and its lookup table,
 * and the colours are added. */
#include "../common/arrays.h"
#include "../common/number_lists.h"
#include "composite.h"
#include "filters.h"
#include "luts.h"

#include <string.h>

typedef struct to_rgb_params {
    const char *luts, *ranges;
} to_rgb_params;

static const imf_param params[] = {
    {IMF_TEXT(to_rgb_params, luts), .flags = IMF_OPTIONAL,
     .help = "A name that `lut` takes for each channel, as in cyan,magenta. Left out, they are the "
             "image's own; or grays for one channel; or red, green, blue, grays, cyan, magenta and "
             "yellow"},
    {IMF_TEXT(to_rgb_params, ranges), .flags = IMF_OPTIONAL,
     .help = "MIN,MAX for each channel, as in 0,4095/200,900. Left out, a channel has its display "
             "range; if none was set, that is the extremes of its first plane, as in ImageJ, and "
             "brighter planes saturate"},
};

/* The parameters, parsed. A count is 0 if its parameter was left out. */
typedef struct channel_choices {
    int lut_count, range_count;
    int luts[SLOT_COUNT];
    double ends[2 * SLOT_COUNT];
} channel_choices;

typedef struct to_rgb_state {
    imf_lut luts[SLOT_COUNT];
    imf_range ranges[SLOT_COUNT]; /* only if they were given */
} to_rgb_state;

static imf_status parse_luts(const imf_job *job, const char *text, channel_choices *c)
{
    do {
        text += strspn(text, " ");
        const size_t length = strcspn(text, ", ");
        const int table = find_lut(text, length);
        if (table < 0)
            return imf_fail(job, IMF_ERR_USAGE, "luts: '%.*s' is none of " LUT_NAMES, (int)length,
                            text);
        if (c->lut_count == SLOT_COUNT)
            return imf_fail(job, IMF_ERR_USAGE, "luts: there can be %d at most", SLOT_COUNT);
        c->luts[c->lut_count++] = table;
        text += length + strspn(text + length, " ");
        text += *text == ',';
    } while (*text);
    return IMF_OK;
}

static imf_status parse(const imf_job *job, channel_choices *c)
{
    const to_rgb_params *p = job->params;
    *c = (channel_choices){0};
    if (p->ranges)
        c->range_count = parse_number_lists(p->ranges, 2, SLOT_COUNT, c->ends);
    if (p->ranges && c->range_count == 0)
        return imf_fail(job, IMF_ERR_USAGE,
                        "ranges: give MIN,MAX for each of up to %d channels, as in 0,4095/200,900",
                        SLOT_COUNT);
    for (int i = 0; i < 2 * c->range_count; i += 2)
        if (c->ends[i] > c->ends[i + 1])
            return imf_fail(job, IMF_ERR_USAGE, "ranges: %g is above %g", c->ends[i],
                            c->ends[i + 1]);
    if (!p->luts)
        return IMF_OK;
    return parse_luts(job, p->luts, c);
}

static imf_status validate(const imf_job *job)
{
    channel_choices unused;
    return parse(job, &unused);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const imf_image *in = job->in;
    channel_choices c;
    parse(job, &c);
    if (in->channels > SLOT_COUNT)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image has %d channels; choose up to %d with 'substack channels='",
                        in->channels, SLOT_COUNT);
    if (c.lut_count && c.lut_count != in->channels)
        return imf_fail(job, IMF_ERR_USAGE, "luts= needs one name for each channel: %d, not %d",
                        in->channels, c.lut_count);
    if (c.range_count && c.range_count != in->channels)
        return imf_fail(job, IMF_ERR_USAGE, "ranges= needs one pair for each channel: %d, not %d",
                        in->channels, c.range_count);

    to_rgb_state *state = job->state;
    for (ptrdiff_t i = 0; i < in->channels; i++) {
        if (c.lut_count)
            fill_lut(&state->luts[i], c.luts[i]);
        else if (in->luts)
            state->luts[i] = *imf_channel_lut(in, (int32_t)i);
        else
            fill_lut(&state->luts[i], in->channels == 1 ? LUT_GRAYS : (int)i);
        if (c.range_count)
            state->ranges[i] = range_of_values(in, c.ends[2 * i], c.ends[2 * i + 1]);
    }
    plan_composite(plan, in->channels);
    if (c.range_count == 0)
        plan->range |= IMF_RANGE_OPENING;
    plan->whole_stack = in->channels > 1;
    return IMF_OK;
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    (void)job;
    return (imf_slices){slice * image->channels, 1, image->channels};
}

static imf_range range_of_channel(const imf_job *job, int channel)
{
    if (((const to_rgb_params *)job->params)->ranges)
        return ((const to_rgb_state *)job->state)->ranges[channel];
    if (job->in->channels > 1)
        return range_in_composite(job, job->in, channel);
    return imf_opening_range(job, job->in, channel);
}

static imf_status run(const imf_job *job)
{
    const imf_lut *luts = ((const to_rgb_state *)job->state)->luts;
    const int32_t channels = job->in->channels;
    imf_range ranges[SLOT_COUNT] = {0};
    for (int channel = 0; channel < channels; channel++)
        ranges[channel] = range_of_channel(job, channel);

    composite sum = {0};
    for (int channel = 0; channel < channels;) {
        const imf_buffer planes = channels == 1 ? job->src : imf_fetch_needed(job, channel);
        if (!planes.data)
            return job_status(job);
        const int32_t count = planes.depth / job->slices.count;
        for (int32_t i = 0; i < count; i++, channel++)
            composite_add(&sum, every_nth_plane(planes, i, count), &luts[channel], ranges[channel]);
    }
    return composite_draw(job, &sum);
}

const imf_filter stack_to_rgb_filter = {
    .name = "stack-to-rgb",
    .summary = "Turn channels into one RGB picture, as ImageJ shows them",
    .category = "Colour and type",
    .keywords = "composite, flatten, overlay, render, figure",
    .imagej = "Image > Color > Stack to RGB; Image > Type > RGB Color",
    .description = "Each of up to 7 channels is spread over its display range and coloured by its "
                   "lookup table. The colours are added, and stop at 255. A stack gives a picture "
                   "for each plane and frame.",
    .accepts = IMF_GRAY,
    .state_size = sizeof(to_rgb_state),
    IMF_PARAMS(to_rgb_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
    .needs = needs,
};
