/* ImageJ's RGBStackMerge. A composite only interleaves the slices of its sources. */
#include "../common/arrays.h"
#include "../common/calibration.h"
#include "../common/image_types.h"
#include "composite.h"
#include "filters.h"
#include "luts.h"

typedef struct merge_params {
    int32_t slot;
    const imf_image *c1, *c2, *c3, *c4, *c5, *c6, *c7;
    bool rgb;
} merge_params;

static const imf_param params[] = {
    {IMF_INT(merge_params, slot), .min = 1, .max = SLOT_COUNT, .initial = 1,
     .help = "The slot that the image at this step fills"},
    {IMF_IMAGE(merge_params, c1), .help = "The image for slot 1, which is red"},
    {IMF_IMAGE(merge_params, c2), .help = "The image for slot 2, which is green"},
    {IMF_IMAGE(merge_params, c3), .help = "The image for slot 3, which is blue"},
    {IMF_IMAGE(merge_params, c4), .help = "The image for slot 4, which is gray"},
    {IMF_IMAGE(merge_params, c5), .help = "The image for slot 5, which is cyan"},
    {IMF_IMAGE(merge_params, c6), .help = "The image for slot 6, which is magenta"},
    {IMF_IMAGE(merge_params, c7), .help = "The image for slot 7, which is yellow"},
    {IMF_BOOL(merge_params, rgb),
     .help = "Make RGB, as stack-to-rgb would. As in ImageJ, the display range of gray8 is ignored "
             "if only slots 1 to 3 are filled"},
};

/* The filled slots, in order. */
typedef struct merge_state {
    int count;
    int slots[SLOT_COUNT];
    const imf_image *images[SLOT_COUNT];
} merge_state;

static const imf_image *given_for(const merge_params *p, int slot)
{
    const imf_image *const images[SLOT_COUNT] = {p->c1, p->c2, p->c3, p->c4, p->c5, p->c6, p->c7};
    return images[slot];
}

static imf_status validate(const imf_job *job)
{
    const merge_params *p = job->params;
    if (given_for(p, p->slot - 1))
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image at this step fills slot %d, and so does c%d=; give it another "
                        "with slot=",
                        p->slot, p->slot);
    return IMF_OK;
}

static imf_status check_source(const imf_job *job, const imf_image *image, int slot)
{
    const char name[] = {'c', (char)('1' + slot), '\0'};
    if (image->channels > 1 && image == job->in)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image has %d channels already; pick one with 'channel index=1', or "
                        "show them all with stack-to-rgb",
                        image->channels);
    if (image->channels > 1)
        return imf_fail(job, IMF_ERR_USAGE, "%s= has %d channels; name one, as in %s=@input:2",
                        name, image->channels, name);
    return check_same_type(job, image, name);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const merge_params *p = job->params;
    merge_state *state = job->state;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const imf_image *given = given_for(p, slot);
        if (!given && slot != p->slot - 1)
            continue;
        const imf_image *image = given ? given : job->in;
        const imf_status status = check_source(job, image, slot);
        if (status != IMF_OK)
            return status;
        state->slots[state->count] = slot;
        state->images[state->count++] = image;
    }
    if (state->images[0]->unit)
        copy_calibration(plan->out, state->images[0]);
    if (p->rgb) {
        plan_composite(plan, state->count);
        plan->range |= IMF_RANGE_OPENING;
        return IMF_OK;
    }
    plan->out->channels = state->count;
    plan->flags = IMF_PLAN_REARRANGES;
    plan->work = 0;
    return plan_luts(job, plan->out, state->slots, state->count);
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    const merge_state *state = job->state;
    if (((const merge_params *)job->params)->rgb)
        return (imf_slices){slice, 1, 1};
    return (imf_slices){slice / state->count, 1, image == state->images[slice % state->count]};
}

/* ImageJ makes gray8 images in the first three slots the colours as they are, whatever their
 * ranges. */
static bool takes_bytes_as_they_are(const imf_job *job)
{
    const merge_state *state = job->state;
    return job->in->type == IMF_U8 && state->slots[state->count - 1] < 3;
}

static imf_status copy_colors(const imf_job *job)
{
    const merge_state *state = job->state;
    for (int color = 0, i = 0; color < 3; color++) {
        const imf_buffer planes = every_nth_plane(job->dst, color, 3);
        if (i < state->count && state->slots[i] == color)
            imf_copy(job, planes,
                     repeated_plane(fetch_matching(job, state->images[i++]), planes.depth));
        else
            imf_fill(job, planes, 0);
    }
    return job_status(job);
}

static imf_status run(const imf_job *job)
{
    const merge_state *state = job->state;
    const bool is_plain = takes_bytes_as_they_are(job);
    if (is_plain && job->device == IMF_DEVICE_CPU) /* a GPU would copy plane by plane */
        return copy_colors(job);
    composite sum = {0};
    for (int i = 0; i < state->count; i++) {
        const imf_range range =
            is_plain ? (imf_range){0, UINT8_MAX} : range_in_composite(job, state->images[i], 0);
        imf_lut lut;
        fill_lut(&lut, state->slots[i]);
        composite_add(&sum, fetch_matching(job, state->images[i]), &lut, range);
    }
    return composite_draw(job, &sum);
}

const imf_filter merge_channels_filter = {
    .name = "merge-channels",
    .summary = "Join gray images as the channels of one image",
    .category = "Colour and type",
    .keywords = "composite, combine, overlay, colour",
    .imagej = "Image > Color > Merge Channels",
    .description =
        "The filled slots become the channels, in order, each with its slot's colour and "
        "its source's display range. ImageJ opens the TIFF as a composite. The images "
        "must have one type and size. The calibration is the lowest slot's, if it has "
        "one.",
    .example = "slot=2 c6=@input",
    .accepts = IMF_GRAY,
    .state_size = sizeof(merge_state),
    IMF_PARAMS(merge_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
    .needs = needs,
};
