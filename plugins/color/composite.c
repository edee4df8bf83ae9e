#include "composite.h"

#include "../common/arrays.h"
#include "../common/integers.h"
#include "common/samples.h"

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
    /* A calibration may fall. */
    const double a = range_end(image, low), b = range_end(image, high);
    return (imf_range){fmin(a, b), fmax(a, b)};
}

imf_range range_in_composite(const imf_job *job, const imf_image *image, int32_t channel)
{
    const imf_range range = imf_fetch_range(job, image, channel);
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

void composite_add(const imf_job *job, composite *sum, imf_buffer channel, const imf_lut *lut,
                   imf_range range)
{
    const uint8_t *const components[] = {lut->red, lut->green, lut->blue};
    for (int color = 0; color < 3; color++) {
        /* The range of gray8 goes into the table; the kernel scales the other types. */
        uint8_t table[IMF_LUT_SIZE], any = 0;
        for (int i = 0; i < IMF_LUT_SIZE; i++) {
            const int entry =
                channel.type == IMF_U8 ? lut_index_of_byte(i, range.low, range.high) : i;
            table[i] = components[color][entry];
            any |= table[i];
        }
        if (!any)
            continue;
        const imf_buffer dst = imf_plane(job->dst, color);
        imf_launch(job, "add_color", imf_over(dst), channel, dst,
                   scaling_to_bytes(channel.type, range.low, range.high),
                   imf_upload(job, IMF_U8, table, IMF_LUT_SIZE), (int)sum->is_written[color]);
        sum->is_written[color] = true;
    }
}

imf_status composite_finish(const imf_job *job, const composite *sum)
{
    for (int color = 0; color < 3; color++)
        if (!sum->is_written[color])
            imf_fill(job, imf_plane(job->dst, color), 0);
    return job_status(job);
}
