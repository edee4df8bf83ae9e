#include "composite.h"

#include "../common/lookup.h"

static int nearest_calibrated_sample(const imf_image *image, double value)
{
    int nearest = 0;
    double least = INFINITY;
    for (int sample = 0; sample < value_count(image->type); sample++) {
        const double distance = fabs(image->values[sample] - value);
        if (distance < least) {
            least = distance;
            nearest = sample;
        }
    }
    return nearest;
}

static double range_end(const imf_image *image, double value)
{
    if (image->values)
        return nearest_calibrated_sample(image, value);
    if (image->type == IMF_U16)
        return imf_clamp(imf_trunc(value + zero_sample(image)), 0, UINT16_MAX);
    return image->type == IMF_F32 ? (float)fmin(fmax(value, -IMF_FLOAT_MAX), IMF_FLOAT_MAX) : value;
}

imf_range range_of_values(const imf_image *image, double low, double high)
{
    /* An intensity calibration may give higher samples lower values. */
    const double a = range_end(image, low), b = range_end(image, high);
    return (imf_range){fmin(a, b), fmax(a, b)};
}

imf_range range_in_composite(const imf_job *job, const imf_image *image, int32_t channel)
{
    const imf_range range = imf_opening_range(job, image, channel);
    if (image->type != IMF_U8)
        return range;
    return (imf_range){floor(range.low + 0.5), floor(range.high + 0.5)};
}

void plan_composite(imf_plan *plan, int channels)
{
    plan->out->type = IMF_U8;
    plan->out->colors = 3;
    plan->out->channels = 1;
    plan->range = IMF_RANGE_RESET;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= channels;
}

void composite_add(const imf_job *job, composite *c, const imf_image *image, int32_t slice,
                   const imf_lut *lut, imf_range range)
{
    channel_look *look = &c->looks[c->count];
    look->line = scaling_to_bytes(image->type, range.low, range.high);
    for (int i = 0; i < IMF_LUT_SIZE; i++) {
        const int entry = image->type == IMF_U8 ? lut_index_of_byte(i, range.low, range.high) : i;
        look->colors[i] = lut->red[entry] | lut->green[entry] << COLOR_SHIFT |
                          lut->blue[entry] << 2 * COLOR_SHIFT;
    }
    imf_fetch(job, image, slice, &c->channels[c->count++], NULL);
}

imf_status composite_draw(const imf_job *job, const composite *c)
{
    /* A launch needs a buffer for every parameter, so the last channel is repeated. */
    imf_buffer in[MAX_CHANNELS];
    for (int i = 0; i < MAX_CHANNELS; i++)
        in[i] = c->channels[imf_min(i, c->count - 1)];
    return imf_launch(
        job, "add_channels", imf_over(in[0]), in[0], in[1], in[2], in[3], in[4], in[5], in[6],
        c->count, imf_upload(job, IMF_U8, c->looks, c->count * (int)sizeof *c->looks), job->dst);
}
