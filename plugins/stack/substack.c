/* ImageJ's SubstackMaker and SubHyperstackMaker. The chosen slices are passed on with no copy. */
#include "filters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS, SLICES, FRAMES, DIMENSIONS };

/* Repeats could otherwise ask for any number of slices. */
enum { MAX_SLICES = 1 << 24 };

typedef struct substack_params {
    const char *channels, *slices, *frames;
} substack_params;

static const imf_param params[DIMENSIONS] = {
    {IMF_TEXT(substack_params, channels), .flags = IMF_OPTIONAL, .help = "The channels to keep"},
    {IMF_TEXT(substack_params, slices), .flags = IMF_OPTIONAL,
     .help = "The planes to keep, along the depth"},
    {IMF_TEXT(substack_params, frames), .flags = IMF_OPTIONAL, .help = "The time points to keep"},
};

/* Positions along one dimension, from 0. */
typedef struct position_list {
    int64_t count;
    int32_t greatest;
    int32_t *positions; /* NULL if they are only counted, or the dimension stays whole */
} position_list;

typedef struct substack_state {
    position_list lists[DIMENSIONS];
} substack_state;

static const char *list_text(const imf_job *job, int dimension)
{
    const substack_params *p = job->params;
    return (const char *const[]){p->channels, p->slices, p->frames}[dimension];
}

/* Takes N, FIRST-LAST or FIRST-LAST-STEP from the start of `*text`. */
static bool take_range(const char **text, position_list *list)
{
    long numbers[3] = {0, 0, 1};
    int count = 0;
    do {
        char *end;
        numbers[count] = strtol(*text + (count > 0), &end, 10);
        if (numbers[count] < 1 || numbers[count] > INT32_MAX)
            return false;
        *text = end + strspn(end, " ");
    } while (++count < 3 && **text == '-');

    const long first = numbers[0], last = count > 1 ? numbers[1] : first, step = numbers[2];
    if (last < first)
        return false;
    const long length = (last - first) / step + 1;
    for (long i = 0; list->positions && i < length; i++)
        list->positions[list->count + i] = (int32_t)(first - 1 + i * step);
    list->count += length;
    list->greatest = (int32_t)fmax(list->greatest, (double)(last - 1));
    return true;
}

static bool parse_list(const char *text, position_list *list)
{
    list->count = list->greatest = 0;
    while (take_range(&text, list)) {
        if (*text != ',')
            return *text == '\0';
        text++;
    }
    return false;
}

static imf_status validate(const imf_job *job)
{
    const substack_params *p = job->params;
    if (!p->channels && !p->slices && !p->frames)
        return imf_fail(job, IMF_ERR_USAGE, "give channels, slices or frames, as in slices=1-10");
    for (int d = 0; d < DIMENSIONS; d++)
        if (list_text(job, d) && !parse_list(list_text(job, d), &(position_list){0}))
            return imf_fail(job, IMF_ERR_USAGE,
                            "%s: give numbers from 1 and rising ranges FIRST-LAST or "
                            "FIRST-LAST-STEP, as in 5,1-3",
                            params[d].name);
    return IMF_OK;
}

/* Lists what is kept of one dimension, and replaces its length. */
static imf_status choose(const imf_job *job, int dimension, int32_t *length)
{
    const imf_image *in = job->in;
    position_list *list = &((substack_state *)job->state)->lists[dimension];
    const char *text = list_text(job, dimension);
    if (!text)
        return IMF_OK;
    parse_list(text, list);
    if (list->greatest >= *length)
        return imf_fail(job, IMF_ERR_USAGE,
                        "%s goes up to %d, but the image has channels=%d slices=%d frames=%d",
                        params[dimension].name, list->greatest + 1, in->channels, in->depth,
                        in->frames);
    if ((double)imf_slice_count(job->out) / *length * (double)list->count > MAX_SLICES)
        return imf_fail(job, IMF_ERR_USAGE, "the result may have %d slices at most", MAX_SLICES);
    list->positions = imf_memory(job, list->count * sizeof *list->positions);
    if (!list->positions)
        return IMF_ERR_MEMORY;
    parse_list(text, list);
    *length = (int32_t)list->count;
    return IMF_OK;
}

static int32_t position(const position_list *list, int32_t index)
{
    return list->positions ? list->positions[index] : index;
}

/* Returns how far apart the positions are; 0 if that varies. */
static int32_t spacing(const position_list *list)
{
    if (list->count < 2)
        return 1;
    const int32_t step = list->positions[1] - list->positions[0];
    for (int64_t i = 2; i < list->count; i++)
        if (list->positions[i] - list->positions[i - 1] != step)
            return 0;
    return abs(step);
}

static imf_status choose_luts(const imf_job *job, imf_image *out, const position_list *channels)
{
    if (out->lut_count <= 1 || !channels->positions)
        return IMF_OK;
    imf_lut *luts = imf_memory(job, out->channels * sizeof *luts);
    if (!luts)
        return IMF_ERR_MEMORY;
    for (int32_t c = 0; c < out->channels; c++)
        luts[c] = out->luts[channels->positions[c]];
    out->luts = luts;
    out->lut_count = out->channels;
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const position_list *lists = ((substack_state *)job->state)->lists;
    imf_image *out = plan->out;
    int32_t *const lengths[DIMENSIONS] = {&out->channels, &out->depth, &out->frames};
    for (int d = 0; d < DIMENSIONS; d++) {
        const imf_status status = choose(job, d, lengths[d]);
        if (status != IMF_OK)
            return status;
    }
    const int32_t z_step = spacing(&lists[SLICES]);
    out->pixel_depth *= z_step;
    if (out->origin_z != 0)
        out->origin_z = z_step ? (out->origin_z - position(&lists[SLICES], 0)) / z_step : 0;
    out->frame_interval *= spacing(&lists[FRAMES]);
    plan->flags = IMF_PLAN_REARRANGES;
    plan->work = 0;
    return choose_luts(job, out, &lists[CHANNELS]);
}

static imf_slices needs(const imf_job *job, const imf_image *in, int32_t slice)
{
    const position_list *lists = ((const substack_state *)job->state)->lists;
    const imf_position at = imf_position_of(job->out, slice);
    const imf_position from = {position(&lists[CHANNELS], at.channel),
                               position(&lists[SLICES], at.z), position(&lists[FRAMES], at.frame)};
    return (imf_slices){imf_slice_at(in, from), 1, 1};
}

const imf_filter substack_filter = {
    .name = "substack",
    .summary = "Keep some of a stack's channels, slices and frames",
    .category = "Stacks",
    .keywords = "select, extract, reorder, subset, slice keeper",
    .imagej = "Image > Stacks > Tools > Make Substack; Image > Duplicate; Image > Color > Arrange "
              "Channels",
    .description = "Each parameter is a list of numbers from 1, and of ranges FIRST-LAST or "
                   "FIRST-LAST-STEP, as in slices=5,1-3. Order and repeats are kept, and a "
                   "dimension that is left out stays whole. The spacing of slices and frames grows "
                   "by an even step, and becomes unknown with an uneven one. Earlier steps work "
                   "only on what is kept.",
    .example = "slices=1",
    .state_size = sizeof(substack_state),
    IMF_PARAMS(substack_params, params),
    .validate = validate,
    .setup = setup,
    .needs = needs,
};
